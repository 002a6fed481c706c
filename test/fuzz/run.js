// Fuzzes our own parsers, under a cap on time and memory. A file in targets/ exports its targets by name, each with:
//   pieces   the strings of which its syntax is made
//   samples  a few real inputs, which get edited (optional)
//   limit    the most bytes that the product ever gives this parser
//   check    (text, number) => throws when a property fails; `number` is for any further choice, such as where to cut
// `npm run soak -- fuzz [FILE] [CASES] [SEED]` runs them at full length. CONTRIBUTING.md says how to read a fault.
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { withBundle } from "../support/bundle.js";

const TARGETS = join(import.meta.dirname, "targets");

/** For one input. The time is CPU time, so a busy machine does not count against a parser. */
const CAPS = { seconds: 2, mebibytes: 256 };

export const targetFiles = () => fs.readdirSync(TARGETS).map((name) => join(TARGETS, name));

/** Resolves with `{tried}`, and the first `fault: {name, recipe, number, problem}` if there is one. */
export function fuzz(file, { seed, cases, longest = Number.POSITIVE_INFINITY, caps = CAPS }) {
  const contents = `require("./thread.js").tryTargets(require(${JSON.stringify(file)}).default);`;
  return withBundle({ stdin: { contents, resolveDir: import.meta.dirname } }, (bundle) => {
    // The stack is that of Node's main thread, where the parsers really run.
    const resourceLimits = { maxOldGenerationSizeMb: caps.mebibytes, stackSizeMb: 1 };
    return supervise(new Worker(bundle, { workerData: { seed, cases, longest }, resourceLimits }), caps);
  });
}

async function supervise(worker, caps) {
  const report = { tried: 0 };
  let current;
  let began;
  const fail = (problem) => {
    report.fault ??= { ...current, problem };
    worker.terminate();
  };
  worker.on("message", ({ trying, fault }) => {
    report.fault ??= fault;
    if (!trying) return;
    report.tried++;
    [current, began] = [trying, process.cpuUsage()];
  });
  const timer = setInterval(() => {
    if (began && secondsSince(began) > caps.seconds) fail(`it took more than ${caps.seconds} s`);
  }, 50);
  await once(worker, "exit").catch((error) => fail(error.message));
  clearInterval(timer);
  return report;
}

function secondsSince(usage) {
  const { user, system } = process.cpuUsage(usage);
  return (user + system) / 1e6;
}
