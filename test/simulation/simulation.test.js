import { expect, test } from "vitest";
import { simulate } from "./launch.js";

test.concurrent.each([1, 101])(
  "the promises hold in a hundred simulated lives, from seed %i",
  { timeout: 170_000 },
  async (first) => {
    const { failure, seeds, crashes, starts } = await simulate({ first, count: 100 });

    expect(failure).toBeUndefined();
    expect(seeds).toBe(100);
    expect(crashes).toBeGreaterThan(50);
    expect(starts).toBeGreaterThan(300);
  },
);
