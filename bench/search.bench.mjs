// Reading and searching a brain of 100,000 records and 2,000 notes, as whole processes.
import { execFileSync } from "node:child_process";
import { scratchBrain } from "./support/brain.mjs";
import { corpus } from "./support/corpus.mjs";
import { atPercentile, measureOnce, sampleInTurn, timeCommand, timeProcess } from "./support/timing.mjs";

export default async function timeSearch() {
  const { files, word, records } = corpus({ records: 100_000, notes: 2000 });
  const brain = scratchBrain({}, files);
  const cold = measureOnce(brain, ["search", word(500)]);
  const question = `When did the ${word(40)} and ${word(300)} of our ${word(2000)} ${word(120)}?`;
  const withinNodes = async (times, label, args) => {
    const row = await timeCommand(brain, args);
    return { label: `${label} (baseline: node -e 0)`, ...row, target: Math.round(times * row.baseline) };
  };
  return [
    { label: "cold index", figure: cold.seconds, unit: "s", target: 15 },
    { label: "cold index, peak memory", figure: cold.mebibytes, unit: "MiB", target: 300 },
    await withinNodes(3, "bf read today", ["read", "today"]),
    await withinNodes(5, "bf search, a keyword", ["search", word(500)]),
    await withinNodes(5, "bf search, a question", ["search", question]),
    await withinNodes(5, "bf search, a question in one source", ["search", question, "--scope", "mail"]),
    { label: "bf search, with no result (baseline: node -e 0)", ...(await timeCommand(brain, ["search", "zzzyzx"])) },
    await besideRipgrep(brain, word(500)),
    await afterChange(brain, records, word(500)),
  ];
}

async function besideRipgrep(brain, word) {
  const figure = () => timeProcess(brain, brain.command(["search", word]));
  const baseline = () => timeProcess(brain, [ripgrep(), "--files-with-matches", "--ignore-case", word, "."]);
  const row = atPercentile(await sampleInTurn({ figure, baseline, count: 5, warmUp: 1 }), 50);
  return { label: "bf search, a keyword (baseline: ripgrep)", ...row, target: Math.round(row.baseline / 2) };
}

function ripgrep() {
  try {
    return execFileSync("sh", ["-c", "command -v rg"], { encoding: "utf8" }).trim();
  } catch {
    throw new Error("This benchmark compares with ripgrep; install it.");
  }
}

function afterChange(brain, records, word) {
  brain.write("memories/mail/new.json", JSON.stringify({ id: "new", title: word }));
  const label = `the first search after a change to a source of ${records.toLocaleString("en-US")}`;
  return { label, figure: timeProcess(brain, brain.command(["search", word])) };
}
