import { expect, test } from "vitest";
import { crashAt } from "../support/faults.js";
import { createFed, createScheduled } from "../support/scheduled.js";

const HOUR = 3600;

test("killed at any step, a gate's events and its cursor move together", async () => {
  const kills = [];
  for (let step = 1; ; step += 1) {
    const { brain, after, feed, harness, queue } = createFed({ assistant: { idempotent: true } });
    feed("a");
    await after(0);
    feed("a", "b");
    brain.advance(HOUR);
    const killed = await brain.bf(["update"], crashAt(step));
    if (killed.signal !== "SIGKILL") break;
    kills.push(killed.stderr);
    // One cycle finds the interrupted attempt, one comes after its backoff, and one is the schedule's next run.
    await after(10);
    await after(10);
    feed("a", "b", "c");
    await after(HOUR);

    // An interrupted harness starts again with the same job, so each job counts once.
    const lastRuns = new Map(harness.runs().map((run) => [run.job, run]));
    const told = [...lastRuns.values()].map((run) => run.context);
    const keys = told.map(({ events }) => events.map(({ key }) => key));
    const states = (await queue()).jobs.map(({ state }) => state);
    expect({ keys, states }, killed.stderr).toEqual({ keys: [["a"], ["b"], ["c"]], states: ["done", "done", "done"] });
    expect([told[1].start, told[2].start], killed.stderr).toEqual([told[0].end, told[1].end]);
  }

  expect(kills.join()).toMatch(/after writing \S+checkpoints.*before a commit.*after a commit/s);
});

test("a gate that keeps failing gives up after twenty attempts, and blocks its schedule", async () => {
  const { after, queue, contexts } = createScheduled({ news: { every: 60, gate: { command: ["false"] } } });

  for (let cycle = 0; cycle < 22; cycle += 1) await after(301);

  expect((await queue()).jobs).toMatchObject([{ state: "failed", attempts: 20 }]);
  expect(contexts()).toEqual([]);
});
