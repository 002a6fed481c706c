import { expect, test } from "vitest";
import { createChat } from "../support/chat.js";
import { countRows, withQueueFile } from "../support/queue-file.js";
import { until } from "../support/wait.js";

const DAY = 86_400;

test("watch answers while it prunes 100,000 jobs", async () => {
  const { brain, provider, run } = createChat({ assistant: { post: undefined } });
  await run("the first");
  const { state_dir } = await brain.json(["status"]);
  withQueueFile(state_dir, (database) =>
    database.exec(`
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
      INSERT INTO jobs (id, agent, lane, kind, pool, line, state, created, updated, finished, snapshot, request)
      SELECT id || n, agent, lane, kind, pool, line, state, created, updated, finished, snapshot, request
      FROM numbers, jobs`),
  );
  brain.advance(36 * DAY);
  provider.say("hello");

  await brain.watch();
  await provider.received(1);

  expect(countRows(state_dir, "jobs")).toBeGreaterThan(1);
  await until(() => countRows(state_dir, "jobs") === 1);
});

test("a clock that leaps far ahead prunes nothing, until it has kept on for a week", async () => {
  const { brain, run, poll, queue } = createChat();
  async function jobsAfter(days) {
    brain.advance(days * DAY);
    await poll();
    return (await queue()).jobs.length;
  }
  await run("hello");

  const counts = [];
  for (const days of [0, 400, 3, -400, 400, 8]) counts.push(await jobsAfter(days));

  expect(counts).toEqual([1, 1, 1, 1, 1, 0]);
});
