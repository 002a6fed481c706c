// The quick version of `npm run soak -- fuzz`: fewer inputs, and shorter ones.
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { slow } from "../support/tags.js";
import { fuzz, targetFiles } from "./run.js";

const QUICK = { seed: 20_260_301, cases: 150, longest: 2048 };

test.for(targetFiles().map((file) => [basename(file), file]))("fuzzing %s finds no fault", async ([, file]) => {
  const { tried, fault } = await fuzz(file, QUICK);

  expect(fault).toBeUndefined();
  expect(tried).toBeGreaterThanOrEqual(QUICK.cases);
});

test.for([
  ["throwing", /URI malformed/, undefined],
  ["backtracking", /took more than 0.3 s/, { seconds: 0.3, mebibytes: 256 }],
  ["growing", /memory limit/, { seconds: 60, mebibytes: 32 }],
])("a %s parser is caught, with its input", slow, async ([name, problem, caps]) => {
  const { fault } = await fuzz(join(import.meta.dirname, `faulty/${name}.js`), { ...QUICK, cases: 2000, caps });

  expect(fault).toMatchObject({
    name,
    problem: expect.stringMatching(problem),
    recipe: { before: expect.any(String) },
  });
});
