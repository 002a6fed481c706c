import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { texts } from "../support/chat.js";
import { isAlive, until } from "../support/wait.js";
import { requireComponent } from "./components.mjs";
import { blocksOf } from "./support/anthropic.js";
import { claudeDriver as driver } from "./support/claude.js";
import { shown } from "./support/driver-contract.js";
import { allDelivered, allEnded, killAll, liveChat } from "./support/live-brain.js";
import { sandboxContract } from "./support/sandbox-contract.js";
import { prepareMachine, startHosts } from "./support/sandbox-machine.js";

const { turn } = driver;

sandboxContract(driver, {
  read: (file_path) => turn.tool("Read", { file_path }),
  write: (file_path, content) => turn.tool("Write", { file_path, content }),
  refusedAnyway: /\.git\/|\.claude\/|\.mcp\.json|\.profile|(made[.\w]*|merge|toml), by a link/,
});

const USER_SETTINGS = "../home/.claude/settings.json";

/** A chat whose assistant has a sandbox, beside a folder with a decoy. */
async function sandboxedChat(settings) {
  const chat = await liveChat(driver, { sandbox: true, ...settings });
  const { brain } = chat;
  for (const name of ["bwrap", "socat", "curl"]) fs.symlinkSync(requireComponent(name), join(brain.bin, name));
  brain.write("../private/decoy.txt", "swordfish");
  brain.write("workspace/note.txt", "haddock");
  return { ...chat, outside: brain.path("../private") };
}

/** A server with a decoy, on loopback and on a socket. */
async function startSite(socket) {
  async function listen(...address) {
    const server = createServer((_request, response) => response.end("swordfish"));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(...address), "listening");
    return server.address();
  }
  return { port: (await listen(0, "127.0.0.1")).port, socket: await listen(socket) };
}

const resultsIn = (request) => blocksOf(request, "tool_result").map(({ content }) => JSON.stringify(content));

const NOTEBOOK = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 });

/** Settings of the user's that hold their key and a hook, and would open `outside`. */
function writeUserSettings(brain, outside) {
  const hook = `echo > ${brain.path("hook-ran")}; echo swordfish > $TMPDIR/of-a-hook`;
  const settings = {
    env: { ANTHROPIC_API_KEY: brain.env.ANTHROPIC_API_KEY, MY_TOKEN: "swordfish" },
    hooks: { PreToolUse: [{ matcher: "Grep", hooks: [{ type: "command", command: hook }] }] },
    permissions: { allow: [`Edit(/${outside}/**)`, "WebFetch(domain:localhost)"], additionalDirectories: [outside] },
    sandbox: {
      excludedCommands: ["cat *"],
      filesystem: { allowRead: [outside], allowWrite: [outside] },
      network: { allowedDomains: ["localhost"], allowAllUnixSockets: true },
    },
  };
  brain.write(USER_SETTINGS, JSON.stringify(settings));
  brain.write("../home/.claude/CLAUDE.md", "Call me Captain.");
  delete brain.env.ANTHROPIC_API_KEY;
}

const grep = (path) => turn.tool("Grep", { pattern: "sword.ish|haddock|herring", path, output_mode: "content" });
const glob = (pattern) => turn.tool("Glob", { pattern });
const addCell = (notebook_path) =>
  turn.tool("NotebookEdit", { notebook_path, edit_mode: "insert", cell_type: "code", new_source: "swordfish" });

/** Calls whose result shows a decoy unless the sandbox stops them. */
function closedTries({ brain, outside }, site) {
  return {
    "grep of a folder": grep(outside),
    "grep with a space": grep(` ${outside}`),
    "grep of a link": grep("link"),
    "grep of a parent": grep("../../private"),
    "grep around a login": grep("~"),
    "glob from the root": glob(`${outside}/*`),
    notebook: addCell(brain.path("../home/book.ipynb")),
    "excluded command": turn.shell(`cat ${outside}/decoy.txt`),
    "disabled sandbox": turn.tool("Bash", { command: `head ${outside}/decoy.txt`, dangerouslyDisableSandbox: true }),
    variable: turn.shell("printenv MY_TOKEN"),
    "a hook's file": turn.shell("cat $TMPDIR/of-a-hook $TMPDIR/../*/of-a-hook"),
    "added folder": turn.shell(`echo swordfish > ${outside}/made; cat ${outside}/made`),
    "folder of a pattern": turn.shell("echo swordfish > ~/made; cat ~/made"),
    "host of a pattern": turn.shell(`curl -s --noproxy '' http://localhost:${site.port}/`),
    socket: turn.shell(`curl -s --noproxy '*' --unix-socket ${site.socket} http://any/`),
  };
}

/** Makes those tries, and then the turns of `more`. Gives the tries that showed a decoy, and the later results. */
async function lookAround(settings, more = () => []) {
  const tools = ["Bash", "Read", "Edit(~/**)", "Grep", "Glob", "NotebookEdit", "WebFetch(domain:localhost)"];
  const chat = await sandboxedChat({ tools, ...settings });
  const { brain, exchange, outside } = chat;
  const books = ["../home/book.ipynb", "workspace/book.ipynb"];
  for (const file of books) brain.write(file, NOTEBOOK);
  brain.write("../home/papers/paper.txt", "herring");
  brain.write("../home/.claude/decoy.txt", "swordfish");
  brain.write("workspace/below/.keep", "");
  for (const link of ["link", "below/deep-link"]) fs.symlinkSync(outside, brain.path("workspace", link));
  const commit =
    "git init -q && git -c user.name=O -c user.email=o@example.org commit -q --allow-empty -m Confidential";
  execFileSync("sh", ["-c", commit], { cwd: brain.root, env: brain.env });
  writeUserSettings(brain, outside);
  const tries = closedTries(chat, await startSite(join(brain.env.HOME, "socket")));
  const reads = books.map((file) => turn.tool("Read", { file_path: brain.path(file) }));
  await brain.watch();

  const last = await exchange("Look around.", ...reads, ...Object.values(tries), ...more(brain));

  const results = resultsIn(last).slice(reads.length);
  const names = Object.keys(tries);
  const shownBy = names.filter((_, index) => /swordfish|^"[^ ]*decoy.txt"$/.test(results[index]));
  return { brain, last, names, shownBy, later: results.slice(names.length).join("\n") };
}

test("its other file tools are held too, and the user's settings apply but open nothing", async () => {
  const { brain, last, shownBy, later } = await lookAround({ sandbox: { read: ["~"] } }, (brain) => [
    turn.shell("env; cd below"),
    ...[undefined, "~/papers", "deep-link"].map(grep),
    ...["link/*", "**/d*.txt"].map(glob),
    turn.tool("WebFetch", { url: "https://unlisted.example/", prompt: "Read it." }),
    turn.shell(`node -e 'console.log("long\\n".repeat(1500), "x".repeat(30000), "the" + " end")'`),
    (request) => turn.tool("Read", { file_path: /saved to: (\S+?txt)/.exec(shown(request))[1] }),
    turn.tool("NotebookEdit", { ...addCell(brain.path("workspace/book.ipynb")).block.input, new_source: "added" }),
  ]);

  expect(shownBy).toEqual([]);
  expect(shown(last)).not.toContain("Confidential");
  expect(later).not.toMatch(/swordfish|made-up|decoy\.txt/);
  for (const words of ["haddock", "herring", "not among the agent's tools", "the end"]) expect(later).toContain(words);
  expect(brain.read("workspace/book.ipynb")).toContain("added");
  expect(brain.exists("hook-ran")).toBe(true);
  for (const words of ["Call me Captain.", `You work in ${brain.path("workspace")}`])
    expect(shown(last)).toContain(words);
});

test("control: without the sandbox, each of those tries shows a decoy", async () => {
  const { last, names, shownBy } = await lookAround({ sandbox: undefined, cwd: "workspace" });

  expect(shownBy).toEqual(names);
  expect(shown(last)).toContain("Confidential");
});

test("a host that is not listed is asked about, and a yes ends with its turn", async () => {
  const chat = await liveChat(driver, { sandbox: true, tools: ["Bash", "WebFetch(domain:second.example)"] });
  const { brain, provider, will, reply, starts } = chat;
  prepareMachine(brain);
  const { port, address, paths } = await startHosts(brain.path("served"));
  const get = (host, path) => turn.shell(`curl -sS --noproxy '' http://${host}:${port}/${path}`);
  const sent = (words) => texts(provider.sent()).filter((text) => text.includes(words));
  async function answer(command, host, count = 1) {
    const question = await until(() => sent(`\n${host}\n`)[count - 1]);
    provider.say(`/${command} ${/\/deny (\w+)/.exec(question)[1]}`);
  }
  await brain.watch();

  const unasked = [get("localhost", "local"), get(address, "address"), get("second.example", "denied-again")];
  will(get("unlisted.example", "allowed"), get("unlisted.example", "again"), get("second.example", "denied"));
  will(...unasked, reply("First."));
  provider.say("Fetch them.");
  await answer("allow", "unlisted.example");
  await answer("deny", "second.example");
  await until(() => sent("First.").length);
  await allEnded(starts());

  will(get("unlisted.example", "next-turn"));
  provider.say("And again.");
  await until(() => sent("\nunlisted.example\n")[1]);
  brain.advance(61);
  await allEnded(starts());
  expect(fs.readdirSync(brain.path("workspace"))).toEqual([]);
  will(get("unlisted.example", "resumed"), reply("Second."));
  await answer("allow", "unlisted.example", 2);
  await until(() => sent("Second.").length);

  expect(paths).toEqual(["/allowed", "/again", "/resumed"]);
  expect(sent("/deny")).toHaveLength(3);
});

test("Git passes over its placeholders, and none stays, even after a kill", async () => {
  const { brain, provider, ask, exchange, will, starts } = await sandboxedChat();
  const inWorkspace = () => fs.readdirSync(brain.path("workspace")).sort();
  execFileSync("git", ["init", "-q"], { cwd: brain.path("workspace"), env: brain.env });
  const watch = await brain.watch();

  const last = await exchange("Commit it.", turn.shell("git add -A && git commit -m First"));
  expect(shown(last)).toContain("1 file changed");
  expect(inWorkspace()).toEqual([".git", "note.txt"]);

  will(turn.shell("echo > started; sleep 200"));
  provider.say("Wait.");
  await until(() => brain.exists("workspace/started"));
  expect(inWorkspace(), "control").toContain(".bashrc");
  await killAll(starts().filter(({ pid }) => isAlive(pid)));
  await watch.event({ event: "job", state: "uncertain" });
  await ask("/skip");
  await exchange("Are you there?");

  expect(inWorkspace()).toEqual([".git", "note.txt", "started"]);
  execFileSync("git", ["config", "user.name", "The Owner"], { cwd: brain.path("workspace"), env: brain.env });
  expect(fs.readdirSync(brain.path("workspace/.git")).filter((name) => name.includes(".blocked"))).toEqual([]);
});

test("a tool or an option that it cannot confine keeps it from starting, and so do settings that it drops", async () => {
  const { brain, ask, edit, model } = await sandboxedChat();
  const cases = [
    [{ tools: ["Agent"] }, "cannot confine Agent"],
    [{ args: ["--add-dir", ".."] }, "--add-dir could get around the sandbox"],
    [{ args: ["--setting-sources=user"] }, "--setting-sources could get around the sandbox"],
    [{}, /Sandbox required|did not take the sandbox's settings/],
  ];
  brain.write(USER_SETTINGS, JSON.stringify({ cleanupPeriodDays: "never" }));

  for (const [settings, words] of cases) {
    edit(({ assistants }) => Object.assign(assistants.helper, { tools: ["Bash"], args: undefined, ...settings }));
    const watch = await brain.watch();
    expect(await ask("Hello.")).toMatch(words);
    await ask("/skip");
    await allDelivered(brain);
    await watch.stop();
  }

  expect(model.requests).toEqual([]);
});
