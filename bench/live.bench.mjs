// Live turns on the real CLIs, against a mock model.
import { takeSamples } from "./support/real-samples.mjs";
import { percentile } from "./support/timing.mjs";

export default function measureLiveTurns() {
  const { latency, repeated, memory } = takeSamples("live");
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
