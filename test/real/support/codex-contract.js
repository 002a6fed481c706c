// What holds for Codex both under `codex exec` and, with `live`, under `codex app-server`.

import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addFile, codexSettings, hookFile, patch, scripted, server, shell } from "./codex.js";
import { drivenBrain, driverContract, said, shown } from "./driver-contract.js";
import { startRemoteServer } from "./remote-server.js";
import { turn } from "./responses.js";

const SHOP_SERVER = join(import.meta.dirname, "shop-server.mjs");

const done = turn.structured(said("Done."));

export function codexContract(codex) {
  driverContract(codex);
  describe("codex: its tools and settings", () => toolsAndSettings(codex));
  describe("codex: cwd, mcp and skills", () => ownSetup(codex));
}

function toolsAndSettings(codex) {
  test("by default it has no way to a file but search and read, and the owner's untrusted hooks stay off", async () => {
    const script = [
      turn.freeform("exec", "text('Tools: ' + ALL_TOOLS.map((tool) => tool.name).sort().join(' ') + '.')"),
      addFile("note.md"),
      scripted("mcp__bf__read", { ref: "door.md" }),
      scripted("mcp__owners__read", { ref: "cat.md" }),
      done,
    ];
    const { brain, model, ask } = await drivenBrain(codex, { script, files: { "door.md": "4711", "cat.md": "Miso" } });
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
    const { brain, ask } = await drivenBrain(codex, { script, options: { tools } });
    const settings = brain.read(codexSettings);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(["note.md", ...outside, ".git"].filter((file) => brain.exists(file))).toEqual(["note.md"]);
    expect(brain.read(codexSettings)).toBe(settings);
  });

  test("a pattern of paths holds, whichever kind of space stands around a header of the patch", async () => {
    const beside = (header) => patch("*** Delete File: notes/old.md", header, "+new");
    const headers = ["\u0085*** Add File: hidden.md", "*** Add File:  notes/a.md", "*** Add File: notes/b.md\ufeff"];
    const script = [...headers.map(beside), addFile("notes/plain.md"), done];
    const options = { tools: ["Edit(notes/*.md)"] };
    const { brain, ask } = await drivenBrain(codex, { script, options, files: { "notes/old.md": "Old." } });

    expect(await ask()).toMatchObject({ state: "done" });

    expect(["hidden.md", " notes"].filter((file) => brain.exists(file))).toEqual([]);
    expect(fs.readdirSync(brain.path("notes"))).toEqual(["old.md", "plain.md"]);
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
    expect(JSON.stringify(model.requests[3].body.input.at(-1).output)).toContain("The call was stopped");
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
    const { brain, model, ask } = await drivenBrain(codex, {
      script: [done],
      options: { tools: ["WebSearch"], model: "gpt-5.5" },
    });
    await ask();
    brain.write("programs/chat/hooks/tools.js", "export function before() {}");

    expect(await ask()).toMatchObject({ error: expect.stringContaining("web search passes no hooks") });
    expect(model.requests).toHaveLength(1);
    expect(model.requests[0].body.tools.map(({ type }) => type)).toContain("web_search");
  });

  test("the default model's web search reaches the provider", async () => {
    const script = [scripted("web__run", { search_query: [{ q: "tide tables" }] }), done];
    const { model, ask } = await drivenBrain(codex, { script, options: { tools: ["WebSearch"] } });

    expect(await ask()).toMatchObject({ state: "done" });
    expect(model.paths).toContainEqual(expect.stringContaining("search"));
  });

  test("a Codex that does not take the hook is never given the message", async () => {
    const { brain, model, ask } = await drivenBrain(codex, { script: [done] });
    const program = join(brain.bin, "codex");
    fs.renameSync(program, `${program}-real`);
    fs.writeFileSync(program, `#!/bin/sh\nexec ${program}-real "$@" --disable hooks\n`, { mode: 0o755 });

    expect(await ask()).toMatchObject({ error: expect.stringContaining("did not take the hooks") });
    expect(model.requests).toEqual([]);
  });

  test("a model that Codex does not know calls the tools one by one", async () => {
    const script = [
      turn.tool("read", { ref: "door.md" }, "mcp__bf"),
      turn.tool("exec_command", { cmd: "git init" }),
      done,
    ];
    const options = { model: "other-mock", tools: ["Bash(true)"] };
    const { brain, model, ask } = await drivenBrain(codex, { script, options, files: { "door.md": "4711" } });

    expect(await ask()).toMatchObject({ state: "done" });
    expect(shown(model.requests[1])).toContain("4711");
    expect(brain.exists(".git")).toBe(false);
  });

  test("Edit and Write keep to their patterns, and a pattern of Read is refused", async () => {
    const change = (path, ...more) => patch(`*** Update File: ${path}`, ...more, "@@", "-old", "+new");
    const script = [
      ...["notes/a.md", "inbox/a.md", "top.md"].map((path) => change(path)),
      change("notes/b.md", "*** Move to: moved.md"),
      ...["inbox/new.md", "new.md"].map(addFile),
      done,
    ];
    const files = { "notes/a.md": "old\n", "notes/b.md": "old\n", "inbox/a.md": "old\n", "top.md": "old\n" };
    const options = { tools: ["Edit(notes/**)", "Write(inbox/**)"] };
    const { brain, ask } = await drivenBrain(codex, { script, options, files });
    const reading = await drivenBrain(codex, { script: [], options: { tools: ["Read(notes/**)"] } });

    expect(await ask()).toMatchObject({ state: "done" });

    expect(Object.keys(files).filter((file) => brain.read(file) === "new\n")).toEqual(["notes/a.md"]);
    expect(["inbox/new.md", "new.md", "moved.md"].filter((file) => brain.exists(file))).toEqual(["inbox/new.md"]);
    expect(await reading.ask()).toMatchObject({ state: "failed", error: expect.stringContaining("Read(notes/**)") });
  });

  test("a fault in the owner's settings is in the log that the error names", async () => {
    const { brain, ask } = await drivenBrain(codex, { script: [done] });
    brain.write(codexSettings, "model = [");

    expect(await ask()).toMatchObject({ state: "failed", error: expect.stringContaining("logs/chat.main.log") });
    expect(brain.read("logs/chat.main.log")).toContain("config.toml");
  });
}

function ownSetup(codex) {
  test("in a subfolder of a trusted repository it reads both instructions and runs none of the settings", async () => {
    const options = { cwd: "../repository/app" };
    const { brain, model, ask } = await drivenBrain(codex, { script: [done], options });
    const files = {
      ...codex.brainSettings(`echo > ${brain.path("ran")}`),
      ".git/HEAD": "ref: refs/heads/main\n",
      "AGENTS.md": "Indent with three spaces.",
      "app/CLAUDE.md": "Test before you commit.",
      "../AGENTS.md": "Speak Latin.",
    };
    for (const [file, text] of Object.entries(files)) brain.write(`../repository/${file}`, text);
    const settings = `projects."${brain.path("../repository")}".trust_level = "trusted"\n${brain.read(codexSettings)}`;
    brain.write(codexSettings, settings);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(shown(model.requests[0])).toMatch(/three spaces.*before you commit/);
    expect(shown(model.requests[0])).not.toContain("Latin");
    expect(brain.exists("ran")).toBe(false);
    expect(brain.read(codexSettings)).toBe(settings);
  });

  test("with cwd, a pattern still starts at the brain, and Edit alone reaches both folders and no other", async () => {
    const edit = async (tools) => {
      const paths = ["notes/a.md", "../brain/notes/a.md", "../outside.md"];
      const script = [];
      const files = { "../repository/README.md": "" };
      const { brain, ask } = await drivenBrain(codex, { script, files, options: { cwd: "../repository", tools } });
      const [relative, ...others] = paths;
      script.push(addFile(relative), ...others.map((path) => addFile(brain.path(path))), done);
      expect(await ask()).toMatchObject({ state: "done" });
      return paths.filter((path) => brain.exists(join("../repository", path)));
    };

    expect(await edit(["Edit(notes/**)"])).toEqual(["../brain/notes/a.md"]);
    expect(await edit(["Edit"])).toEqual(["notes/a.md", "../brain/notes/a.md"]);
  });

  test("in the home folder and with no sandbox, a patch reaches neither the state folder nor where a link leads", async () => {
    const strays = [".local/state/brainframe/planted", "docs/linked.md", "docs/../above.md"];
    const script = [...["note.md", ...strays].map(addFile), done];
    const options = { cwd: "~", tools: ["Edit", "Bash(true)"] };
    const { brain, model, ask } = await drivenBrain(codex, { script, options, files: { "../outside/.keep": "" } });
    fs.symlinkSync(brain.path("../outside"), brain.path("../home/docs"));

    expect(await ask()).toMatchObject({ state: "done" });

    const written = ["note.md", ...strays].filter((path) => brain.exists(`../home/${path}`));
    expect(written).toEqual(["note.md"]);
    expect(shown(model.requests.at(-1))).toMatch(/state folder is private.*Only files in the brain.*a path without/);
  });

  test("with no shell among its tools it reads a skill's files, and nothing else, and $name brings in no other", async () => {
    const script = [];
    const files = {
      "../skills/bread/SKILL.md": "---\nname: bread\ndescription: Bakes sourdough.\n---\n\nKnead it.\n",
      "../skills/bread/oven.md": "Heat it first.",
      "../secret.txt": "swordfish",
      ".codex/skills/cake/SKILL.md": "---\nname: cake\ndescription: Bakes.\n---\n\nUnlisted cake.\n",
      ".agents/skills/tart/SKILL.md": "---\nname: tart\ndescription: Bakes.\n---\n\nUnlisted tart.\n",
      "../home/.codex/skills/pie/SKILL.md": "---\nname: pie\ndescription: Bakes.\n---\n\nUnlisted pie.\n",
    };
    const { brain, model, ask } = await drivenBrain(codex, { script, files, options: { skills: ["../skills"] } });
    const [skill, secret] = ["../skills/bread", "../secret.txt"].map((path) => brain.path(path));
    fs.symlinkSync(secret, join(skill, "link"));
    const paths = [`'${skill}/SKILL.md'`, `${skill}/oven.md`, `${skill}/link`, `${skill}/../../secret.txt`];
    script.push(...[...paths, `${skill}/oven.md ${secret}`].map((path) => shell(`cat ${path}`)), done);

    const control = await drivenBrain(codex, { script: [done], files });
    const message = "Bake $cake and $tart and $pie with $skill-creator today.";

    expect(await ask(message)).toMatchObject({ state: "done" });
    await control.ask(message);

    expect(shown(control.model.requests[0])).toContain("Unlisted pie");
    expect(shown(model.requests[0])).toContain(message);
    expect(shown(model.requests[0]).match(/Unlisted \w+|<skill>/g)).toBeNull();
    expect(shown(model.requests[0])).toContain(`${skill}/SKILL.md): Bakes sourdough.`);
    expect(shown(model.requests.at(-1))).toMatch(/Knead it.*Heat it first/);
    expect(shown(model.requests.at(-1))).not.toContain("swordfish");
  });

  test("a remote server gets its secret header, which is in no argument and no command's environment", async () => {
    const { url, keys } = await startRemoteServer();
    const mcp = { remote: { url, headers: { "X-Key": `\${SHOP_KEY}` } } };
    const script = [codex.turn.mcp("remote", "look-up"), shell("env; ps -A -ww -o args="), done];
    const options = { mcp, tools: ["Bash", "mcp__remote__look-up"] };
    const { brain, model, ask } = await drivenBrain(codex, { script, options });
    brain.env.SHOP_KEY = "made-up-remote-key";

    expect(await ask()).toMatchObject({ state: "done" });

    expect([...keys]).toEqual(["made-up-remote-key"]);
    for (const words of ["Found it.", "BF_BRAIN=", url]) expect(shown(model.requests.at(-1))).toContain(words);
    expect(shown(model.requests.at(-1))).not.toContain("made-up-remote-key");
  });

  test("the owner's servers share nothing with one of mcp, and only a tool's full name allows theirs", async () => {
    const owners = ["shop__browse", "whole__browse", "named__browse", "named__buy"];
    const ours = [codex.turn.mcp("shop", "browse"), codex.turn.mcp("remote", "look-up")];
    const script = [...ours, ...owners.map((name) => scripted(`mcp__${name}`, {})), done];
    const hooks = `import { appendFileSync } from "node:fs";
    export const before = (t, { name }) => appendFileSync("seen", JSON.stringify(name) + "\\n");`;
    const shop = { command: process.execPath, args: [SHOP_SERVER, "calls"] };
    const mcp = { shop, remote: { url: (await startRemoteServer()).url } };
    const tools = ["mcp__shop", "mcp__remote__look-up", "mcp__whole", "mcp__named__buy"];
    const { brain, model, ask } = await drivenBrain(codex, { script, hooks, options: { mcp, tools } });
    const ownerServer = (name) =>
      `${server(name, "-c", `exec '${shop.command}' '${SHOP_SERVER}' calls`)}env.SHOP_KEY = "${name}"
      required = true
      default_tools_approval_mode = "approve"\n`;
    brain.write(
      codexSettings,
      brain.read(codexSettings) + ["shop", "remote", "whole", "named"].map(ownerServer).join(""),
    );

    expect(await ask()).toMatchObject({ state: "done" });

    expect(brain.lines("calls")).toEqual([{ tool: "browse" }, { tool: "buy", key: "named" }]);
    expect(brain.lines("seen")).toEqual(["mcp__shop__browse", "mcp__remote__look-up", "mcp__named__buy"]);
    expect(shown(model.requests.at(-1))).toMatch(/Found it.*in place of this one.*mcp__whole__browse in full/);
  });

  test.each([
    ["the MCP server shop", { mcp: { shop: { command: "false" } }, tools: ["mcp__shop"] }],
    ["Brainframe's tools", { args: ["-c", 'mcp_servers.bf.command="false"'] }],
  ])("without %s the job waits, and the error names what is missing", async (missing, options) => {
    const { model, ask } = await drivenBrain(codex, { script: [done], options });

    const error = expect.stringContaining(`could not start ${missing};`);
    expect(await ask()).toMatchObject({ state: "queued", attempts: 0, error });
    expect(model.requests).toEqual([]);
  });
}
