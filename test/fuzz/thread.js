// Tries the targets of one file. It names each input first, so that one which never returns can be reported.
import { parentPort, workerData } from "node:worker_threads";
import fc from "fast-check";
import { recipesFor, textOf } from "./inputs.js";

export async function tryTargets(targets) {
  const { seed, cases, longest } = workerData;
  for (const [name, target] of Object.entries(targets)) {
    const recipes = recipesFor(target, Math.min(target.limit, longest));
    const property = fc.asyncProperty(recipes, fc.nat(), async (recipe, number) => {
      parentPort.postMessage({ trying: { name, recipe, number } });
      await target.check(textOf(recipe), number);
    });
    const { failed, counterexample, errorInstance } = await fc.check(property, { seed, numRuns: cases });
    if (failed) {
      const [recipe, number] = counterexample;
      parentPort.postMessage({ fault: { name, recipe, number, problem: errorInstance.stack.slice(0, 2000) } });
      return;
    }
  }
}
