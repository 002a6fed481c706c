// Dreaming and giving feedback in a vault with ten signals a topic, as whole processes.
import { execFileSync } from "node:child_process";
import { scratchBrain } from "./support/brain.mjs";
import { signalFiles } from "./support/signals.mjs";
import { measureOnce, percentile, timeCommand } from "./support/timing.mjs";

const SIGNALS = 10_000;
const DREAM = ["brain", "dream"];

export default async function timeBrain() {
  const dreams = [1, 2, 3].map(() => promotingDream(SIGNALS));
  const median = (key) =>
    percentile(
      dreams.map((dream) => dream[key]),
      50,
    );
  const { brain } = dreams[0];
  const noOp = await timeCommand(brain, DREAM);
  const waiting = fullInbox(SIGNALS, { "Brain/_brain.yaml": "schema_version: 1\ndream:\n  candidate_threshold: 11\n" });
  const rows = [
    { label: "a promoting dream", figure: median("seconds"), unit: "s", target: 1.5 },
    { label: "its peak memory", figure: median("mebibytes"), unit: "MiB", target: 150 },
    { label: "the no-op after it (baseline: node -e 0)", ...noOp, target: 400 },
    { label: "a no-op with every signal waiting", ...(await timeCommand(waiting, DREAM)), target: 400 },
    await timeFeedback("feedback after the dream", brain),
    await timeFeedback("feedback with every signal waiting", waiting),
  ];
  const large = promotingDream(10 * SIGNALS);
  const perThousand = { figure: large.seconds * 10, baseline: median("seconds") * 100 };
  return [
    ...rows,
    {
      label: "1,000 signals of 100,000 (baseline: of 10,000)",
      ...perThousand,
      target: Math.round(1.25 * perThousand.baseline),
    },
    { label: "peak memory at 100,000", figure: large.mebibytes, unit: "MiB" },
  ];
}

/** A first, dry dream fills the cache of compiled code. The disk is flushed, so the dream pays for its own writes only. */
function fullInbox(signals, files = {}) {
  const brain = scratchBrain({}, { ...signalFiles({ signals, topics: signals / 10 }), ...files });
  const plan = run(brain, [...DREAM, "--dry-run"]);
  if (plan.warnings.length > 0) throw new Error(plan.warnings[0]);
  execFileSync("sync", ["-f", brain.root]);
  return brain;
}

function promotingDream(signals) {
  const brain = fullInbox(signals);
  const measured = measureOnce(brain, DREAM);
  const rules = run(brain, ["brain", "export"]).preferences.length;
  if (rules !== signals / 10) throw new Error(`The dream made ${rules} rules of ${signals} signals.`);
  return { brain, ...measured };
}

async function timeFeedback(label, brain) {
  const args = ["brain", "feedback", "--topic", "short-subjects", "--signal", "positive", "--principle", "Be brief."];
  const row = await timeCommand(brain, args);
  return { label: `${label} (baseline: node -e 0)`, ...row, target: Math.round(3.5 * row.baseline) };
}

function run(brain, args) {
  const [node, ...rest] = brain.command([...args, "--json"]);
  return JSON.parse(execFileSync(node, rest, { cwd: brain.root, env: brain.env, maxBuffer: 2 ** 30 }));
}
