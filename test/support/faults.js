import { join } from "node:path";
import { repository } from "./brain.js";

const preload = (file) => [join(repository, "test/support", file)];

/** Options for a `bf` that kills itself at the `step`th of the points that crash.cjs describes. */
export const crashAt = (step) => ({ preload: preload("crash.cjs"), env: { TEST_CRASH_STEP: String(step) } });

/** Options for a `bf` whose clock stands still, so that a slow machine cannot outlast a backoff. */
export const frozenAt = (time) => ({ preload: preload("frozen-clock.cjs"), env: { TEST_FROZEN_TIME: String(time) } });

/** Options for a `bf` whose commits fail as on a full disk, for as long as the brain has a file `disk-full`. */
export const fillableDisk = { preload: preload("full-disk.cjs") };

/** Options for a `bf` that can start no child, for as long as the brain has a file `no-spawn`. */
export const failingSpawn = { preload: preload("no-spawn.cjs") };

/** Options for a `bf` that is killed before it can note the pid of its first child. */
export const crashAfterSpawn = { preload: preload("crash-after-spawn.cjs") };

/** Options for a `bf` whose flushes fail while the brain has a file `fail-log-flush` or `fail-record-flush`. */
export const failableFlushes = { preload: preload("failing-flush.cjs") };

/**
 * Calls `scenario` with step 1, 2, … until it says that the path ended before that step. Gives its outcomes. A scenario
 * that mostly waits can run several steps at once.
 */
export async function atEveryStep(scenario, { atOnce = 1 } = {}) {
  const outcomes = [];
  let next = 1;
  async function sweep() {
    for (let step = next++; ; step = next++) {
      const outcome = await scenario(step).catch((cause) => {
        throw new Error(`After a kill at step ${step}: ${cause.message}`, { cause });
      });
      if (!outcome) return;
      outcomes.push(outcome);
    }
  }
  await Promise.all(Array.from({ length: atOnce }, sweep));
  return outcomes;
}
