// The parts of the sandbox that need no bubblewrap. test/real/support/sandbox-contract.js tries the whole.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { hostBash } from "../../src/harnesses/host-bash.ts";
import { projectInstructions } from "../../src/harnesses/project-instructions.ts";
import { checkedTurn, checkLeftTurns, checkOpenTurns } from "../../src/harnesses/sandbox/checked-turn.ts";
import { openingsOf, workspaceOf } from "../../src/harnesses/sandbox/openings.ts";
import { policyOf, refusalOf } from "../../src/harnesses/sandbox/policy.ts";
import { setAsidePlanted, survey } from "../../src/harnesses/sandbox/set-aside.ts";
import { Scratch } from "../../src/harnesses/scratch.ts";
import { createBrain } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";

function setUp(files = {}) {
  const site = createBrain({}, { "programs/a.js": "", "../state/one/secrets.env": "", "../turn/.keep": "", ...files });
  const brain = { root: site.root, stateDir: site.path("../state/one") };
  const workspace = workspaceOf(brain.root);
  const env = { PATH: site.bin, HOME: site.env.HOME };
  const git = (folder, ...args) =>
    execFileSync("git", args, { cwd: site.path(folder), env, encoding: "utf8", stdio: "pipe" });
  const setup = { skillFolders: [], scratch: () => site.path("../turn") };
  const policy = (spec, config = {}) =>
    policyOf({ brain, config: () => ({ people: new Map(), ...config }) }, spec, setup);
  return { site, brain, workspace, git, policy };
}

test("settings that would undo the sandbox are refused, each with its reason", () => {
  const { site, brain } = setUp({ "../app/a.txt": "", "workspace/plain/a.txt": "" });
  fs.symlinkSync(site.path("../app"), site.path("workspace/link"));
  site.write("notes/me.md", "");
  fs.symlinkSync("notes/me.md", site.path("MEMORY.md"));
  const refusals = [
    [{ sandbox: { write: ["notes"] } }, "bf relies on what is in notes/me.md"],
    [{ cwd: "." }, "it contains the brain"],
    [{ sandbox: { write: ["~"] } }, "it contains your home folder"],
    [{ sandbox: { write: ["programs"] } }, "bf relies on what is in programs"],
    [{ sandbox: { write: ["../app/a.txt"] } }, "it is not a folder"],
    [{ sandbox: { write: ["../gone"] } }, "cannot open ../gone: it does not exist; correct sandbox.write"],
    [{ sandbox: { read: ["../gone"] } }, "cannot open ../gone: it does not exist; correct sandbox.read"],
    [{ sandbox: { read: ["../state/one"] } }, "bf's state"],
    [{ sandbox: { read: ["/"] } }, "the secrets of every process"],
    [{ sandbox: { read: ["workspace/link"] } }, "a link that an agent can change"],
    [{ cwd: "workspace/link" }, "a link that an agent can change"],
    [{ harness: "pi", sandbox: { variables: ["KEY"] } }, "only for a command"],
  ];
  for (const [agent, words] of refusals) expect(() => openingsOf(brain, { sandbox: true, ...agent })).toThrow(words);

  const { write } = openingsOf(brain, { cwd: "workspace/plain", sandbox: { write: ["../app"] } });
  expect(write).toEqual([site.path("workspace/plain"), site.path("../app")]);
});

test("a script that bf.yaml runs stays read-only, and only a real attachment is opened", () => {
  const files = { "tools/fetch.py": "", "tools/data.json": "", "attachments/a.txt": "", "attachments/b.txt": "" };
  const { site, policy } = setUp({ ...files, "notes/diary.md": "" });
  const sensors = new Map([["feed", { command: ["python3", "{{brain}}/tools/fetch.py", "tools/data.json"] }]]);
  const attachments = ["attachments/a.txt", "attachments/../notes/diary.md", "attachments"];
  const made = policy({ agent: { sandbox: { write: ["tools"] } }, attachments }, { sensors });
  const open = (access, paths) => paths.filter((path) => !refusalOf(made, { access, path: site.path(path) }));

  expect(open("write", ["tools/fetch.py", "tools/data.json", "tools/a/b/.Git/hooks/x"])).toEqual(["tools/data.json"]);
  expect(open("read", ["attachments/a.txt", "attachments/b.txt", "notes/diary.md"])).toEqual(["attachments/a.txt"]);
});

test("a link to a missing file is followed as the kernel would, and a hook that is a link keeps its script", () => {
  const { site, workspace, git, policy } = setUp({ "workspace/scripts/check.sh": "", "workspace/sub/a.txt": "" });
  git("workspace", "init", "-q");
  site.write("workspace/.git/hooks/README.txt", "");
  const links = {
    out: site.path("programs"),
    outward: "out/../new.txt",
    inward: "sub/../new.txt",
    ".git/hooks/pre-commit": "../../scripts/check.sh",
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(workspace, name));
  const made = policy({ agent: { sandbox: true } });
  const isOpen = (name) => !refusalOf(made, { access: "write", path: join(workspace, name) });

  expect(["outward", "inward", "scripts/check.sh", "scripts/new.sh"].filter(isOpen)).toEqual([
    "inward",
    "scripts/new.sh",
  ]);
  fs.writeFileSync(join(workspace, "outward"), "");
  expect(site.exists("new.txt"), "control").toBe(true);
});

test("a pipe in a repository keeps neither its hooks nor the owner's name from the policy", () => {
  const { site, workspace, git, policy } = setUp({ "workspace/own/pre-commit": "" });
  git("workspace", "init", "-q");
  git("workspace", "config", "include.path", "../included.conf");
  site.write("workspace/included.conf", "[core]\nhooksPath = own\n[include]\npath = included.conf\npath = pipe\n");
  vi.stubEnv("GIT_AUTHOR_NAME", "");
  vi.stubEnv("GIT_CONFIG_GLOBAL", site.path("../gitconfig"));
  afterTest(() => vi.unstubAllEnvs());
  site.write("../gitconfig", "[user]\nname = The Owner\n");
  fs.rmSync(join(workspace, ".git/HEAD"));
  execFileSync("mkfifo", [".git/HEAD", "pipe"], { cwd: workspace });

  const { readOnly, environment } = policy({ agent: { sandbox: true } });

  expect(readOnly).toEqual(expect.arrayContaining([join(workspace, "own"), join(workspace, "included.conf")]));
  expect(environment.GIT_AUTHOR_NAME).toBe("The Owner");
});

test("bf does not read a hidden part of the repository through a planted AGENTS.md", () => {
  const { site, brain, git, policy } = setUp({ "../repo/private.md": "swordfish", "../repo/site/.keep": "" });
  git("../repo", "init", "-q");
  fs.symlinkSync("../private.md", site.path("../repo/site/AGENTS.md"));
  const agent = { cwd: "../repo/site", sandbox: true };
  const turn = { agent, brain, folder: site.path("../repo/site") };

  expect(projectInstructions(turn)).toContain("swordfish");
  expect(() => projectInstructions({ ...turn, sandbox: policy({ agent }) })).toThrow("a link that leaves the sandbox");
});

test("what a turn plants is set aside, while a clone and the owner's own files stay as they are", () => {
  const { site, workspace, git } = setUp({ "workspace/old/.claude/settings.json": "{}" });
  git("workspace/old", "init", "-q");
  git("workspace/old", "config", "alias.hello", "!echo hello");
  const before = survey([workspace]);
  git("workspace/old", "config", "core.pager", "planted");
  for (const name of ["clone", "locked", "linked"]) git("workspace", "init", "-q", name);
  git("workspace", "init", "-q", "--bare", "bare");
  git("workspace/bare", "config", "include.path", "planted");
  git("workspace/clone", "remote", "add", "origin", "https://example.org/app.git");
  for (const file of ["clone/.claude/settings.json", "locked/.git/hooks/pre-commit", ".mcp.json"]) {
    site.write(`workspace/${file}`, "planted");
  }
  fs.chmodSync(join(workspace, "locked/.git/hooks"), 0o111);
  fs.rmSync(join(workspace, "linked/.git/hooks"), { recursive: true, force: true });
  fs.symlinkSync(site.path("programs"), join(workspace, "linked/.git/hooks"));

  const changed = setAsidePlanted(before).map((line) => line.slice(workspace.length + 1).split(" ")[0]);

  expect(changed.sort()).toEqual([
    ".mcp.json",
    "bare/config",
    "linked/.git/hooks",
    "locked/.git/hooks/pre-commit",
    "old/.git/config",
  ]);
  expect(changed.filter((path) => !path.endsWith("config") && site.exists(`workspace/${path}`))).toEqual([]);
  expect(site.read("workspace/old/.git/config") + site.read("workspace/bare/config")).not.toContain("planted");
  expect(git("workspace/old", "hello") + git("workspace/clone", "remote")).toBe("hello\norigin\n");
  expect(setAsidePlanted(survey([workspace]))).toEqual([]);
});

test("neither a second name, a name too long to rename nor a flood of settings keeps a planted file in use", () => {
  const { site, workspace, git } = setUp();
  const before = survey([workspace]);
  for (const name of ["app", "flood"]) git("workspace", "init", "-q", name);
  for (const file of ["a".repeat(250), "pre-push"]) site.write(`workspace/app/.git/hooks/${file}`, "planted");
  site.write("workspace/.mcp.json", "");
  // A later turn could write through these, past the read-only mounts.
  fs.linkSync(join(workspace, ".mcp.json"), join(workspace, "one"));
  fs.linkSync(join(workspace, "app/.git/config"), join(workspace, "two"));
  const aliases = Array.from({ length: 21 }, (_, index) => `a${index} = !planted\n`);
  site.write("workspace/flood/.git/config", `[alias]\n${aliases.join("")}`);

  setAsidePlanted(before);

  const planted = [".mcp.json", "app/.git/config", "app/.git/hooks/pre-push", "flood/.git/config"];
  expect(planted.filter((path) => site.exists(`workspace/${path}`))).toEqual([]);
});

test("what a turn has planted so far is set aside before a command that the owner allows", async () => {
  const { site, brain, workspace } = setUp();
  const wasPlanted = [];
  async function run() {
    wasPlanted.push(site.exists("workspace/.mcp.json"));
    return { stdout: Buffer.from("") };
  }
  const machine = {
    brain,
    config: () => configSchema.parse({ version: 8, name: "test" }),
    processes: { self: "1", run },
  };
  const agent = { name: "helper", sandbox: true };
  const owner = { ask: async () => ({}) };
  const turn = { agent, brain, folder: workspace, variables: {}, rules: { tools: [], ask: ["HostBash"] }, owner };
  checkedTurn(machine, agent, () => ({ result: new Promise(() => {}) }));
  site.write("workspace/.mcp.json", "{}");

  await hostBash(machine, turn, "git push", new AbortController().signal);

  expect(wasPlanted).toEqual([false]);
});

test("a turn whose process was killed is checked by the next, and one under way is left alone", () => {
  const { site, brain } = setUp();
  const told = [];
  const machine = (isAlive) => ({
    brain,
    processes: { self: "1", isAlive: () => isAlive },
    onSetAside: (name) => told.push(name),
  });
  checkedTurn(machine(true), { name: "helper", sandbox: true }, () => ({ result: new Promise(() => {}) }));
  site.write("workspace/.mcp.json", "{}");

  checkLeftTurns(machine(true));
  expect(site.exists("workspace/.mcp.json")).toBe(true);
  checkLeftTurns(machine(false));

  expect(site.exists("workspace/.mcp.json")).toBe(false);
  expect(told).toEqual(["helper"]);
  expect(site.read("logs/helper.log")).toContain(".mcp.json was renamed to .mcp.json.blocked-");
});

test("the owner is told of each turn that cannot be checked, and a damaged record holds back HostBash", async () => {
  const { brain } = setUp();
  const told = [];
  const machine = { brain, processes: { self: "1", isAlive: () => false }, onUnchecked: (name) => told.push(name) };
  const folder = join(brain.stateDir, "sandbox");
  const start = () => {
    fs.rmSync(folder, { recursive: true });
    return { result: Promise.resolve("answer") };
  };
  expect(await checkedTurn(machine, { name: "helper", sandbox: true }, start).result).toBe("answer");
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, "1+a"), "");
  fs.writeFileSync(join(folder, "1+b"), '{"agent": "other"}');

  expect(() => checkOpenTurns(machine)).toThrow();
  checkLeftTurns(machine);
  checkLeftTurns(machine);

  expect(told).toEqual(["helper", undefined, "other"]);
});

test("a session's scratch folder keeps its path, unless anything else has or claims that", () => {
  const { brain } = setUp();
  const machine = { brain, processes: { self: "1" } };
  function open() {
    const scratch = new Scratch(machine, "session");
    onTestFinished(() => scratch.remove());
    return scratch;
  }
  const first = open();
  const path = first.path();
  first.remove();

  fs.symlinkSync(brain.root, path);
  expect(open().path(), "a link is in its place").not.toBe(path);
  fs.unlinkSync(path);
  expect(open().path()).toBe(path);
  first.remove();
  expect(fs.statSync(path).mode & 0o777).toBe(0o700);
  fs.rmdirSync(path);
  expect(open().path(), "it is still to be cleared away").not.toBe(path);
});

test("the workspace is out of Git, search and read unless the owner made it, and no link leads out of it", async () => {
  const { site, git } = setUp({ "../outside.md": "swordfish" });
  site.write("workspace/draft.md", "marlin");
  fs.symlinkSync(site.path("../outside.md"), site.path("workspace/link.md"));
  git(".", "init", "-q");
  const printed = async (...args) => (await site.bf(args)).stdout;

  expect(git(".", "status", "--short")).not.toContain("workspace");
  expect(await printed("search", "marlin")).not.toContain("draft.md");
  expect((await site.bf(["read", "workspace/draft.md"])).stderr).toContain("holds no notes");
  site.write(".gitignore", "");
  expect((await site.bf(["read", "workspace/link.md"])).stderr).toContain("leads outside the brain");
  const found = await printed("search", "marlin swordfish");
  expect(found).toContain("draft.md");
  expect(found).not.toMatch(/"ref": ?"workspace\/link/);
});

test("a file tool that reaches for a note is pointed to bf's own tools", () => {
  const { site, policy } = setUp({ "notes/a.md": "", "notes/a.csv": "" });
  const made = policy({ agent: { sandbox: true } });
  const refusals = ["notes/a.md", "notes/a.csv"].map((one) =>
    refusalOf(made, { access: "write", path: site.path(one) }),
  );
  expect(refusals.map((text) => text.includes("use bf's own tools"))).toEqual([true, false]);
});
