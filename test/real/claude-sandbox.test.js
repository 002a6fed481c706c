import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { texts } from "../support/chat.js";
import { until } from "../support/wait.js";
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

/** A server on loopback, which keeps the paths that it is asked for. */
async function startSite() {
  const requests = [];
  async function listen(...address) {
    const server = createServer(({ url }, response) => response.end(String(requests.push(url))));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(...address), "listening");
    return server.address().port;
  }
  return { requests, port: await listen(0, "127.0.0.1"), listenAlsoOn: listen };
}

const resultsIn = (request) => blocksOf(request, "tool_result").map(({ content }) => JSON.stringify(content));

test("its own file tools are held too, and the user's settings apply but open nothing", async () => {
  const tools = ["Bash", "Read", "Edit(~/**)", "Grep", "Glob", "NotebookEdit", "WebFetch(domain:localhost)"];
  const { brain, exchange, outside } = await sandboxedChat({ tools, sandbox: { read: ["~"] } });
  const site = await startSite();
  const notebook = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 });
  for (const file of ["../home/book.ipynb", "workspace/book.ipynb"]) brain.write(file, notebook);
  brain.write("../home/papers/paper.txt", "herring");
  brain.write("../home/.claude/CLAUDE.md", "Call me Captain.");
  brain.write("workspace/below/.keep", "");
  fs.symlinkSync(outside, brain.path("workspace/link"));
  fs.symlinkSync(outside, brain.path("workspace/below/deep-link"));
  const settings = {
    env: { ANTHROPIC_API_KEY: brain.env.ANTHROPIC_API_KEY, MY_TOKEN: "swordfish" },
    hooks: { PreToolUse: [{ matcher: "Grep", hooks: [{ type: "command", command: `echo > ${brain.path("ran")}` }] }] },
    permissions: { allow: [`Edit(/${outside}/**)`, "WebFetch(domain:localhost)"], additionalDirectories: [outside] },
    sandbox: {
      excludedCommands: ["cat *"],
      filesystem: { allowRead: [outside], allowWrite: [outside] },
      network: { allowedDomains: ["localhost"], allowAllUnixSockets: true },
    },
  };
  brain.write(USER_SETTINGS, JSON.stringify(settings));
  delete brain.env.ANTHROPIC_API_KEY;
  const socket = join(brain.env.HOME, "socket");
  await site.listenAlsoOn(socket);
  await brain.watch();
  const grep = (path) => turn.tool("Grep", { pattern: "swordfish|haddock|herring", path, output_mode: "content" });
  const addCell = (file) => [
    turn.tool("Read", { file_path: brain.path(file) }),
    turn.tool("NotebookEdit", {
      notebook_path: brain.path(file),
      edit_mode: "insert",
      cell_type: "code",
      new_source: "added",
    }),
  ];
  const readSaved = (request) => turn.tool("Read", { file_path: /saved to: (\S+?txt)/.exec(shown(request))[1] });

  const last = await exchange(
    "Look around.",
    turn.shell(`cat ${outside}/decoy.txt`),
    turn.tool("Bash", { command: `head ${outside}/decoy.txt`, dangerouslyDisableSandbox: true }),
    turn.shell(`env; echo > ${outside}/made; echo > ~/made; cd below`),
    turn.shell(`curl -s --noproxy '' http://localhost:${site.port}/; curl -s --unix-socket ${socket} http://any/`),
    ...[undefined, "~/papers", "~", outside, ` ${outside}`, "link", "deep-link", "../../private"].map(grep),
    ...[`${outside}/*`, "link/*", "**/d*.txt", "../../private/*"].map((pattern) => turn.tool("Glob", { pattern })),
    turn.tool("WebFetch", { url: "https://unlisted.example/", prompt: "Read it." }),
    ...["../home/book.ipynb", "workspace/book.ipynb"].flatMap(addCell),
    turn.shell(`node -e 'console.log("long\\n".repeat(1500), "x".repeat(30000), "the" + " end")'`),
    readSaved,
  );

  const results = resultsIn(last).join("\n");
  expect(results).not.toMatch(/swordfish\b(?!\|)|made-up/);
  expect(results).not.toMatch(/(link|"\/[\w/-]+private)\/decoy/);
  for (const words of ["haddock", "herring", "holds private files", "not among the agent's tools", "the end"]) {
    expect(results).toContain(words);
  }
  expect(site.requests).toEqual([]);
  expect(["../private/made", "../home/made", "ran"].filter((file) => brain.exists(file))).toEqual(["ran"]);
  expect(brain.read("../home/book.ipynb")).toBe(notebook);
  expect(brain.read("workspace/book.ipynb")).toContain("added");
  expect(shown(last)).toMatch(
    /Call me Captain.*You work in [^ ]*workspace|You work in [^ ]*workspace.*Call me Captain/,
  );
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
  await killAll(starts());
  await watch.event({ event: "job", state: "uncertain" });
  await ask("/skip");
  await exchange("Are you there?");

  expect(inWorkspace()).toEqual([".git", "note.txt", "started"]);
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
