import fs from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { settleVault } from "../../src/preferences/changes.ts";
import { slow } from "../support/tags.js";
import {
  copyOf,
  expectRecovery,
  justCommitted,
  killedCopy,
  livedInVault,
  sweep,
  WRITERS,
} from "../support/vault-crash.js";
import { everything, vaultWith } from "../support/vault-files.js";
import { createVault, signals } from "./fixtures.js";

/** One seeded point from each of `count` stretches. test/slow has every point. */
const sampleOf = (count) => (points) =>
  fc
    .sample(fc.nat(), { seed: 5, numRuns: count })
    .map((number, stretch) => points[Math.floor((stretch * points.length + (number % points.length)) / count)]);

test("a killed writer leaves all of its change or none, and its lock to the next", slow, async () => {
  const brain = await livedInVault();
  expect(await sweep(brain, WRITERS.dream, sampleOf(4))).toEqual(["undone", "finished"]);
  for (const name of ["feedback", "reject", "rollback"]) {
    expect(await sweep(brain, WRITERS[name], (points) => [points.at(-4)])).toEqual(["finished"]);
  }
});

test("recovery survives a kill of its own, and never overwrites a processed signal", slow, async () => {
  const { killed, after } = await justCommitted(await livedInVault());
  await expectRecovery(await killedCopy(killed, ["export"], 10), WRITERS.dream, { after });

  const reused = copyOf(killed);
  const name = "sig-2026-09-26-emoji-positive-0.md";
  fs.renameSync(reused.path("Brain/inbox", name), reused.path("Brain/inbox/processed", name));
  reused.add({ [`inbox/${name}`]: "a later signal" });
  await reused.verb(["export"]);
  expect(everything(reused)).toEqual({ ...after, [`inbox/${name}`]: expect.stringContaining("a later signal") });
});

test.each([
  ['[{"remove":"../keep.md"}]', /leads outside/],
  ['[{"append":"log/a.md"}]', /is damaged/],
])("the journal %s is refused", async (journal, reason) => {
  const brain = vaultWith({ ".bf-pending/journal.json": journal, "../keep.md": "kept" });
  const { code, stdout, stderr } = await brain.verb(["dream"]);
  expect([code, stdout + stderr, brain.read("keep.md")]).toEqual([1, expect.stringMatching(reason), "kept"]);
});

test("a file in the place of a folder stops a dream before its first change", slow, async () => {
  const brain = vaultWith();
  brain.add({ preferences: "mine" });
  const before = everything(brain);
  const { stdout, stderr } = await brain.verb(["dream"]);
  expect(stdout + stderr).toContain("Brain/preferences is in the way");
  expect(everything(brain)).toEqual(before);
});

test("a dream whose new rule cannot be flushed changes nothing", async () => {
  const vault = createVault(signals("tabs", "+++"));
  const before = vault.tree();
  const flush = vi.spyOn(fs, "fsync").mockImplementation((_descriptor, done) => done(new Error("EIO")));

  await expect(vault.dream().finally(() => flush.mockRestore())).rejects.toThrow("EIO");

  settleVault(vault);
  expect(vault.tree()).toEqual(before);
  expect((await vault.dream()).new_unconfirmed).toEqual(["pref-tabs"]);
});
