// @module-tag slow
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { zoneNamed } from "../../src/cli/init/zones.ts";
import { createBrain, repository } from "../support/brain.js";
import { installClaude } from "../support/claude.js";
import { expectRefusal, install } from "../support/one-assistant.js";
import { startProcess } from "../support/process.js";
import { slow } from "../support/tags.js";

/** On macOS, Claude Code and Codex always have a sandbox, and pi never has. */
const linux = { skip: process.platform !== "linux" };

function emptyFolderWith(harnesses = { claude: "exit 1" }) {
  const brain = createBrain(null);
  for (const [name, script] of Object.entries(harnesses)) install(brain, name, script);
  return brain;
}

function firstAssistant(brain) {
  const [name, settings] = Object.entries(parse(brain.read("bf.yaml")).assistants)[0];
  return { name, ...settings };
}

test("a new brain is valid and answers through the harness that is installed", async () => {
  const brain = createBrain(null);
  const claude = installClaude(brain);
  claude.onTurn({ say: "Ready to help." });

  expect(await brain.json(["init"])).toMatchObject({ path: brain.root });
  expect(claude.events("start")).toEqual([]);

  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [], warnings: [] });
  const reply = await brain.json(["run", firstAssistant(brain).name, "--stdin"], { stdin: "Are you there?" });
  expect(reply.assistants).toMatchObject([{ status: "ran", text: "Ready to help." }]);
  expect(claude.events("message")[0].text).toContain("Are you there?");
});

const SANDBOXED = {
  claude: { tools: ["Read", "Write", "Edit", "Bash", "WebSearch"], ask: ["WebFetch", "HostBash"] },
  codex: { tools: ["Write", "Edit", "Bash", "WebSearch"], ask: ["HostBash"] },
  pi: { tools: ["Read", "Write", "Edit", "Bash"], ask: ["HostBash"] },
};

test.each(Object.keys(SANDBOXED))(
  "where there is a sandbox, %s works in it with the tools that it has",
  linux,
  async (name) => {
    const brain = emptyFolderWith({ [name]: "exit 1", bwrap: "echo socat version 1.8", socat: "exit 1" });

    expect(await brain.bf(["init"])).toMatchObject({ code: 0, stderr: "" });

    expect(firstAssistant(brain)).toMatchObject({
      sandbox: true,
      abilities: ["memory", "schedules", "files", "questions", "tasks"],
      ...SANDBOXED[name],
    });
    expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });
  },
);

test("a new Codex brain is told that its web search would pass by a tool hook", async () => {
  const brain = emptyFolderWith({ codex: "exit 1" });
  await brain.json(["init"]);
  brain.write("programs/chat/hooks/tools.ts", "export const before = () => {};");

  const { json } = await brain.bf(["validate", "--json"]);

  expect(json.problems).toMatchObject([{ error: expect.stringContaining("remove WebSearch from tools") }]);
});

test("without a sandbox, the shell and the file tools ask, and it says how to turn one on", linux, async () => {
  const brain = emptyFolderWith();
  install(brain, "pacman", "exit 1");

  expect((await brain.bf(["init"])).stderr).toMatch(/^bf: .*pacman -S bubblewrap socat\nbf: .*how to turn it on\n$/);

  const { sandbox, tools, ask } = firstAssistant(brain);
  expect([sandbox, tools, ask]).toEqual([undefined, ["WebSearch"], ["Read", "Write", "Edit", "Bash", "WebFetch"]]);
  const asShown = brain.read("bf.yaml").replace(/^ +(tools|ask):.*\n/gm, "");
  brain.configure(asShown.replace(/# (?=(sandbox|tools|ask):)/g, ""));
  expect(firstAssistant(brain)).toMatchObject({ sandbox: true, ...SANDBOXED.claude });
  expect((await brain.json(["validate"])).warnings).toEqual([expect.stringMatching(/sandbox: .*needs bwrap/)]);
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
  const brain = createBrain(null);
  installClaude(brain);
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

  expect(firstAssistant(brain).harness).toBe(name);
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });
});

test("--harness chooses among several, and --name names the brain", async () => {
  const brain = emptyFolderWith({ claude: "exit 1", codex: "exit 1" });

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
  [["--timezone", "Tokio"], /did you mean Asia\/Tokyo/],
  [["--channel", "telegram"], /bf channel add/],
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

test("a vault's own logs stay in search and in Git, and it is told which of its folders search skips", async () => {
  const brain = createBrain(null);
  installClaude(brain).onStart({ complain: "remark" });
  const notes = ["Logs/week.md", "logs/day.md", "work/logs/call.md"];
  for (const note of [...notes, "programs/gym/legs.md"]) brain.write(note, "The ferry was late.");
  const git = (...args) => startProcess(["git", ...args], { cwd: brain.root, env: brain.env }).exited;

  const { stderr } = await brain.bf(["init"]);
  await brain.json(["run", "assistant"]);
  await git("init");
  const tracked = (await git("ls-files", "--others", "--exclude-standard")).stdout.split("\n");
  const { items } = await brain.json(["search", "ferry"]);

  expect(stderr.match(/^bf: search skips \S+/gm)).toEqual(["bf: search skips programs/,"]);
  expect(items.map(({ ref }) => ref).sort()).toEqual(notes);
  expect(tracked).toEqual(expect.arrayContaining(notes));
  expect(brain.read("logs/assistant.log")).toContain("remark");
  expect(tracked).not.toContain("logs/assistant.log");
});

test("cut off by a full disk at any write, and run again, it makes the same brain", slow, async () => {
  const contentsOf = (brain) =>
    readdirSync(brain.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(brain.root.length + 1))
      .map((file) => [file, /^\.bf-id|^\.bf\/brain\./.test(file) ? "" : brain.read(file)])
      .sort();
  const model = emptyFolderWith();
  await model.json(["init"]);
  const preload = [join(repository, "test/support/last-write.cjs")];

  let writes = 0;
  for (; ; writes++) {
    const brain = emptyFolderWith();
    const cutOff = await brain.bf(["init"], { preload, env: { TEST_WRITES_LEFT: String(writes) } });
    if (cutOff.code === 0) break;
    expect(await brain.json(["init"]), `after ${writes} writes`).toMatchObject({ harness: "claude" });
    expect(contentsOf(brain), `after ${writes} writes`).toEqual(contentsOf(model));
  }
  expect(writes).toBeGreaterThan(10);
});

test.each([
  ["claude", "a subscription", {}, { ".claude.json": { oauthAccount: {} } }, undefined],
  ["claude", "an API key", { ANTHROPIC_API_KEY: "made-up" }, {}, 10],
  ["claude", "a Console login", {}, { ".claude.json": { primaryApiKey: "made-up" } }, 10],
  ["pi", "a subscription", {}, { ".pi/agent/auth.json": { anthropic: { type: "oauth" } } }, undefined],
  ["pi", "an API key", {}, { ".pi/agent/auth.json": { anthropic: { type: "api_key" } } }, 10],
])("dollars are capped only where they are billed: %s with %s", async (harness, _, env, files, dollars) => {
  const brain = emptyFolderWith();
  for (const [file, value] of Object.entries(files)) brain.write(`../home/${file}`, JSON.stringify(value));

  await brain.json(["init", "--harness", harness], { env });

  expect(parse(brain.read("bf.yaml")).budget).toEqual({ runs_per_day: 100, usd_per_day: dollars });
});

test("a new brain deletes nothing that was said, unless it is told to", slow, async () => {
  const brain = emptyFolderWith({});
  await brain.json(["init"]);
  const { chat } = await brain.json(["chat", "--stdin"], { stdin: "The key is under the mat." });
  const photo = "attachments/0123456789abcdef-photo.png";
  brain.write(photo, "");
  utimesSync(brain.path(photo), 0, 0);
  async function keptAfterUpdate() {
    await brain.json(["update"]);
    return [(await brain.bf(["chat", "--list", chat])).stdout.includes("under the mat"), brain.exists(photo)];
  }

  brain.advance(40 * 86_400);
  expect(await keptAfterUpdate()).toEqual([true, true]);
  expect(firstAssistant(brain).keep).toBeUndefined();
  brain.write("bf.yaml", brain.read("bf.yaml").replace("keep_conversations: true", ""));
  expect(await keptAfterUpdate()).toEqual([false, false]);
});

test("without a terminal, flags set the zone and turn the sandbox off", async () => {
  const brain = emptyFolderWith({ claude: "exit 1", bwrap: "echo socat version 1.8", socat: "exit 1" });

  expect(await brain.bf(["init", "--timezone", "são paulo", "--no-sandbox"])).toMatchObject({ code: 0, stderr: "" });

  expect(parse(brain.read("bf.yaml")).timezone).toBe("America/Sao_Paulo");
  expect(firstAssistant(brain).sandbox).toBeUndefined();
});

test.each([
  ["europe/paris", "Europe/Paris"],
  ["Mumbai", "Asia/Kolkata"],
  ["asia/kolkata", "Asia/Kolkata"],
  ["US/Pacific", "US/Pacific"],
  ["utc", "UTC"],
])("%s is the zone %s", (typed, zone) => {
  expect(zoneNamed(typed)).toBe(zone);
});
