// Runs the benchmarks named on the command line, or all of them. Exits 1 when a figure misses its target.
// A benchmark is a file NAME.bench.mjs whose default export resolves with the rows of support/report.mjs.
import { readdirSync } from "node:fs";
import { formatRows, hardware, missesTarget } from "./support/report.mjs";

const suffix = ".bench.mjs";
const files = readdirSync(import.meta.dirname).filter((file) => file.endsWith(suffix));
const known = files.map((file) => file.slice(0, -suffix.length));
const wanted = process.argv.slice(2);

const unknown = wanted.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(hardware());
for (const name of wanted.length > 0 ? wanted : known) {
  const benchmark = await import(`./${name}${suffix}`);
  const rows = await benchmark.default();
  console.log(`\n${formatRows(name, rows)}`);
  if (rows.some(missesTarget)) process.exitCode = 1;
}
