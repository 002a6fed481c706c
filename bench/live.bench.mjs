// Live turns on the real CLIs, against a mock model. Those need the isolation and the set-up of the real tests, so
// support/live.measure.js takes the samples under their runner, and this makes rows of them.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { percentile } from "./support/timing.mjs";

const repository = join(import.meta.dirname, "..");

export default function measureLiveTurns() {
  const { latency, repeated, memory } = takeSamples();
  const [warm, oneShot, bare] = [latency.warm, latency.oneShot, latency.bare].map((samples) => percentile(samples, 50));
  const rounded = (value) => Number(value.toFixed(1));
  return [
    {
      label: "message to first request, Claude Code, warm (baseline: one-shot)",
      figure: warm,
      baseline: oneShot,
      target: rounded(oneShot / 5),
    },
    { label: "the same (baseline: the bare warm CLI)", figure: warm, baseline: bare, target: rounded(bare + 25) },
    ...Object.entries(repeated).flatMap(([harness, shares]) => shareRows(harness, shares)),
    {
      label: "resident once the warm process has gone (baseline: one-shot)",
      figure: memory.live,
      baseline: memory.oneShot,
      target: 70,
      unit: "MiB",
    },
  ];
}

function shareRows(harness, { twentieth, afterRule, afterRestart, oneShot }) {
  const share = { target: 90, isMinimum: true, unit: "%" };
  return [
    { label: `${harness}: repeated start, 20th (baseline: one-shot)`, figure: twentieth, baseline: oneShot, ...share },
    { label: `${harness}: after a new rule`, figure: afterRule, ...share },
    { label: `${harness}: after a restart`, figure: afterRestart, ...share },
  ];
}

function takeSamples() {
  const folder = mkdtempSync(join(tmpdir(), "bf-bench-"));
  const env = { ...process.env, BENCH_SAMPLES: join(folder, "samples.json") };
  const options = { cwd: repository, env, stdio: ["ignore", "ignore", "inherit"] };
  const run = (...args) => execFileSync(process.execPath, args, options);
  try {
    run("test/real/install.mjs", "claude", "codex", "pi", "node");
    run("test/real/run.mjs", "--config", "bench/support/vitest.config.js");
    return JSON.parse(readFileSync(env.BENCH_SAMPLES, "utf8"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
