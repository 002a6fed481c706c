import { expect, test } from "vitest";
import {
  expectRecovery,
  justCommitted,
  killedCopy,
  livedInVault,
  sweep,
  unbrokenRun,
  WRITERS,
} from "../support/vault-crash.js";

test.concurrent.each(Object.keys(WRITERS))("%s, killed at any write, ends as an unbroken one does", async (name) => {
  expect(await sweep(await livedInVault(), WRITERS[name])).toEqual(["undone", "finished"]);
});

test.concurrent("so does a dream whose recovery is killed at any write", async () => {
  const { killed, after } = await justCommitted(await livedInVault());
  const { points } = await unbrokenRun(killed, ["export"]);
  expect(points.length).toBeGreaterThan(10);
  for (const point of points)
    await expectRecovery(await killedCopy(killed, ["export"], point), WRITERS.dream, { after });
});
