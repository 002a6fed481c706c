import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createBrain } from "../support/brain.js";
import { expectRefusal, install } from "../support/one-assistant.js";
import { startProcess } from "../support/process.js";
import { slow } from "../support/tags.js";

const claude = `cat > received.txt
echo '{"is_error":false,"structured_output":{"say":"Ready to help.","wake":null,"feedback":[],"applied":[],"remind":[],"unremind":[]}}'`;

function emptyFolderWith(harnesses = { claude }) {
  const brain = createBrain(null);
  for (const [name, script] of Object.entries(harnesses)) install(brain, name, script);
  return brain;
}

function firstAssistant(brain) {
  const [name, settings] = Object.entries(parse(brain.read("bf.yaml")).assistants)[0];
  return { name, ...settings };
}

test("a new brain is valid and answers through the harness that is installed", async () => {
  const brain = emptyFolderWith();

  expect(await brain.json(["init"])).toMatchObject({ path: brain.root });
  expect(brain.exists("received.txt")).toBe(false);

  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [], warnings: [] });
  const reply = await brain.json(["run", firstAssistant(brain).name, "--stdin"], { stdin: "Are you there?" });
  expect(reply.assistants).toMatchObject([{ status: "ran", text: "Ready to help." }]);
  expect(brain.read("received.txt")).toContain("Are you there?");
});

test("its bf.yaml is commented and points an editor to the schema", slow, async () => {
  const brain = emptyFolderWith();
  await brain.json(["init"]);

  const text = brain.read("bf.yaml");
  const [, schemaFile] = /^# yaml-language-server: \$schema=(.+)$/m.exec(text);

  expect(JSON.parse(brain.read(schemaFile))).toEqual(await brain.json(["schema"]));
  expect(text.match(/^\s*# /gm).length).toBeGreaterThan(3);
});

test("Git ignores its records and logs, and keeps its settings and prompt", async () => {
  const brain = emptyFolderWith();
  const git = (...args) => startProcess(["git", ...args], { cwd: brain.root, env: brain.env }).exited;
  await brain.json(["init"]);
  const { name, prompt } = firstAssistant(brain);
  await brain.json(["run", name]);
  brain.write(`logs/${name}.log`, "a line");

  await git("init");
  const { stdout } = await git("ls-files", "--others", "--exclude-standard");

  expect(brain.records(name)).toHaveLength(1);
  expect(stdout.split("\n")).toEqual(expect.arrayContaining(["bf.yaml", prompt]));
  expect(stdout).not.toMatch(/^(memories|logs)\/(?!\.gitignore$)/m);
});

test.each(["claude", "codex", "gemini", "pi", "opencode"])("%s is found when it is the only harness", async (name) => {
  const brain = emptyFolderWith({ [name]: "exit 1" });

  await brain.json(["init"]);

  const { harness, command } = firstAssistant(brain);
  expect(command ?? [harness]).toContain(name);
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });
});

test("--harness chooses among several, and --name names the brain", async () => {
  const brain = emptyFolderWith({ claude, codex: "exit 1" });

  await brain.json(["init", "--harness", "codex", "--name", "office"]);

  expect(firstAssistant(brain).harness).toBe("codex");
  expect(parse(brain.read("bf.yaml")).name).toBe("office");
});

test("without any harness, the new brain still runs", async () => {
  const brain = emptyFolderWith({});
  await brain.json(["init"]);

  const reply = await brain.json(["run", firstAssistant(brain).name, "--stdin"], { stdin: "Are you there?" });

  expect(reply.assistants[0].text).toContain("Are you there?");
});

test.each(["My Notes: #1 (café)", "2026", "日記", "null"])("a folder called %s makes a valid brain", async (folder) => {
  const brain = emptyFolderWith();

  const { path } = await brain.json(["init", join("new", folder)]);

  expect(path).toBe(brain.path("new", folder));
  expect(await brain.json(["validate", "--brain", path])).toMatchObject({ valid: true });
});

test.each([
  [["--harness", "abacus"], /claude/],
  [["--name", "Not: a name"], /lowercase/],
])("%j is bad usage, and nothing is written", async (flags, remedy) => {
  const brain = emptyFolderWith();

  expectRefusal(await brain.bf(["init", ...flags]), remedy, 2);
  expect(readdirSync(brain.root)).toEqual([]);
});

test("a path that is a file is refused", async () => {
  const brain = emptyFolderWith();
  brain.write("taken", "mine");

  expectRefusal(await brain.bf(["init", "taken"]), /taken/);
  expect(brain.read("taken")).toBe("mine");
});

test("no file is ever overwritten", async () => {
  const model = emptyFolderWith();
  await model.json(["init"]);
  const entries = readdirSync(model.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map((entry) => join(entry.parentPath, entry.name).slice(model.root.length + 1));
  const others = files.filter((file) => !["bf.yaml", ".bf-id", ".bf/brain.lock", ".bf/.gitignore"].includes(file));
  const brain = emptyFolderWith();
  for (const file of others) brain.write(file, "mine");
  brain.write(".bf-id", model.read(".bf-id"));

  await brain.json(["init"]);
  brain.write("bf.yaml", "mine");
  await brain.bf(["init"]);

  expect(others.length).toBeGreaterThan(1);
  for (const file of [...others, "bf.yaml"]) expect(brain.read(file), file).toBe("mine");
  expect(brain.read(".bf-id")).toBe(model.read(".bf-id"));
});
