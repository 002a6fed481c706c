import * as fs from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { repository } from "./brain.js";
import { DREAM_ID, everything, vaultWith, waitingSignals } from "./vault-files.js";

/** Options for a `bf` that kills itself at the `step`th of the points that vault-crash.cjs describes. */
export const killedAt = (step) => ({
  preload: [join(repository, "test/support/vault-crash.cjs")],
  env: { TEST_CRASH_STEP: String(step) },
});

/** Commands that write, each with work to do in `livedInVault`. */
export const WRITERS = {
  dream: ["dream"],
  feedback: ["feedback", "--topic", "tone", "--signal", "positive", "--principle", "Être bref", "--force-confirmed"],
  reject: ["reject", "pref-tabs"],
  rollback: ["rollback", DREAM_ID, "--yes", "--force-rollback"],
};

/** Its next dream promotes a topic, rebuts a rule, adds to a log and prunes a snapshot. */
export async function livedInVault() {
  const brain = vaultWith({
    "_brain.yaml": "schema_version: 1\nsnapshots:\n  retention_count: 1\n",
    ...waitingSignals("tabs"),
  });
  expect((await brain.verb(["dream"])).code).toBe(0);
  brain.add({ ...waitingSignals("tabs", 3, "negative"), ...waitingSignals("emoji") });
  return brain;
}

export function copyOf(brain) {
  const copy = vaultWith({});
  fs.cpSync(brain.path("Brain"), copy.path("Brain"), { recursive: true, preserveTimestamps: true });
  return copy;
}

/** Runs a command to its end on a copy: what it leaves, and the points at which it could have been killed. */
export async function unbrokenRun(brain, args) {
  const copy = copyOf(brain);
  const { code, stderr } = await copy.verb(args, killedAt(0));
  expect(code, stderr).toBe(0);
  const points = Array.from({ length: Number(stderr.split("\n").at(-1)) }, (_, index) => index + 1);
  return { after: everything(copy), points };
}

export async function killedCopy(brain, args, point) {
  const copy = copyOf(brain);
  expect((await copy.verb(args, killedAt(point))).signal, `point ${point}`).toBe("SIGKILL");
  return copy;
}

/** A reader must find all of a killed command or none of it. If none, running it again must give all. */
export async function expectRecovery(killed, args, { before, after }) {
  expect((await killed.verb(["export"])).code).toBe(0);
  const wasUndone = isDeepStrictEqual(everything(killed), before);
  if (wasUndone) expect((await killed.verb(args)).code).toBe(0);
  expect(everything(killed)).toEqual(after);
  expect(["Brain/.bf-pending", "Brain/log.lock"].filter((path) => killed.exists(path))).toEqual([]);
  return wasUndone ? "undone" : "finished";
}

/** Kills a command at the points that `choose` picks, and gives the ways in which it recovered. */
export async function sweep(brain, args, choose = (points) => points) {
  const { after, points } = await unbrokenRun(brain, args);
  const before = everything(brain);
  expect(after).not.toEqual(before);
  const outcomes = new Set();
  for (const point of choose(points)) {
    outcomes.add(await expectRecovery(await killedCopy(brain, args, point), args, { before, after }));
  }
  return [...outcomes];
}

/** A vault whose dream was killed just after it had saved its journal, and what that dream would have left. */
export async function justCommitted(brain) {
  const { after, points } = await unbrokenRun(brain, WRITERS.dream);
  // The last point follows the journal's removal, and the commit is found by halving.
  let [low, high, found] = [1, points.length - 1];
  while (low <= high) {
    const middle = (low + high) >> 1;
    const killed = await killedCopy(brain, WRITERS.dream, middle);
    if (killed.exists("Brain/.bf-pending/journal.json")) [found, high] = [killed, middle - 1];
    else low = middle + 1;
  }
  return { killed: found, after };
}
