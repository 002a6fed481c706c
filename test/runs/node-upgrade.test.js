import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { consoleAt } from "../support/console.js";
import { install } from "../support/one-assistant.js";
import { startProcess } from "../support/process.js";
import { slow } from "../support/tags.js";

/** Starts the MCP server that it is given, as Claude Code does, and answers with the names of its tools. */
const CLAUDE = `import { execFileSync } from "node:child_process";
  import fs from "node:fs";
  const file = process.argv.find((arg) => arg.startsWith("--mcp-config=")).split("=")[1];
  const { command, args } = JSON.parse(fs.readFileSync(file)).mcpServers.bf;
  const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) + "\\n";
  const { tools } = JSON.parse(execFileSync(command, args, { input })).result;
  console.log(JSON.stringify({ structured_output: { say: tools.map(({ name }) => name).join(), wake: null } }));`;

test.each([
  ["Homebrew's link", "opt/node/bin/node"],
  ["PATH", "bin/node"],
])("when an upgrade deletes the Node of a watch, its children start with the one at %s", slow, async (_, place) => {
  const main = 'export const main = agent("main", { harness: "claude", prompt: "Help." });';
  const { brain, provider } = createChatProgram({ "main.ts": mainSource(main, "export const handle = () => main;") });
  brain.write("claude.mjs", CLAUDE);
  brain.write("notes/door.md", "# Door\n");
  install(brain, "claude", `exec '${process.execPath}' claude.mjs "$@"`);
  const [old, fresh] = ["Cellar/node/1/bin/node", place].map((path) => join(brain.scratch, path));
  for (const file of [old, fresh]) fs.mkdirSync(dirname(file), { recursive: true });
  fs.copyFileSync(process.execPath, old, fs.constants.COPYFILE_FICLONE);
  const [, ...args] = brain.command(["watch", "--json", "--web", "0"]);
  const watch = startProcess([old, ...args], { cwd: brain.root, env: brain.env });
  const web = consoleAt((await watch.event({ event: "console" })).url);
  await watch.event({ event: "stream", state: "connected" });

  for (const file of [old, join(brain.bin, "node")]) fs.rmSync(file);
  fs.symlinkSync(process.execPath, fresh);
  provider.say("Which tools have you got?");

  expect(await provider.received(1)).toMatchObject([{ text: "search,read" }]);
  expect((await web.get("search?q=door")).items).toMatchObject([{ ref: "notes/door.md" }]);
});
