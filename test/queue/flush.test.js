import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { openQueue, queueFile } from "../../src/queue/open.ts";
import { loadProgress, saveProgress } from "../../src/queue/progress.ts";
import { scratchFolder } from "../support/brain.js";
import { createChat } from "../support/chat.js";
import { failableFlushes } from "../support/faults.js";

function openWithFlushes() {
  const stateDir = scratchFolder();
  const store = openQueue(stateDir);
  const flush = vi.spyOn(fs, "fdatasync");
  onTestFinished(() => flush.mockRestore());
  const save = (stamp) => store.commit((tx) => saveProgress(tx, "dream", "", { stamp }));
  return { store, flush, save, isInDatabase: (text) => fs.readFileSync(queueFile(stateDir)).includes(text) };
}

test("those who wait together share a flush, and a later commit gets its own", async () => {
  const { store, flush, save } = openWithFlushes();

  await Promise.all(["first", "second", "third"].map((stamp) => save(stamp) && store.durable()));
  expect(flush).toHaveBeenCalledTimes(1);

  save("fourth");
  await store.durable();
  expect(flush).toHaveBeenCalledTimes(2);
  store.close();
});

test("what a failed flush held is written again before it counts as durable", async () => {
  const { store, flush, save, isInDatabase } = openWithFlushes();
  save("flushed-at-once");
  await store.durable();
  expect(isInDatabase("flushed-at-once")).toBe(false);

  save("written-twice");
  flush.mockImplementationOnce((_descriptor, done) => done(new Error("i/o error")));
  await expect(store.durable()).rejects.toThrow("i/o error");
  expect(store.hasUnflushed).toBe(true);
  await store.durable();

  expect(isInDatabase("written-twice")).toBe(true);
  expect(loadProgress(store, "dream", "").stamp).toBe("written-twice");
  store.close();
});

test("a run whose start cannot be flushed starts no harness, now or later", async () => {
  const { brain, harness, run, poll } = createChat();
  brain.write("fail-log-flush", "");

  const refused = await run("first", failableFlushes);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("the disk reported an error") });

  fs.rmSync(brain.path("fail-log-flush"));
  await poll();
  await run("second", failableFlushes);
  expect(harness.inputs()).toEqual(["second"]);
  expect((await brain.json(["queue"])).jobs.map(({ state }) => state)).not.toContain("uncertain");
});

test("a record that cannot be flushed is told of, and stops no other run", async () => {
  const { brain, harness, run } = createChat();
  brain.write("fail-record-flush", "");

  await run("first", failableFlushes);
  const second = await run("second", failableFlushes);

  expect(second.stderr).toContain("the disk reported an error");
  expect(harness.inputs()).toEqual(["first", "second"]);
});
