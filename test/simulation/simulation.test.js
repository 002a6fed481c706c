import { expect, test } from "vitest";
import { simulate } from "./launch.js";

test("the promises hold in a hundred simulated lives", { timeout: 170_000 }, async () => {
  const { failure, seeds, crashes, powerCuts, starts, guarded } = await simulate({ count: 100 });

  expect(failure).toBeUndefined();
  expect(seeds).toBe(100);
  expect(powerCuts).toBeGreaterThan(40);
  expect(crashes - powerCuts).toBeGreaterThan(40);
  expect(starts).toBeGreaterThan(300);
  expect(guarded).toBeGreaterThan(20);
});
