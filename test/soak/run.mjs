// The long checks. `npm run soak -- NAME` runs one of them, and `npm run soak -- 4711` replays one seed.
import { fuzzParsers } from "./fuzz.mjs";
import { killRepeatedly } from "./kills.mjs";
import { replay, simulateLives } from "./simulation.mjs";

const checks = {
  fuzz: (only, cases = 2000, seed = 1) => fuzzParsers({ only, cases: Number(cases), seed: Number(seed) }),
  kills: async () => console.log("kills:", await killRepeatedly({ kills: 1000, messages: 10_000 })),
  simulation: (first = 1, last = 100_000) => simulateLives(Number(first), Number(last)),
};

const [name, ...args] = process.argv.slice(2);
if (name === undefined) for (const check of Object.values(checks)) await check();
else if (/^\d+$/.test(name)) await replay(Number(name));
else if (Object.hasOwn(checks, name)) await checks[name](...args);
else throw new Error(`There is no check ${name}. Name a seed, or one of: ${Object.keys(checks).join(", ")}.`);
