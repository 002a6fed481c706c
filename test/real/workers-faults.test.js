// Whatever dies or is cut off in mid-turn, no turn that may have acted runs twice, and no answer is lost.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tool } from "../support/abilities.js";
import { asked, bash } from "../support/asking.js";
import { streamInput, texts } from "../support/chat.js";
import { agentSource, createChatProgram, mainSource } from "../support/chat-program.js";
import { LIVE_CLAUDE } from "../support/claude.js";
import { conversing, createControlled, OWNERS } from "../support/control.js";
import { isAlive, until } from "../support/wait.js";
import { engine, eventually, jobWith, POOL, statusOf, withWorkers } from "./support/engine.js";

/** A chat on three workers, of which `busy` is in the middle of the turn for `message`. */
async function inMidTurn(assistant, options) {
  const settings = { engine, assistant: { runs_on: POOL, ...assistant } };
  const chat = await withWorkers(createControlled(settings), ["one", "two", "three"], options);
  const { brain, provider, workers } = chat;
  for (const { harness } of workers) harness.hold("pay");
  const watch = await brain.watch();
  const message = provider.say("pay");
  const busy = await until(() => workers.find(({ harness }) => harness.runs().length > 0));
  for (const other of workers) if (other !== busy) other.harness.release("pay");
  const [{ pid }] = busy.harness.runs();
  const runs = () => workers.flatMap(({ harness }) => harness.inputs()).filter((input) => input === "pay").length;
  return { ...chat, watch, message, busy, pid, runs };
}

async function expectAnsweredOnce({ brain, busy, message, repliesTo, runs }) {
  busy.harness.release("pay");
  await jobWith(brain, { state: "done" });
  await until(() => repliesTo(message).some(({ text }) => text === "re: pay"));
  expect(runs()).toBe(1);
  expect(texts(repliesTo(message)).filter((text) => text === "re: pay")).toHaveLength(1);
}

/** The job needs a person, status says why, and the pool goes on serving. */
async function expectUncertain({ brain, provider, repliesTo, runs }, why) {
  await jobWith(brain, { state: "uncertain", error: why });
  expect(await statusOf(brain)).toMatch(why);
  const next = provider.say("next", { conversation: "another" });
  await eventually(() => texts(repliesTo(next)).includes("re: next"));
  expect(runs()).toBe(1);
}

describe.concurrent("in mid-turn", () => {
  test("a worker is killed: the job is uncertain, and the next worker there ends what was left", async () => {
    const chat = await inMidTurn();
    await chat.busy.process.stop("SIGKILL");
    await expectUncertain(chat, new RegExp(`the worker ${chat.busy.name} died`));
    expect(isAlive(chat.pid)).toBe(true);
    await chat.busy.start();
    await until(() => !isAlive(chat.pid));
  });

  test("a worker is killed: an idempotent job runs again elsewhere", async () => {
    const { brain, busy, message, replyTo, runs } = await inMidTurn({ idempotent: true });
    await busy.process.stop("SIGKILL");
    await jobWith(brain, { state: "queued", error: /died/ });
    brain.advance(600);
    expect(await replyTo(message)).toBe("re: pay");
    expect(runs()).toBe(2);
  });

  test("a worker is cut off: it ends its turn before the brain gives that up, and serves again once healed", async () => {
    const chat = await inMidTurn();
    const { brain, busy, workers, pid } = chat;
    await busy.machine.cut();
    await jobWith(brain, { state: "uncertain" });
    expect(isAlive(pid)).toBe(false);
    expect(busy.process.events({ event: "ended" })[0].error).toMatch(/ended, since the engine cannot be reached/);

    await Promise.all(workers.filter((one) => one !== busy).map((one) => one.process.stop()));
    await busy.machine.heal();
    await eventually(() => busy.process.events({ event: "solved" })[0]);
    brain.advance(60);
    await expectUncertain(chat, new RegExp(`the worker ${busy.name} died or was cut off`));
  });

  test("a worker's cable is out for a moment: nothing ends", async () => {
    const chat = await inMidTurn();
    const { busy, network } = chat;
    await busy.machine.cut();
    const redis = network.client();
    const ofBusy = `addr=${new URL(busy.home.env.BF_ENGINE_URL).hostname.replace(/1$/, "2")}:`;
    const idleTimes = async () =>
      (await redis.client("LIST")).split("\n").filter((line) => line.includes(` ${ofBusy}`));
    await until(async () => (await idleTimes()).every((line) => Number(/idle=(\d+)/.exec(line)[1]) >= 2));
    await busy.machine.heal();
    await expectAnsweredOnce(chat);
  });

  test("watch is cut off: the turn runs on, and its answer is collected once healed", async () => {
    const chat = await inMidTurn();
    const { brain, machine, busy } = chat;
    await machine.cut();
    await jobWith(brain, { state: "queued", attempts: 0 });
    expect(await statusOf(brain)).toContain("the engine cannot be reached");
    busy.harness.release("pay");
    expect(await busy.process.event({ event: "ended" })).toMatchObject({ error: null });
    busy.harness.hold("pay");
    await machine.heal();
    await expectAnsweredOnce(chat);
  });

  test("the engine is killed, and comes back with its append-only file: the turn goes on", async () => {
    const chat = await inMidTurn({}, { appendOnly: true });
    await chat.network.kill();
    await jobWith(chat.brain, {
      state: "queued",
      error: /still to come from the worker.*the engine cannot be reached/,
    });
    await chat.network.start();
    await expectAnsweredOnce(chat);
  });

  test("the engine is away until every lock has expired: an answer of that time is not lost", async () => {
    const chat = await inMidTurn({}, { appendOnly: true });
    const { network, busy } = chat;
    const redis = network.client();
    const locks = await redis.keys("*:lock");
    await network.kill();
    busy.harness.release("pay");
    expect(await busy.process.event({ event: "ended" })).toMatchObject({ error: null });
    busy.harness.hold("pay");
    // Held still, so that it cannot store the answer before its lock is gone.
    process.kill(busy.process.pid, "SIGSTOP");
    await network.start();
    expect(await redis.del(...locks)).toBe(1);
    await eventually(async () => (await redis.keys("*:active")).length === 0);
    process.kill(busy.process.pid, "SIGCONT");

    await expectAnsweredOnce(chat);
  });

  test("the agent is edited while watch is away: its answer is still collected", async () => {
    const chat = await inMidTurn();
    await chat.watch.stop();
    chat.brain.configure(chat.brain.read("bf.yaml").replace(`runs_on: ${POOL}`, "runs_on: another"));
    await chat.brain.watch();
    await expectAnsweredOnce(chat);
  });

  test("the engine's address is changed: the turn keeps its connection", async () => {
    const chat = await withWorkers(createControlled({ engine, assistant: { runs_on: POOL } }));
    const { brain, worker, ask } = chat;
    const secrets = join((await brain.json(["status"])).state_dir, "secrets.env");
    writeFileSync(secrets, `BF_ENGINE_URL=${brain.env.BF_ENGINE_URL}`);
    worker.harness.hold();
    const watch = await brain.watch([], { env: { BF_ENGINE_URL: "" } });
    chat.provider.say("pay");
    const { pid } = await worker.harness.started();

    writeFileSync(secrets, "BF_ENGINE_URL=redis://127.0.0.1:1");
    await watch.event({ event: "problem" });

    expect(await ask("/stop")).toBe("Stopped.");
    await until(() => !isAlive(pid));
  });

  test("bf run loses the engine: its job is not called cancelled, and the next update collects it", async () => {
    const { brain, network, worker } = await withWorkers(createControlled({ engine, assistant: { runs_on: POOL } }));
    worker.harness.hold();
    const running = brain.bf(["run", "helper", "--stdin"], { stdin: "pay" });
    await worker.harness.started();
    await network.client().client("KILL", "TYPE", "normal");

    expect((await running).json.assistants).toMatchObject([
      { state: "queued", error: expect.stringContaining("still to come") },
    ]);
    worker.harness.release();
    expect((await brain.json(["update"])).assistants).toMatchObject([{ state: "done", text: "re: pay" }]);
    expect(worker.harness.runs()).toHaveLength(1);
  });

  test("the engine is full: status says so", async () => {
    const { brain, network } = await withWorkers(createControlled({ engine, assistant: { runs_on: POOL } }), []);
    await network.client().config("SET", "maxmemory", "1");
    expect(await statusOf(brain)).toContain("the engine is out of memory");
  });

  test("the engine is killed, and comes back empty: the turn is ended, and the job is uncertain", async () => {
    const chat = await inMidTurn();
    await chat.network.kill();
    await chat.network.start();
    await expectUncertain(chat, /emptied or restarted/);
    expect(isAlive(chat.pid)).toBe(false);
  });

  test("the engine is emptied: the turn is ended, and the job is uncertain", async () => {
    const chat = await inMidTurn();
    await chat.network.client().flushall();
    await expectUncertain(chat, /emptied or restarted/);
    expect(isAlive(chat.pid)).toBe(false);
  });

  test("a worker is stopped: it ends its turn, and says so", async () => {
    const chat = await inMidTurn();
    expect(await chat.busy.process.stop()).toMatchObject({ code: 0, stderr: "" });
    expect(isAlive(chat.pid)).toBe(false);
    await expectUncertain(chat, /the worker was stopped/);
  });

  test("watch is killed, and the answer waits in the engine, even past its worker's end", async () => {
    const chat = await inMidTurn();
    const { brain, watch, busy } = chat;
    await watch.stop("SIGKILL");
    busy.harness.release("pay");
    await busy.process.event({ event: "ended" });
    await busy.process.stop();
    busy.harness.hold("pay");
    await brain.watch();
    await expectAnsweredOnce(chat);
  });

  test("a job that is cancelled while watch is away has its turn ended", async () => {
    const { brain, watch, pid, runs } = await inMidTurn();
    await watch.stop();
    const { id } = await jobWith(brain, { state: "queued" });
    expect(isAlive(pid)).toBe(true);
    await brain.json(["queue", id, "--cancel"]);
    await brain.watch();
    await until(() => !isAlive(pid));
    await jobWith(brain, { state: "cancelled" });
    expect(runs()).toBe(1);
  });

  test("/stop works while the engine is away, and the next turn is told that work may have been done", async () => {
    const { brain, network, workers, pid, ask } = await inMidTurn({}, { appendOnly: true });
    await network.kill();
    await jobWith(brain, { state: "queued" });

    expect(await ask("/stop")).toMatch(/^Cancelled. The worker \w+ may keep going until I can reach it.$/);

    await network.start();
    await until(() => !isAlive(pid));
    await ask("next");
    const { prompt } = workers.flatMap(({ harness }) => harness.runs()).find(({ input }) => input === "next");
    expect(prompt).toContain("It may already have done some or all of the work.");
  });

  test("watch is killed during a sub-agent's turn: that is ended and not repeated, and its caller is told", async () => {
    const main = mainSource(
      agentSource("helper", `runs_on: "${POOL}"`),
      `const settings = { harness: "claude", live: true, prompt: "Answer.", runs_on: "${POOL}" } as const;`,
      'export const main = agent("main", { ...settings, agents: [helper] });',
      "export const handle = () => main;",
    );
    const { brain, provider, worker } = await withWorkers(createChatProgram({ "main.ts": main }, { engine }));
    const { claude, harness } = worker;
    claude.onTurn(tool("helper", { message: "pay" }), { say: "Done." });
    harness.hold();
    const watch = await brain.watch();
    provider.say("Delegate.");
    const { pid } = await harness.started();

    await watch.stop("SIGKILL");
    await brain.watch();

    await until(() => texts(provider.sent()).includes("Done.") && !isAlive(pid));
    expect(texts(claude.events("served"))).toEqual([expect.stringContaining("may or may not have been made")]);
    expect(harness.runs()).toHaveLength(1);
  });

  test.each(["SIGKILL", "SIGTERM"])("after watch gets %s, tools, hooks and approvals go on working", async (signal) => {
    const rules = { tools: ["Bash(ls)", "Bash(rm *)"], ask: ["Bash"], abilities: ["memory"] };
    const settings = { harness: "claude", live: true, prompt: "Answer.", runs_on: POOL, ...rules };
    const files = {
      "main.ts": mainSource(
        `export const main = agent("main", ${JSON.stringify(settings)});`,
        "export const handle = () => main;",
      ),
      "hooks/tools.js":
        'export const before = (t, { args }) => args.command === "rm all" ? t.deny("Never.") : undefined;',
    };
    const config = { engine, owners: OWNERS, chat: { inputs: [streamInput()], control: true } };
    const { brain, provider, worker } = await withWorkers(createChatProgram(files, config));
    const { claude, question, ran, denials } = asked({ brain, provider, claude: worker.claude });
    brain.write("notes/keys.md", "The spare key is under the heron.\n");
    const remember = (fact) => tool("remember", { fact, quote: fact });
    const later = [tool("search", { query: "spare key" }), remember("I like rye"), bash("rm all"), bash("pay")];
    claude.onTurn(remember("I like figs"), bash("ls"), { wait: "away" }, ...later, { say: "Paid." });
    const watch = await brain.watch();
    const message = provider.say("I like figs. I like rye. Pay.");
    await until(() => ran().length === 1);

    await watch.stop(signal);
    claude.open("away");
    await brain.watch();
    provider.say(`/allow ${(await question()).id}`);

    await until(() =>
      conversing(provider)
        .repliesTo(message)
        .some(({ text }) => text.startsWith("Paid.")),
    );
    expect(claude.events("served")[1].text).toContain("under the heron");
    expect(denials()).toEqual([expect.stringContaining("Never.")]);
    expect(ran()).toEqual(["ls", "pay"]);
    expect(claude.events("message")).toHaveLength(1);
    await until(() => brain.exists("MEMORY.md") && /figs.*rye/s.test(brain.read("MEMORY.md")));
  });

  test.each([
    ["has reached its worker", 0],
    ["never reached its worker", 1],
  ])("a follow-up that %s when watch was killed is answered once", async (_, turnsOfItsOwn) => {
    const settings = { engine, assistant: { ...LIVE_CLAUDE, runs_on: POOL } };
    const { brain, provider, machine, network, worker } = await withWorkers(createControlled(settings));
    const { claude } = worker;
    claude.onTurn({ wait: "end" }, { say: "First." });
    const watch = await brain.watch();
    provider.say("Book a table.");
    await claude.received(1);

    if (turnsOfItsOwn) await machine.cut();
    provider.say("For six.");
    await watch.event({ event: "started" }, 2);
    if (!turnsOfItsOwn) await claude.received(2);
    await watch.stop("SIGKILL");
    // What the dead watch had written would otherwise still arrive.
    const address = new URL(brain.env.BF_ENGINE_URL).hostname;
    await network.client().client("KILL", "LADDR", `${address}:6379`);
    await machine.heal();
    await brain.watch();
    claude.open("end");

    for (const number of [1, 2]) await jobWith(brain, { state: "done" }, number);
    const answers = ["First.", "ok"].slice(0, 1 + turnsOfItsOwn);
    expect(texts(await provider.received(answers.length))).toEqual(answers);
    expect(claude.events("message")).toHaveLength(2);
    expect((await claude.received(2)).text).toContain("For six.");
  });
});
