import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";

/** The nearest-rank percentile, such as 50 or 99. */
export function percentile(samples, rank) {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * rank) / 100) - 1];
}

/**
 * Takes `count` samples of a figure and of its baseline in turn, so that both meet the same noise.
 * The first rounds warm the caches and are dropped.
 */
export async function sampleInTurn({ figure, baseline, count, warmUp = 3 }) {
  const samples = { figure: [], baseline: [] };
  for (let round = 0; round < warmUp + count; round++) {
    samples.figure.push(await figure());
    samples.baseline.push(await baseline());
  }
  return { figure: samples.figure.slice(warmUp), baseline: samples.baseline.slice(warmUp) };
}

/** The figure and baseline of a report row, at one percentile of the samples. */
export function atPercentile(samples, rank) {
  return { figure: percentile(samples.figure, rank), baseline: percentile(samples.baseline, rank) };
}

/** The median milliseconds of a whole `bf` process, beside those of `node -e 0`. A failing command throws. */
export async function timeCommand(brain, args, { input, count = 11 } = {}) {
  const figure = () => timeProcess(brain, brain.command(args), input);
  const baseline = () => timeProcess(brain, [process.execPath, "-e", "0"]);
  return atPercentile(await sampleInTurn({ figure, baseline, count }), 50);
}

export function timeProcess(brain, [program, ...args], input) {
  const start = performance.now();
  execFileSync(program, args, { cwd: brain.root, env: brain.env, input });
  return performance.now() - start;
}

/** The time and peak memory of a `bf` command that cannot be repeated. */
export function measureOnce(brain, args) {
  const [node, ...rest] = brain.command(args);
  const preload = ["--require", join(import.meta.dirname, "peak-memory.cjs")];
  const options = { cwd: brain.root, env: brain.env, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] };
  const start = performance.now();
  // A shell stands between, since Linux would count this process's own peak towards that of a direct child.
  const { status, stderr } = spawnSync("sh", ["-c", '"$@"; exit $?', "sh", node, ...preload, ...rest], options);
  if (status !== 0) throw new Error(`bf ${args.join(" ")} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, mebibytes: Number(stderr.split("\n").at(-1)) / 1024 };
}
