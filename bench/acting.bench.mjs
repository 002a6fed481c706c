// What the sandbox costs, how soon an owner's yes takes hold, and what a parked job holds.
import { takeSamples } from "./support/real-samples.mjs";
import { percentile } from "./support/timing.mjs";

const ALLOWANCE = 100;

export default function measureActing() {
  const { starts, answers, parked } = takeSamples("acting", ["bwrap", "socat"]);
  return [
    ...Object.entries(starts).flatMap(([harness, samples]) => startRows(harness, samples)),
    ...Object.entries(answers).flatMap(([harness, samples]) => answerRows(harness, samples, starts[harness].warm)),
    ...["processes", "workers"].map((held) => ({
      label: "a parked job holds (baseline: while it waited)",
      figure: parked.parked[held],
      baseline: parked.waiting[held],
      target: 0,
      unit: held,
    })),
  ];
}

const median = (samples, key) =>
  percentile(
    samples.map((sample) => sample[key]),
    50,
  );
const medians = ({ figure, baseline }, key) => ({ figure: median(figure, key), baseline: median(baseline, key) });
const withAllowance = (row) => ({ ...row, target: Number((row.baseline + ALLOWANCE).toFixed(1)) });

function startRows(harness, { cold, warm }) {
  const first = withAllowance({
    label: `${harness}: a turn's start (baseline: no sandbox)`,
    ...medians(cold, "start"),
  });
  if (!warm) return [first];
  return [
    first,
    withAllowance({ label: `${harness}: a warm turn's start`, ...medians(warm, "start") }),
    { label: `${harness}: from the model's call to its command`, ...medians(warm, "command") },
  ];
}

function answerRows(harness, { press, typed }, warm) {
  return [
    {
      label: `${harness}: a press to the command (baseline: a call that needs none)`,
      figure: median(press, "waited"),
      baseline: median(warm.baseline, "command"),
      target: ALLOWANCE,
    },
    withAllowance({
      label: `${harness}: bf queue ID --allow to the command (baseline: bf queue ID)`,
      figure: median(typed, "waited"),
      baseline: median(typed, "showing"),
    }),
  ];
}
