import { expect, test } from "vitest";
import { anthropicContract, drivenBrain, driverContract, said } from "./driver-contract.js";
import { fileToolsContract } from "./file-tools.js";
import { piDriver } from "./pi.js";

/** What holds for pi under either of its names. */
export function piContract(component) {
  const driver = piDriver(component);
  const { turn } = driver;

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
