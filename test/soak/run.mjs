// The long checks: 10,000 simulated lives, then real kills of a real watch. `npm run soak -- 4711` replays one seed.
import { availableParallelism } from "node:os";
import { simulate } from "../simulation/launch.js";
import { killRepeatedly } from "./kills.mjs";

const SEEDS = 10_000;
// A process a batch, since the driver frees a closed database only when it is collected.
const BATCH = 250;

async function simulateAll() {
  const total = { seeds: 0, crashes: 0, powerCuts: 0, starts: 0, shown: 0 };
  const batches = Array.from({ length: SEEDS / BATCH }, (_, index) => 1 + index * BATCH).values();
  async function work() {
    for (const first of batches) {
      const report = requireSound(await simulate({ first, count: BATCH }));
      for (const key of Object.keys(total)) total[key] += report[key];
      console.log(
        `simulation: ${total.seeds} seeds, ${total.crashes} crashes, ${total.powerCuts} power cuts, ${total.starts} harness starts`,
      );
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

function requireSound({ failure, ...report }) {
  if (!failure) return report;
  console.error(`Seed ${failure.seed}: ${failure.message}\nAfter: ${failure.steps}`);
  return process.exit(1);
}

const [only] = process.argv.slice(2);
if (/^\d+$/.test(only)) console.log(requireSound(await simulate({ first: Number(only), count: 1 })));
if (only === undefined || only === "simulation") await simulateAll();
if (only === undefined || only === "kills") console.log("kills:", await killRepeatedly({ kills: 300, messages: 5000 }));
