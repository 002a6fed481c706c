import { join } from "node:path";
import type { Brain } from "../../config/brain.ts";
import type { RuntimeEvent } from "../../runtime/jobs/events.ts";
import { EVERYTHING } from "../../runtime/jobs/selection.ts";
import { Watch } from "../../runtime/service/watch.ts";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { say } from "../output.ts";
import { writeToChannel } from "./scratch-brain.ts";

const MESSAGES = [
  "What needs my attention today?",
  "Please drop the emoji.",
  "Again, no emoji in answers.",
  "I really do not want emoji.",
  "And what about tomorrow?",
];

/** Writes each message to the channel once the one before has its answer, and narrates what watch reports. */
export async function tour(brain: Brain, interrupted: AbortSignal): Promise<void> {
  const messages = [...MESSAGES];
  const finished = new AbortController();
  const step = (label: string, text: string) => say(`  ${label.padEnd(14)}${text}`);
  let problem: string | undefined;
  let answers = 0;

  function writeNext() {
    const text = messages.shift();
    if (text === undefined) return finished.abort();
    step("you write", text);
    writeToChannel(brain, text);
  }

  function report(event: RuntimeEvent) {
    if (event.event === "ready") writeNext();
    for (const [label, text] of narrate(event, answers === 0)) step(label, text);
    if (event.event === "delivery" && event.state === "delivered") {
      step("delivered", `${readIfPresent(join(brain.root, "outbox.txt"))}\n`);
      answers++;
      writeNext();
    }
    problem ??= problemIn(event);
    if (problem) finished.abort();
  }

  const stopping = AbortSignal.any([finished.signal, interrupted]);
  await new Watch({ brain, report, stopping }, { ...EVERYTHING, assistants: ["helper"] }).run();
  if (problem) throw new Failure(`the demo failed: ${problem}`);
}

/** The queue's steps are told for the first message only. */
function narrate(event: RuntimeEvent, isFirst: boolean): [label: string, text: string][] {
  if (event.event === "dream") {
    return event.new_unconfirmed.map((id) => [
      "learned",
      `three corrections became the rule Brain/preferences/${id}.md`,
    ]);
  }
  if (!isFirst) return [];
  if (event.event === "admitted") return [["acknowledged", `job ${event.job.slice(0, 8)} is safe in the queue`]];
  if (event.event !== "job" || event.state !== "done") return [];
  return [
    ["answered", "by the stand-in harness"],
    ["recorded", `as ${event.record}`],
  ];
}

function problemIn(event: RuntimeEvent): string | undefined {
  if (event.event === "problem") return event.message;
  return "error" in event ? (event.error ?? undefined) : undefined;
}
