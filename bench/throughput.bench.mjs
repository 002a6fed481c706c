// A backlog of messages through `cat` and a script channel, beside a loop that only makes the same spawns.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { backlogBrain, harness, send } from "./support/backlog.mjs";
import { whileWatching } from "./support/brain.mjs";
import { atPercentile, sampleInTurn } from "./support/timing.mjs";

const count = 1500;
const LEAST_SHARE = 0.4;

export default async function throughput() {
  const row = atPercentile(
    await sampleInTurn({ figure: throughWatch, baseline: throughBareLoop, count: 3, warmUp: 0 }),
    50,
  );
  const share = Math.round((100 * row.baseline) / row.figure);
  const label = `a message, at ${share}% of the throughput (baseline: bare loop)`;
  return [{ label, ...row, target: Number((row.baseline / LEAST_SHARE).toFixed(1)) }];
}

function throughWatch() {
  return whileWatching(backlogBrain(count), async (nextEvent) => {
    await nextEvent({ event: "admitted" });
    const start = performance.now();
    for (let answered = 0; answered < count; answered++) await nextEvent({ state: "delivered" });
    return (performance.now() - start) / count;
  });
}

function throughBareLoop() {
  const { root, env } = backlogBrain(count);
  const args = [
    join(import.meta.dirname, "support/bare-loop.cjs"),
    ...[count, harness, send].map((arg) => JSON.stringify(arg)),
  ];
  return Number(execFileSync(process.execPath, args, { cwd: root, env })) / count;
}
