import { basename } from "node:path";
import { fuzz, targetFiles } from "../fuzz/run.js";

/** One file at a time, since the cap on time counts the whole process. */
export async function fuzzParsers({ only = "", cases, seed }) {
  const files = targetFiles().filter((file) => basename(file).startsWith(only));
  if (files.length === 0) throw new Error(`No file in test/fuzz/targets/ starts with ${only}.`);
  for (const file of files) {
    const { tried, fault } = await fuzz(file, { seed, cases });
    console.log(`fuzz: ${basename(file)}, ${tried} inputs`);
    if (!fault) continue;
    console.error(`${fault.name}: ${fault.problem}\nInput: ${JSON.stringify(fault.recipe)}, number ${fault.number}`);
    process.exitCode = 1;
  }
}
