// Takes the samples of live.bench.mjs, and writes them to the file that BENCH_SAMPLES names.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { turn } from "../../test/real/support/anthropic.js";
import { connectClaude } from "../../test/real/support/claude.js";
import { allEnded, descendantsOf, piecesOf } from "../../test/real/support/live-brain.js";
import { createBrain } from "../../test/support/brain.js";
import { openChat, textOf, timed } from "./live-chat.js";

const WARM_UP = 3;
const ROUNDS = 15;
// V8 compacts its heap some eight seconds after it has had work.
const SETTLE_MS = 12_000;
const RULE = ["--topic", "brevity", "--signal", "positive", "--principle", "Keep to ten words"];

test("live turns", async () => {
  const [warm, oneShot] = [await openChat("claude", { live: true }), await openChat("claude", { live: false })];
  const latency = await timeInTurn({ warm, oneShot, bare: await openBareClaude() });
  await endWarmProcess(warm);
  const settled = sleep(SETTLE_MS);

  const repeated = {};
  for (const harness of ["claude", "codex", "pi"]) repeated[harness] = await repeatedShares(harness);

  await settled;
  const memory = { live: residentMib(warm.pid()), oneShot: residentMib(oneShot.pid()) };
  writeFileSync(process.env.BENCH_SAMPLES, JSON.stringify({ latency, repeated, memory }));
});

async function timeInTurn(chats) {
  const samples = Object.fromEntries(Object.keys(chats).map((name) => [name, []]));
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const [name, chat] of Object.entries(chats)) {
      const { milliseconds } = await chat.say();
      if (round >= 0) samples[name].push(milliseconds);
    }
  }
  await chats.bare.stop();
  return samples;
}

/** Claude Code on its streaming protocol, with no tools, no schema and nothing of ours. */
async function openBareClaude() {
  const brain = createBrain(null);
  const model = await connectClaude(brain, [timed(turn.text)]);
  const args = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--tools="];
  const claude = spawn(join(brain.bin, "claude"), args, { cwd: brain.root, env: brain.env });
  const closed = once(claude, "close");
  const lines = createInterface({ input: claude.stdout })[Symbol.asyncIterator]();

  async function say() {
    const count = model.requests.length;
    const start = performance.now();
    claude.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: textOf(count) } })}\n`);
    while (JSON.parse((await lines.next()).value).type !== "result");
    return { milliseconds: model.requests[count].time - start };
  }

  function stop() {
    claude.stdin.end();
    return closed;
  }

  return { say, stop };
}

/** In place of waiting ten minutes for it. */
async function endWarmProcess(chat) {
  const processes = descendantsOf(chat.pid());
  const claude = processes.find(({ args }) => args.includes("--input-format"));
  const group = [claude, ...descendantsOf(claude.pid)];
  process.kill(-claude.pid, "SIGTERM");
  await allEnded(group);
}

async function repeatedShares(harness) {
  const chat = await openChat(harness, { live: true });
  let previous;
  async function nextShare() {
    const { request } = await chat.say();
    const share = previous && repeatedShare(previous, request);
    previous = request;
    return share;
  }

  for (let count = 1; count < 20; count++) await nextShare();
  const twentieth = await nextShare();
  await chat.brain.json(["brain", "feedback", "--json", "--force-confirmed", ...RULE]);
  const afterRule = await nextShare();
  if (!JSON.stringify(previous.body).includes(RULE.at(-1))) throw new Error(`${harness} was not told the new rule.`);
  await chat.restart();
  const afterRestart = await nextShare();
  await chat.restart({ live: false });
  await nextShare();
  const oneShot = await nextShare();
  await chat.stop();
  return { twentieth, afterRule, afterRestart, oneShot };
}

/** How much of a request, in per cent, is the same as the start of the one before. */
function repeatedShare(previous, request) {
  const [before, after] = [previous, request].map((one) => JSON.stringify(piecesOf(one)));
  let length = 0;
  while (length < after.length && before[length] === after[length]) length++;
  return (100 * length) / after.length;
}

function residentMib(pid) {
  return /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
}
