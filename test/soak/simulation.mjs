import { availableParallelism } from "node:os";
import { simulate } from "../simulation/launch.js";

// A process a batch, since the driver frees a closed database only when it is collected.
const BATCH = 500;

export async function simulateLives(first, last) {
  const total = {};
  let next = first;
  async function work() {
    while (next <= last) {
      const batch = { first: next, count: Math.min(BATCH, last - next + 1) };
      next += batch.count;
      const { live, ...counts } = requireSound(await simulate(batch));
      for (const [name, count] of Object.entries({ ...counts, ...live })) total[name] = (total[name] ?? 0) + count;
      console.log(`simulation: ${JSON.stringify(total)}`);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

export async function replay(seed) {
  console.log(requireSound(await simulate({ first: seed, count: 1 })));
}

function requireSound({ failure, ...report }) {
  if (!failure) return report;
  console.error(`Seed ${failure.seed}: ${failure.message}\nAfter: ${failure.steps}`);
  return process.exit(1);
}
