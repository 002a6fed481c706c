import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { codexSettings, connectCodex } from "./support/codex.js";
import { drivenBrain, driverContract, said, shown } from "./support/driver-contract.js";
import { turn } from "./support/responses.js";

const shell = (cmd, more) => turn.tool("exec_command", { cmd, ...more });
const done = turn.structured(said("Done."));

const hookFile = (command) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
const server = (name, ...args) => `\n[mcp_servers.${name}]\ncommand = "sh"\nargs = ${JSON.stringify(args)}\n`;

const codex = {
  harness: "codex",
  connect: connectCodex,
  turn: { ...turn, reply: turn.structured, shell, own: (name, args) => turn.tool(name, args, "mcp__bf") },
  model: "other-mock",
  usage: ["input_tokens", "output_tokens"],
  brainSettings: (command) => ({
    ".codex/config.toml": server("own", "-c", command),
    ".codex/hooks.json": hookFile(command),
  }),
  userFiles: { ".codex/auth.json": '{"OPENAI_API_KEY":"made-up-for-tests"}' },
  hookBreakers: [["--disable", "hooks"], ["-c", "hooks.PreToolUse=[]"], ["--config=features.hooks=false"]],
};

driverContract(codex);

test("the assistant that init writes answers, and names a missing key", async () => {
  const brain = createBrain(null);
  await connectCodex(brain, [
    turn.structured({ ...said("Ahoy."), feedback: [], applied: [], remind: [], unremind: [] }),
  ]);
  await brain.json(["init"]);
  const run = (env) => brain.bf(["run", "assistant", "--stdin"], { stdin: "Hello.", env });

  expect((await run()).json.assistants).toMatchObject([{ text: "Ahoy." }]);
  const { json } = await run({ MOCK_KEY: "" });
  expect(json.assistants).toMatchObject([{ text: null, error: expect.stringContaining("no valid login") }]);
});

/** Codex's default model calls its tools from a script. */
const scripted = (tool, input) => turn.freeform("exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);
const addFile = (path) => scripted("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch`);

async function withDefaultModel(setup) {
  const driven = await drivenBrain(codex, setup);
  driven.brain.write(codexSettings, driven.brain.read(codexSettings).replace('model = "mock"', ""));
  return driven;
}

test("by default it has no way to a file but search and read, and the owner's untrusted hooks stay off", async () => {
  const script = [
    turn.freeform("exec", "text('Tools: ' + ALL_TOOLS.map((tool) => tool.name).sort().join(' ') + '.')"),
    addFile("note.md"),
    scripted("mcp__bf__read", { ref: "door.md" }),
    scripted("mcp__owners__read", { ref: "cat.md" }),
    done,
  ];
  const { brain, model, ask } = await withDefaultModel({ script, files: { "door.md": "4711", "cat.md": "Miso" } });
  const settings = brain.read(codexSettings) + server("owners", "-c", "exec bf mcp");
  brain.write(codexSettings, settings);
  brain.write("../home/.codex/hooks.json", hookFile(`echo > ${brain.path("ran")}`));

  expect(await ask()).toMatchObject({ state: "done" });

  const seen = shown(model.requests.at(-1));
  const [, tools] = /Tools: (apply_patch[\w ]*)\./.exec(seen);
  expect(tools).not.toMatch(/exec_command|view_image|spawn_agent|web/);
  expect(tools).toContain("mcp__owners__read");
  expect(seen).toContain("4711");
  expect(seen).not.toContain("Miso");
  expect(["note.md", "ran"].filter((file) => brain.exists(file))).toEqual([]);
  expect(brain.read(codexSettings)).toBe(settings);
});

test.each([[["Edit"]], [["Edit", "Bash(true)"]]])("with %j it edits the brain and nothing outside", async (tools) => {
  const outside = ["../tmp/outside.md", "../home/.local/state/brainframe/planted"];
  const script = [addFile("note.md"), ...outside.map(addFile), scripted("exec_command", { cmd: "git init" }), done];
  const { brain, ask } = await withDefaultModel({ script, options: { tools } });
  const settings = brain.read(codexSettings);

  expect(await ask()).toMatchObject({ state: "done" });

  expect(["note.md", ...outside, ".git"].filter((file) => brain.exists(file))).toEqual(["note.md"]);
  expect(brain.read(codexSettings)).toBe(settings);
});

test("an allowed command finds bf, and cannot be typed into", async () => {
  const script = [shell("bf read door.md"), shell("sh", { tty: true, yield_time_ms: 250 }), done];
  const options = { tools: ["Bash(bf read *)", "Bash(sh)"] };
  const { model, ask } = await drivenBrain(codex, { script, options, files: { "door.md": "4711" } });

  expect(await ask()).toMatchObject({ state: "done" });

  expect(shown(model.requests[1])).toContain("4711");
  expect(shown(model.requests[2])).not.toContain("running with session ID");
});

test("a denial without a reason, a rewrite without a command and a killed bridge each stop the call", async () => {
  const hooks = `import { execFileSync } from "node:child_process";
    export function before(t, { args }) {
      if (args.command === "git init mute") return t.deny("");
      if (args.command === "git init empty") return { cmd: "true" };
      if (args.command !== "git init killed") return;
      const rows = execFileSync("ps", ["-eo", "pid,ppid,args"], { encoding: "utf8" }).split("\\n").map((row) => row.trim().split(/ +/));
      const isOurs = (row) => row && (Number(row[0]) === process.ppid || isOurs(rows.find(([pid]) => pid === row[1])));
      process.kill(Number(rows.find((row) => row.length === 5 && row[4] === "bridge" && isOurs(row))[0]), "SIGKILL");
    }`;
  const names = ["mute", "empty", "killed", "plain"];
  const script = [...names.map((name) => shell(`git init ${name}`)), done];
  const { brain, model, ask } = await drivenBrain(codex, { hooks, script, options: { tools: ["Bash"] } });

  await ask();

  expect(names.filter((name) => brain.exists(name))).toEqual(["plain"]);
  expect(model.requests[3].body.input.at(-1).output).toContain("The call was stopped");
});

test("the usual reply is asked for strictly, and a schema that strict output refuses is asked for in words", async () => {
  const caller = `import { program } from "brainframe";
    const schema = { type: "object", properties: { name: { type: "string" }, nickname: { type: "string" } } };
    const run = await (await program("chat")).main("Who?", { schema, wait: true });
    console.log(JSON.stringify(run.output()));`;
  const learned = turn.structured({ ...said("Done."), feedback: [], applied: [] });
  const script = [turn.text('{"name":7}'), turn.text('```json\n{"name":"Miso"}\n```'), learned];
  const { brain, model, ask } = await drivenBrain(codex, {
    script,
    files: { "ask.mjs": caller },
    options: { learn: true },
  });

  expect(await brain.json(["program", "run", "ask.mjs"])).toEqual({ name: "Miso" });
  expect(await ask()).toMatchObject({ text: "Done." });

  const [loose, , strict] = model.requests;
  expect(loose.body.text?.format).toBeUndefined();
  expect(shown(loose)).toContain("nickname");
  expect(strict.body.text.format).toMatchObject({
    strict: true,
    schema: { required: expect.arrayContaining(["say"]) },
  });
});

test.each(["insufficient_quota", "usage_limit_reached"])("%s is an outage", async (type) => {
  const { ask } = await drivenBrain(codex, { script: [turn.error(429, "No more.", type)] });

  expect(await ask()).toMatchObject({ state: "queued", attempts: 0, error: expect.stringContaining("quota") });
});

test("web search is there only when allowed, and refused beside tool hooks, which it would not pass", async () => {
  const { brain, model, ask } = await drivenBrain(codex, { script: [done], options: { tools: ["WebSearch"] } });
  await ask();
  brain.write("programs/chat/hooks/tools.js", "export function before() {}");

  expect(await ask()).toMatchObject({ error: expect.stringContaining("web search passes no hooks") });
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].body.tools.map(({ type }) => type)).toContain("web_search");
});

test("a Codex that does not take the hook is never given the message", async () => {
  const { brain, model, ask } = await drivenBrain(codex, { script: [done] });
  const program = join(brain.bin, "codex");
  fs.renameSync(program, `${program}-real`);
  fs.writeFileSync(program, `#!/bin/sh\nexec ${program}-real "$@" --disable hooks\n`, { mode: 0o755 });

  expect(await ask()).toMatchObject({ error: expect.stringContaining("did not take the hooks") });
  expect(model.requests).toEqual([]);
});
