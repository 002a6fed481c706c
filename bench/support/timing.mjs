import { execFileSync } from "node:child_process";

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
  const time = ([program, ...rest]) => {
    const start = performance.now();
    execFileSync(program, rest, { cwd: brain.root, env: brain.env, input });
    return performance.now() - start;
  };
  const figure = () => time(brain.command(args));
  const baseline = () => time([process.execPath, "-e", "0"]);
  return atPercentile(await sampleInTurn({ figure, baseline, count }), 50);
}
