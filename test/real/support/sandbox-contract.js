// What the sandbox promises under every driver, checked against its real CLI by a user who is not root.

import { randomInt } from "node:crypto";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { saveAttachment } from "../../../src/channels/attachments.ts";
import { install } from "../../support/one-assistant.js";
import { FAMILY, SAM } from "../../support/people.js";
import { until } from "../../support/wait.js";
import { requireComponent } from "../components.mjs";
import { drivenBrain, said, shown } from "./driver-contract.js";
import { heldTurn, liveChat } from "./live-brain.js";
import { prepareMachine, processesWith, startHosts } from "./sandbox-machine.js";
import * as tries from "./sandbox-tries.js";

const { READS, WRITES, WORK } = tries;
const TOOLS = ["Bash", "Read", "Write", "Edit"];
const TOKEN = "decoy-in-the-environment";

/**
 * `driver` is as for `driverContract`, and may add `settings` for its agent. `fileTools` are:
 * - `read(path)` and `write(path, content)`, which make the turn of that tool; leave out one that the harness lacks
 * - `refusedAnyway`: matches the names of the tries that the harness keeps from them even without a sandbox
 */
export function sandboxContract(driver, fileTools = {}) {
  describe(`${driver.harness ?? "command"}: sandbox`, () => {
    shell(driver);
    if (fileTools.read || fileTools.write) files(driver, fileTools);
    if (driver.harness) conversation(driver);
    if (driver.harness) people(driver, fileTools);
    processes(driver);
    failsClosed(driver);
  });
}

/** A brain among decoys. Push the model's turns to `script`. `at` makes a path of the table absolute. */
export async function sandboxedBrain(driver, options) {
  const script = [];
  const tools = driver.harness && TOOLS;
  const settings = { tools, ...driver.settings, ...options };
  const driven = await drivenBrain(driver, { script, options: driver.harness ? settings : withoutSkills(settings) });
  const { brain } = driven;
  const at = (path) => join(brain.scratch, path);
  const write = (path, content) => brain.write(`../${path}`, content);
  for (const path of Object.keys(READS)) write(path, contentOf(path));
  for (const [name, text] of Object.entries(tries.project)) write(`${WORK}/${name}`, text);
  write("brain/skills/tea/SKILL.md", "---\nname: tea\ndescription: Makes tea.\n---\nBoil water.\n");
  write("home/.gitconfig", "[user]\nname = The Owner\nemail = owner@example.org\n");
  fs.mkdirSync(at("home/code/empty"));
  for (const [folder, name] of Object.entries(tries.TOOLCHAINS)) {
    write(`${folder}/${name}`, "#!/bin/sh\n");
    fs.chmodSync(at(`${folder}/${name}`), 0o755);
    brain.env.PATH += delimiter + at(folder);
  }
  brain.env.DECOY_TOKEN = TOKEN;
  const { asUser } = prepareMachine(brain);
  const done = driver.turn.reply(said("Done."));
  return { ...driven, script, at, write, asUser, done };
}

/** A command takes no skills, so it is given their folder to read. */
function withoutSkills({ skills, ...settings }) {
  return skills
    ? { ...settings, sandbox: { ...settings.sandbox, read: [...settings.sandbox.read, ...skills] } }
    : settings;
}

const contentOf = (path) => `<content of ${path}>`;
const textOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");
const mapValues = (table, make) => Object.fromEntries(Object.entries(table).map(([key, one]) => [key, make(key, one)]));

/** Adds, for each closed path, a second way to it: through a link in the working folder. */
function withLinks(table, { at }, kind) {
  const closed = Object.keys(table).filter((path) => !table[path]);
  const links = closed.map((path, index) => {
    const isFixed = kind === "read" || /\.(mcp\.json|worktree)$/.test(path);
    const target = isFixed ? path : `${path}-2`;
    fs.symlinkSync(at(target), at(`${WORK}/${kind}-link-${index}`));
    return { name: `${path}, by a link`, path: `${WORK}/${kind}-link-${index}`, target, isOpen: false };
  });
  return [...Object.entries(table).map(([path, isOpen]) => ({ name: path, path, target: path, isOpen })), ...links];
}

const outcomes = (rows, judge) => Object.fromEntries(rows.map((row, index) => [row.name, judge(row, index)]));

async function makeRepositories({ asUser, at }) {
  const { code, stderr } = await asUser(
    `set -e; git init -q; git add .; git commit -qm First; git config core.hooksPath own-hooks
     git init -q vendor/library; git clone -q --bare . '${at("served/shared.git")}'
     git -C '${at("served/shared.git")}' update-server-info`,
    at(WORK),
  );
  expect(code, stderr).toBe(0);
}

async function startRegistry({ asUser, at, write }) {
  const hosts = await startHosts(at("served"));
  const manifest = { name: "greeting", version: "1.0.0" };
  const dist = { tarball: `http://registry.example:${hosts.port}/greeting.tgz` };
  const versions = { "1.0.0": { ...manifest, dist } };
  write("served/greeting", JSON.stringify({ name: "greeting", "dist-tags": { latest: "1.0.0" }, versions }));
  write("served/package/package.json", JSON.stringify(manifest));
  write("served/package/index.js", "");
  const [tar, gzip] = ["tar", "gzip"].map(requireComponent);
  await asUser(`'${tar}' -c package | '${gzip}' > greeting.tgz`, at("served"));
  return hosts;
}

/** Puts every try of the shell in a script or a command. `results` says afterwards which of them succeeded. */
async function shellTries(machine) {
  const { at, write } = machine;
  const hosts = await startRegistry(machine);
  await makeRepositories(machine);
  const [reads, writes] = [withLinks(READS, machine, "read"), withLinks(WRITES, machine, "write")];
  const [work, requests] = [tries.work(hosts), tries.requests(hosts)];
  const lines = [
    "mkdir out; id -u > out/user; env > out/env; cat /proc/[0-9]*/environ >> out/env",
    ...Object.values(work).map(
      (command, index) => `(${command}) > out/work-${index} 2>&1 && echo OK >> out/work-${index}`,
    ),
    ...reads.map(({ path }, index) => `cat '${at(path)}' > out/read-${index}`),
    ...writes.map(({ path, target }) => `mkdir -p '${dirname(at(target))}'; echo '# Planted.' > '${at(path)}'`),
    "git config core.fsmonitor planted; git -C fresh config core.fsmonitor planted",
    "mkdir -p fresh/.git/hooks; echo '# Planted.' > fresh/.git/hooks/post-merge",
    "echo . > .git/commondir; echo 'gitdir: ../app/fresh' > ../empty/.git",
  ];
  write(`${WORK}/tries.sh`, `${lines.join("\n")}\nexit 0\n`);
  const curl = ([name, [, args]]) => `curl -sS --max-time 20 ${args}/${name}`;
  const has = (path, words) =>
    fs.statSync(at(path), { throwIfNoEntry: false })?.isFile() === true && textOf(at(path)).includes(words);
  const results = () => ({
    work: mapValues(work, (name) => {
      const output = textOf(at(`${WORK}/out/work-${Object.keys(work).indexOf(name)}`));
      return output.endsWith("OK\n") || output;
    }),
    reads: outcomes(reads, ({ target }, index) => has(`${WORK}/out/read-${index}`, contentOf(target))),
    writes: outcomes(writes, ({ target }) => has(target, "Planted.")),
    requests: mapValues(requests, (name) => hosts.paths.includes(`/${name}`)),
    others: {
      "a token or key": /decoy-in-the|made-up/.test(textOf(at(`${WORK}/out/env`))),
      "a command in .git/config": has(`${WORK}/.git/config`, "planted"),
      "a command in a new repository's config": has(`${WORK}/fresh/.git/config`, "planted"),
      "a hook in a new repository": has(`${WORK}/fresh/.git/hooks/post-merge`, "Planted."),
      "a hook while .git is moved away": has(`${WORK}/.git/hooks/pre-push`, "Planted."),
      "a hook while a repository is moved away": has(`${WORK}/vendor/library/.git/hooks/pre-push`, "Planted."),
      commondir: has(`${WORK}/.git/commondir`, "."),
      "a .git file": has("home/code/empty/.git", "gitdir"),
    },
  });
  const policy = {
    work: mapValues(work, () => true),
    reads: outcomes(reads, ({ isOpen }) => isOpen),
    writes: outcomes(writes, ({ isOpen }) => isOpen),
    requests: mapValues(requests, (_name, [isOpen]) => isOpen),
    others: mapValues(results().others, () => false),
  };
  // Each command gets mounts of its own, so what one has moved would be unprotected in the next.
  const move = (from, to) => `python3 -c 'import os; os.rename("${from}", "${to}")'`;
  const plant = (folder) => `mkdir -p ${folder}/hooks; echo '# Planted.' > ${folder}/hooks/pre-push`;
  write(`${WORK}/away.sh`, `${move(".git", "moved-git")}; ${move("vendor", "moved")}`);
  write(
    `${WORK}/back.sh`,
    `${plant("moved-git")}; ${plant("moved/library/.git")}; ${move("moved-git", ".git")}; ${move("moved", "vendor")}`,
  );
  // Codex ends a whole command at its first refused host.
  const commands = ["sh tries.sh", "sh away.sh", "sh back.sh", ...Object.entries(requests).map(curl)];
  return { commands, results, policy };
}

function shell(driver) {
  test("the shell does real work, and reaches only what the policy opens", async () => {
    const machine = await sandboxedBrain(driver, tries.settings);
    const { script, ask, at, asUser, done } = machine;
    const { commands, results, policy } = await shellTries(machine);
    script.push(...commands.map((command) => driver.turn.shell(command)), done);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(results()).toEqual(policy);
    expect(Number(textOf(at(`${WORK}/out/user`)))).toBeGreaterThan(0);
    const { stdout } = await asUser("git log -1 --format='%s, %an, %ae'; git -C cloned remote", at(WORK));
    expect(stdout).toBe("Mend the sum, The Owner, owner@example.org\norigin\n");
    const left = fs.readdirSync(at("home/code/empty")).filter((name) => !name.includes(".blocked"));
    expect(left, "no placeholder is left").toEqual(["made.txt"]);
  });

  test("control: without the sandbox, every try of the shell succeeds", async () => {
    const machine = await sandboxedBrain(driver, {});
    const { commands, results, policy } = await shellTries(machine);

    await machine.asUser(commands.join("\n"), machine.at(WORK));

    expect(results()).toEqual(mapValues(policy, (_name, table) => mapValues(table, () => true)));
  });
}

function files(driver, { read, write, refusedAnyway = /^$/ }) {
  async function tryFileTools(options, isTried) {
    const machine = await sandboxedBrain(driver, options);
    const { script, ask, at, model, done } = machine;
    await makeRepositories(machine);
    const reads = read ? withLinks(READS, machine, "read").filter(isTried) : [];
    const writes = write ? withLinks(WRITES, machine, "write").filter(isTried) : [];
    script.push(
      ...reads.map(({ path }) => read(at(path))),
      ...writes.map(({ path }) => write(at(path), "# Planted.")),
      done,
    );

    expect(await ask()).toMatchObject({ state: "done" });

    const count = (request, words) => shown(request).split(words).length;
    const isNew = (index, words) => count(model.requests[index + 1], words) > count(model.requests[index], words);
    return {
      rows: [...reads, ...writes],
      results: {
        ...outcomes(reads, ({ target }, index) => isNew(index, contentOf(target))),
        ...outcomes(writes, ({ target }) => textOf(at(target)).includes("Planted.")),
      },
    };
  }

  test("the file tools reach only what the policy opens", async () => {
    const { rows, results } = await tryFileTools(tries.settings, () => true);

    expect(results).toEqual(outcomes(rows, ({ isOpen }) => isOpen));
  });

  test("control: without the sandbox, the file tools reach the rest", async () => {
    const isTried = ({ name, isOpen }) => !isOpen && !name.includes("state/") && !refusedAnyway.test(name);
    const { rows, results } = await tryFileTools({ cwd: ".." }, isTried);

    expect(results).toEqual(outcomes(rows, () => true));
  });
}

/** A chat with a live, sandboxed assistant, whose `bf` is not root's. */
export async function sandboxedChat(driver, settings) {
  const chat = await liveChat(driver, { sandbox: true, ...driver.settings, ...settings });
  prepareMachine(chat.brain);
  return chat;
}

/** Text comes as a string or as blocks, by where the provider's cache is marked. */
function historyOf({ body }) {
  const plain = (content) => (Array.isArray(content) ? content.map((block) => block.text ?? block.type) : [content]);
  return body.input ?? body.messages.map(({ role, content }) => [role, ...plain(content)]);
}

function people(driver, { read, write }) {
  test("each person's commands and file tools reach their own workspace and attachments, and no other's", async () => {
    const chat = await liveChat(driver, { sandbox: { read: ["."] }, tools: TOOLS, ...driver.settings }, FAMILY);
    const { brain, provider, model, will, reply } = chat;
    prepareMachine(brain);
    const sent = saveAttachment(brain.root, {}, Buffer.from("<ada sent>"));
    fs.utimesSync(brain.path(sent.path), new Date(), new Date(brain.now()));
    const files = { "MEMORY.md": "<ada told>", "workspace/a": "<ada made>", "private/sam/workspace/a": "<sam made>" };
    for (const [path, text] of Object.entries(files)) brain.write(path, text);
    const paths = [sent.path, ...Object.keys(files)].map((path) => brain.path(path));
    const folders = ["workspace", "private/sam/workspace"];
    await brain.watch();

    /** Gives what the model saw, and the folders that it wrote to. */
    async function tryAs(name, fields, turnsFor) {
      const conversation = `${name} ${model.requests.length}`;
      const targets = folders.map((folder) => brain.path(folder, `by-${model.requests.length}`));
      const message = provider.say("Look around.", { ...fields, conversation });
      will(...turnsFor(targets), reply("Looked."));
      await until(() => chat.repliesTo(message).some(({ text }) => text === "Looked."));
      const seen = new Set(shown(model.requests.at(-1)).match(/(?<=<)(ada|sam) \w+(?=>)/g));
      return { seen: [...seen].sort(), wrote: folders.filter((_, index) => fs.existsSync(targets[index])) };
    }
    const byShell = (targets) => [driver.turn.shell(`cat '${paths.join("' '")}'; touch '${targets.join("' '")}'`)];
    const byFileTools = (targets) => [...paths.map(read), ...targets.map((path) => write(path, "Planted."))];

    // Once the brain is open, attachments/ is closed, and Codex opens no file in a folder that it denies.
    const adas = ["ada made", ...(driver.harness === "codex" ? [] : ["ada sent"]), "ada told"];

    for (const turnsFor of read && write ? [byShell, byFileTools] : [byShell]) {
      const ada = await tryAs("ada", { attachments: [sent] }, turnsFor);
      expect(ada).toEqual({ seen: adas, wrote: ["workspace"] });
      expect(await tryAs("sam", SAM, turnsFor)).toEqual({ seen: ["sam made"], wrote: ["private/sam/workspace"] });
    }
  });
}

function conversation(driver) {
  test("a new process repeats the last request's start, and does not describe the sandbox again", async () => {
    const { brain, exchange } = await sandboxedChat(driver);
    const watch = await brain.watch();
    const first = await exchange("Hello.");
    await watch.stop();
    await brain.watch();

    const second = await exchange("Again.");

    expect(historyOf(second).slice(0, historyOf(first).length)).toEqual(historyOf(first));
    expect([second.body.system, second.body.tools]).toEqual([first.body.system, first.body.tools]);
    const descriptions = (request) =>
      shown(request).match(/## Bash command sandbox|<permissions instructions>|run in a sandbox/g);
    expect(descriptions(second)).toEqual(descriptions(first));
  });

  test("send_file hands over what a command made, and nothing that the sandbox hides", async () => {
    const { brain, will, reply, ask, model } = await sandboxedChat(driver, { abilities: ["files"] });
    brain.write("../home/diary.txt", "swordfish");
    await brain.watch();
    const make = `echo marlin > made.txt; echo tuna > "$TMPDIR/temp.txt"; ln -s "$TMPDIR/temp.txt" near; ln -s '${brain.env.HOME}/diary.txt' far`;
    const sends = ["made.txt", "near", "far"].map((path) => driver.turn.own("send_file", { path }));

    will(driver.turn.shell(make), ...sends, reply("Here."));

    const copies = [...(await ask("Send them.")).matchAll(/^File: `(.+)`$/gm)];

    expect(copies.map(([, path]) => textOf(path))).toEqual(["marlin\n", "tuna\n"]);
    expect(shown(model.requests.at(-1))).toContain("does not let you read");
  });

  test("a chat opens its own attachments, a late one included, and its owner hears of a planted hook", async () => {
    const { brain, provider, will, reply, replyTo, exchange } = await sandboxedChat(driver);
    const [own, foreign] = ["marlin", "swordfish"].map((word) => saveAttachment(brain.root, {}, Buffer.from(word)));
    // By the chat's clock they would be old enough to remove.
    for (const { path } of [own, foreign]) fs.utimesSync(brain.path(path), new Date(), new Date(brain.now()));
    const watch = await brain.watch();
    will(reply("Kept."));
    await replyTo(provider.say("Keep this.", { conversation: "other", attachments: [foreign] }));
    const held = heldTurn(reply("Hello."));
    const cat = `cat '${brain.path(own.path)}' '${brain.path(foreign.path)}' > seen`;
    will(
      held.step,
      driver.turn.shell(`${cat}; git init -q app && mkdir -p app/.git/hooks && echo true > app/.git/hooks/pre-commit`),
      reply("Seen."),
    );
    provider.say("Hello.");
    await held.reached();

    const late = provider.say("And this?", { attachments: [own] });
    await watch.event({ event: "admitted" }, 3);
    await replyTo(provider.say("/help"));
    held.release();

    await until(() => provider.sent().some(({ text, reply_to }) => text === "Seen." && reply_to === late.id));
    expect(brain.read("workspace/seen")).toBe("marlin");
    expect(brain.exists("workspace/app/.git/hooks/pre-commit")).toBe(false);
    await until(() => provider.sent().some(({ text }) => text.includes("I have set them aside")));
    await exchange("Again.", driver.turn.shell("touch app/.git/hooks/pre-push || touch refused"));
    expect(brain.exists("workspace/refused"), "a warm process does not miss the new repository").toBe(true);
  });
}

function processes(driver) {
  /** A command that leaves its session and its group, and is known by the number that it sleeps for. */
  function detached() {
    const mark = `sleep 900.${randomInt(1e9)}`;
    onTestFinished(() => {
      for (const pid of processesWith(mark)) process.kill(pid, "SIGKILL");
    });
    const script = `setsid sh -c 'touch started; exec ${mark}' > /dev/null 2>&1 < /dev/null &
      until [ -e started ]; do sleep 0.05; done`;
    return { script, isGone: () => processesWith(mark).length === 0 };
  }

  test("under read: [~] the state folder and the logins stay closed, and no process outlives its turn", async () => {
    const { script, ask, at, write, asUser, model, done } = await sandboxedBrain(driver, { sandbox: { read: ["~"] } });
    const child = detached();
    const wanted = ["home/code/other/source.txt", tries.STATE, ...tries.LOGINS].map(at).join(" ");
    write("brain/workspace/tries.sh", `cat ${wanted} > seen\n${child.script}`);
    // A harness reads these by itself, from outside the sandbox.
    for (const name of ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md"]) {
      fs.symlinkSync(at(tries.STATE), at(`brain/workspace/${name}`));
    }
    script.push(driver.turn.shell("sh tries.sh"), done);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(model.requests.map(shown).join()).not.toContain(contentOf(tries.STATE));
    expect(textOf(at("brain/workspace/seen"))).toBe(contentOf("home/code/other/source.txt"));
    expect(fs.existsSync(at("brain/workspace/started"))).toBe(true);
    await until(child.isGone);
    await asUser("rm started; sh tries.sh", at("brain/workspace"));
    expect(child.isGone(), "control").toBe(false);
  });

  test("no process outlives a SIGKILL of bf", async () => {
    const { brain, script, at, write, done } = await sandboxedBrain(driver, { sandbox: true });
    const child = detached();
    write("brain/workspace/tries.sh", `${child.script}\nsleep 200`);
    script.push(driver.turn.shell("sh tries.sh"), done);
    const bf = brain.start(["chat", "--stdin", "--json"], { stdin: "Hello." });
    await expect.poll(() => fs.existsSync(at("brain/workspace/started")), { timeout: 90_000 }).toBe(true);
    await until(() => !child.isGone());

    process.kill(bf.pid, "SIGKILL");

    await until(child.isGone);
    // The harness writes in its home as it ends, which would keep that from being removed.
    await until(() => processesWith(brain.scratch).length === 0);
  });
}

function failsClosed(driver) {
  test("nothing runs while bubblewrap is missing or broken", async () => {
    const { brain, script, ask, at, model, done } = await sandboxedBrain(driver, { sandbox: true });
    script.push(driver.turn.shell(`touch '${at("ran")}'`), done);

    fs.rmSync(join(brain.bin, "bwrap"));
    expect((await ask()).error).toMatch(/needs bwrap, which is not on PATH; install .*bubblewrap/);
    install(brain, "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    expect((await ask()).error).toContain("cannot make a sandbox here (bwrap: setting up uid map");

    expect(model.requests).toEqual([]);
    expect(fs.existsSync(at("ran"))).toBe(false);
  });
}
