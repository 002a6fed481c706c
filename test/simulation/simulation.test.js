import { expect, test } from "vitest";
import { simulate } from "./launch.js";

test("the promises hold in eighty simulated lives", { timeout: 170_000 }, async () => {
  const { failure, seeds, crashes, powerCuts, starts, guarded, live } = await simulate({ count: 80 });

  expect(failure).toBeUndefined();
  expect(seeds).toBe(80);
  expect(powerCuts).toBeGreaterThan(40);
  expect(crashes - powerCuts).toBeGreaterThan(40);
  expect(starts).toBeGreaterThan(300);
  expect(guarded).toBeGreaterThan(20);
  for (const count of Object.values(live)) expect(count).toBeGreaterThan(2);
});
