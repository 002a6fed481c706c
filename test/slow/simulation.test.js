import { expect, test } from "vitest";
import { simulate } from "../simulation/launch.js";

test.concurrent.each([81, 331])("the promises hold in 250 simulated lives, from seed %i", async (first) => {
  const { failure, seeds } = await simulate({ first, count: 250 });

  expect(failure).toBeUndefined();
  expect(seeds).toBe(250);
});
