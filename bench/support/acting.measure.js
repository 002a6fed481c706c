// Takes the samples of acting.bench.mjs, and writes them to the file that BENCH_SAMPLES names.
import { writeFileSync } from "node:fs";
import { test } from "vitest";
import { descendantsOf } from "../../test/real/support/live-brain.js";
import { inTopic } from "../../test/support/telegram.js";
import { until } from "../../test/support/wait.js";
import { openActingChat } from "./acting-chat.js";
import { sampleInTurn } from "./timing.mjs";

const CLIS = ["claude", "codex", "pi"];
const ROUNDS = { count: 9, warmUp: 1 };
const ASKING = { live: true, tools: [], ask: ["Bash"] };

test("the sandbox, and asking the owner", async () => {
  const starts = { command: { cold: await timeStarts("command", {}) } };
  const answers = {};
  for (const harness of CLIS) {
    // With `questions` both sides speak the live protocol, in a new process for each turn.
    const cold = await timeStarts(harness, { abilities: ["questions"] });
    starts[harness] = { cold, warm: await timeStarts(harness, { live: true }) };
    answers[harness] = await timeAnswers(harness);
  }
  writeFileSync(process.env.BENCH_SAMPLES, JSON.stringify({ starts, answers, parked: await countHeld() }));
});

async function timeStarts(harness, settings) {
  const sandboxed = await openActingChat(harness, { ...settings, sandbox: { network: ["example.org"] } });
  const plain = await openActingChat(harness, settings);
  const samples = await sampleInTurn({ figure: () => timeTurn(sandboxed), baseline: () => timeTurn(plain), ...ROUNDS });
  await Promise.all([sandboxed.watch.stop(), plain.watch.stop()]);
  return samples;
}

/** From the message to the model's first request, and from there to the start of its command. */
async function timeTurn(chat) {
  const turn = chat.begin();
  const started = await turn.commandStart();
  const requested = (await turn.requested) ?? started;
  await turn.end();
  return { start: requested - turn.sent, command: started - requested };
}

async function timeAnswers(harness) {
  const chat = await openActingChat(harness, ASKING);
  const { brain, telegram, watch } = chat;
  async function timeAnswer(answer) {
    const turn = chat.begin();
    const question = await turn.question();
    const { job } = watch.events({ event: "question" }).at(-1);
    const showing = await millisecondsOf(() => brain.json(["queue", job]));
    const answered = performance.now();
    const [started] = await Promise.all([turn.commandStart(), answer(question, job)]);
    await turn.end();
    return { waited: started - answered, showing };
  }
  const press = () => timeAnswer((question) => telegram.press(question, "Allow"));
  const typed = () => timeAnswer((_question, job) => brain.json(["queue", job, "--allow"]));
  const { figure, baseline } = await sampleInTurn({ figure: press, baseline: typed, ...ROUNDS });
  await watch.stop();
  return { press: figure, typed: baseline };
}

async function millisecondsOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What a job holds while it waits for its answer, and once it has parked. Watch has one worker. */
async function countHeld() {
  const settings = { ...ASKING, sandbox: true };
  const chat = await openActingChat("claude", settings, { movesClock: true, config: { workers: { reactive: 1 } } });
  const { brain, watch } = chat;
  const count = async () => ({
    processes: descendantsOf(watch.pid).length,
    workers: (await brain.json(["queue"])).jobs.filter(({ state }) => state === "running").length,
  });
  await chat.begin().question();
  const waiting = await count();
  brain.advance(61);
  await watch.event({ event: "job", state: "queued" });
  const parked = await count();
  // Only a free worker can start this one.
  chat.begin(inTopic(7));
  await until(() => watch.events({ event: "started" }).length === 2);
  await watch.stop();
  return { waiting, parked };
}
