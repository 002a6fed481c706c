import { availableParallelism } from "node:os";
import { simulate } from "../simulation/launch.js";

// A process a batch, since the driver frees a closed database only when it is collected.
const BATCH = 500;

/** Goes on past a seed that fails, so that one long run finds them all. */
export async function simulateLives(first, last) {
  const total = { failed: 0 };
  let next = first;
  async function runBatch(from, to) {
    const { live, failure, ...counts } = await simulate({ first: from, count: to - from + 1 });
    for (const [name, count] of Object.entries({ ...counts, ...live })) total[name] = (total[name] ?? 0) + count;
    if (!failure) return;
    total.failed++;
    reportFailure(failure);
    await runBatch(failure.seed + 1, to);
  }
  async function work() {
    while (next <= last) {
      const from = next;
      next += BATCH;
      await runBatch(from, Math.min(next - 1, last));
      console.log(`simulation: ${JSON.stringify(total)}`);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

export async function replay(seed) {
  const { failure, ...report } = await simulate({ first: seed, count: 1 });
  if (failure) reportFailure(failure);
  else console.log(report);
}

function reportFailure({ seed, message, steps }) {
  console.error(`Seed ${seed}: ${message}\nAfter: ${steps}`);
  process.exitCode = 1;
}
