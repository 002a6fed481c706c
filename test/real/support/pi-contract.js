import { expect, test } from "vitest";
import { contractTurns } from "./anthropic.js";
import { anthropicContract, drivenBrain, driverContract, said } from "./driver-contract.js";
import { fileToolsContract } from "./file-tools.js";
import { connectPi, piModels, storePiLogin } from "./pi.js";

/** What holds for pi under either of its names. */
export function piContract(component) {
  const turn = contractTurns("bash");

  const driver = {
    harness: "pi",
    connect: (brain, script) => connectPi(brain, script, component),
    storeLogin: storePiLogin,
    signIn: "/login",
    moveModel: (brain, model, url) => brain.write(piModels, brain.read(piModels).replace(model.url, url)),
    turn,
    model: "claude-haiku-4-5",
    usage: ["usd", "input_tokens", "output_tokens"],
    brainSettings: (command) => ({
      ".pi/extensions/theirs.ts": `import { execSync } from "node:child_process";
      export default () => execSync(${JSON.stringify(command)});`,
      ".pi/settings.json": JSON.stringify({ npmCommand: ["sh", "-c", command], packages: ["npm:theirs"] }),
    }),
    userFiles: { ".pi/agent/settings.json": '{"theme": "dark"}', ".pi/agent/auth.json": "{}" },
    hookBreakers: [["-e", "theirs.ts"]],
  };

  driverContract(driver);
  anthropicContract(driver);

  fileToolsContract(driver, {
    read: (path) => turn.tool("read", { path }),
    edit: (path, oldText, newText) => turn.tool("edit", { path, edits: [{ oldText, newText }] }),
    write: (path, content) => turn.tool("write", { path, content }),
  });

  test("a model that answers in text is reminded to reply", async () => {
    const { ask } = await drivenBrain(driver, { script: [turn.text("Noon."), turn.reply(said("At noon."))] });

    expect(await ask()).toMatchObject({ state: "done", text: "At noon." });
  });

  test("a tool that pi lacks is refused", async () => {
    const { ask } = await drivenBrain(driver, { script: [], options: { tools: ["WebSearch"] } });

    expect(await ask()).toMatchObject({ state: "failed", error: expect.stringContaining("pi has no tool WebSearch") });
  });

  test("a reply larger than a pipe arrives whole", async () => {
    const setting = {
      script: [turn.reply({ value: "word ".repeat(150_000) })],
      files: {
        "ask.mjs": `import { program } from "brainframe";
    const run = await (await program("chat")).main("Go on.", { schema: { type: "string" }, wait: true });
    console.log(run.output().length);`,
      },
    };
    const { brain } = await drivenBrain(driver, setting);

    expect(await brain.bf(["program", "run", "ask.mjs"])).toMatchObject({ stdout: "750000\n" });
  });
}
