import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { install } from "../support/one-assistant.js";
import { codexDriver as codex, codexSettings, scripted, server, shell } from "./support/codex.js";
import { drivenBrain, said, shown } from "./support/driver-contract.js";
import { allEnded, heldCommand, liveChat, sessionFiles } from "./support/live-brain.js";
import { liveContract } from "./support/live-contract.js";
import { turn } from "./support/responses.js";
import { openTerminal } from "./support/terminal.js";

liveContract(codex);

const live = { ...codex, live: true };
const done = turn.structured(said("Done."));

/** Puts a script in front of Codex, which it starts as "$real". */
function wrapCodex(brain, script) {
  const real = join(brain.bin, "codex-wrapped");
  fs.renameSync(join(brain.bin, "codex"), real);
  install(brain, "codex", `real='${real}'\n${script}`);
}

describe("codex app-server", () => {
  test("it is given no message unless it trusts our hook, without which a command outside tools would run", async () => {
    const distrust = `for arg; do shift; case $arg in hooks.state=*) arg='hooks.state={}';; esac; set -- "$@" "$arg"; done`;
    const lie = `/bin/sed -u 's/"trustStatus":"untrusted"/"trustStatus":"trusted"/'`;
    async function tryUnder(wrapper) {
      const script = [shell("git init made"), done];
      const { brain, model, ask } = await drivenBrain(live, { script, options: { tools: ["Bash(true)"] } });
      wrapCodex(brain, wrapper);
      const { error } = await ask();
      return { error, requests: model.requests.length, hasRun: brain.exists("made") };
    }

    expect(await tryUnder('exec "$real" "$@"')).toMatchObject({ requests: 2, hasRun: false });
    expect(await tryUnder(`${distrust}\n"$real" "$@" | ${lie}`)).toMatchObject({ requests: 2, hasRun: true });
    const error = expect.stringContaining("did not take the hooks");
    expect(await tryUnder(`${distrust}\nexec "$real" "$@"`)).toEqual({ error, requests: 0, hasRun: false });
  });

  test("what it asks us to approve is declined, and the turn goes on", async () => {
    const escalation = { sandbox_permissions: "require_escalated", justification: "Please." };
    const script = [shell("git init lifted", escalation), scripted("mcp__owners__read", { ref: "cat.md" }), done];
    const args = ["-c", 'approval_policy="on-request"', "-c", 'sandbox_mode="read-only"'];
    const options = { tools: ["Bash", "mcp__owners__read"], args };
    const { brain, model, ask } = await drivenBrain(live, { script, options, files: { "cat.md": "Miso" } });
    const asking = `${server("owners", "-c", "exec bf mcp")}default_tools_approval_mode = "prompt"\n`;
    brain.write(codexSettings, brain.read(codexSettings) + asking);
    wrapCodex(brain, `"$real" "$@" | /usr/bin/tee -a '${brain.path("../frames")}'`);

    expect(await ask()).toMatchObject({ state: "done", text: "Done." });

    expect(brain.read("../frames")).toMatch(/commandExecution\/requestApproval.*mcpServer\/elicitation\/request/s);
    expect(brain.exists("lifted")).toBe(false);
    expect(shown(model.requests.at(-1))).not.toContain("Miso");
  });

  test("an option that only codex exec takes is refused with a remedy", async () => {
    const { ask } = await drivenBrain(live, { script: [done], options: { args: ["--sandbox", "read-only"] } });

    expect(await ask()).toMatchObject({ state: "failed", error: expect.stringMatching(/--sandbox.*-c KEY=VALUE/) });
  });

  test("a command that is left running ends with its turn, while the process stays", async () => {
    const { brain, exchange, starts } = await liveChat(codex);
    const endless = heldCommand(brain);
    await brain.watch();
    let pid;
    const answerOnceStarted = async () => {
      pid = await endless.started();
      return shell("true");
    };

    await exchange("Start it.", shell(endless.command, { yield_time_ms: 250 }), answerOnceStarted);
    const started = starts();

    await allEnded([{ pid }]);
    await exchange("Still there?");
    expect(starts()).toEqual(started);
  });

  test("a script that one turn leaves running can call no tool in the next", async () => {
    const { brain, exchange } = await liveChat(codex);
    await brain.watch();
    const loop = `yield_control();
      for (let seen = ""; !/Go on|earlier turn/.test(seen); ) {
        seen = await tools.exec_command({ cmd: "cat go" }).then(({ output }) => output, String);
      }
      await tools.exec_command({ cmd: "git init late" });`;
    await exchange("Start it.", turn.freeform("exec", loop));

    const last = await exchange("Something else.", shell("echo Go on. > go"), turn.tool("wait", { cell_id: "1" }));

    expect(["go", "late"].filter((file) => brain.exists(file))).toEqual(["go"]);
    expect(shown(last)).toContain("An earlier turn left this script running");
  });

  test("the terminal shows its command and its answer as they come", async () => {
    const script = [];
    const { brain } = await drivenBrain(live, { script, options: { tools: ["Bash"] } });
    const work = heldCommand(brain);
    const unfinished = { ...turn.structured(said("Half of it is here")), stallsAfter: 4 };
    script.push(turn.together(turn.commentary("Let me look into that."), shell(work.command)), unfinished);
    const { press, shows } = openTerminal(brain, ["chat"]);
    await shows(/^>$/m);

    press("Look.", "Enter");

    await shows(/Running sh held\.sh\n/);
    work.release();
    await shows(/^Half of it is he$/m);
  });

  test("a resumed thread has its hook, sandbox and tools, and today's model and AGENTS.md", async () => {
    const chat = await liveChat(codex, { cwd: "../repository", tools: ["Bash(git init kept*)"], model: "gpt-6-luna" });
    const { brain, edit, exchange } = chat;
    brain.write("../repository/AGENTS.md", "Indent with tabs.");
    brain.write("door.md", "4711");
    const watch = await brain.watch();
    const first = await exchange("Hello.", shell("git init kept-one"));
    await watch.event({ event: "delivery", state: "delivered" });
    await watch.stop();

    brain.write("../repository/AGENTS.md", "Indent with spaces.");
    edit(({ assistants }) => delete assistants.helper.model);
    await brain.watch();
    const calls = [shell("git init kept-two"), shell("git init other"), codex.turn.own("read", { ref: "door.md" })];
    const last = await exchange("Again.", ...calls);

    expect(shown(last)).toMatch(/with tabs.*git init kept-one.*with spaces.*4711/);
    expect(["kept-two", "other"].filter((name) => brain.exists(`../repository/${name}`))).toEqual(["kept-two"]);
    expect(first.body.model).toBe("gpt-6-luna");
    expect(last.body.model).not.toBe("gpt-6-luna");
    const instructions = first.body.input.filter((item) => JSON.stringify(item).includes("Answer the owner."));
    expect(instructions).toMatchObject([{ role: "developer" }]);
  });

  test("a thread that another process is writing is left alone, and the history takes its place", async () => {
    const { brain, exchange } = await liveChat(codex);
    const watch = await brain.watch();
    await exchange("My cat is Miso.", shell("echo swordfish"));
    await watch.event({ event: "delivery", state: "delivered" });
    await watch.stop();
    const [, threadId] = /([\da-f-]{36})\.jsonl$/.exec(sessionFiles(brain, "swordfish")[0]);
    await holdThread(brain, threadId);
    await brain.watch();

    const rebuilt = shown(await exchange("Who is my cat?"));

    expect(rebuilt).toContain("My cat is Miso.");
    expect(rebuilt).not.toContain("swordfish");
  });

  test("after a compaction it is told the rules again", async () => {
    const { brain, provider, will, reply, exchange } = await liveChat(codex, { learn: true });
    const rule = ["--topic", "brevity", "--signal", "positive", "--principle", "Keep to ten words"];
    await brain.json(["brain", "init"]);
    await brain.json(["brain", "feedback", "--json", "--force-confirmed", ...rule]);
    const watch = await brain.watch();
    const newest = ({ body }) => JSON.stringify(body.input.at(-1));
    will({ ...reply("Full."), tokens: 900_000 });
    provider.say("Fill it up.");
    await watch.event({ event: "job", state: "done" });

    expect(newest(await exchange("Compact it.", turn.text("A summary.")))).not.toContain("Keep to ten words");
    expect(newest(await exchange("And now?"))).toContain("Keep to ten words");
  });
});

/** Resumes a thread in a Codex of the owner's, until the test ends. */
async function holdThread(brain, threadId) {
  const child = spawn(join(brain.bin, "codex"), ["app-server"], { env: brain.env, cwd: brain.env.HOME });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.stdin.end();
    await closed;
  });
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "owner", version: "1" } } },
    { id: 2, method: "thread/resume", params: { threadId } },
  ];
  for (const request of requests) child.stdin.write(`${JSON.stringify(request)}\n`);
  for await (const line of createInterface({ input: child.stdout })) {
    if (JSON.parse(line).id === 2) return expect(JSON.parse(line)).toHaveProperty("result");
  }
}
