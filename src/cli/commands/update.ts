import { howToAnswer } from "../../runtime/reports/questions.ts";
import { update as runCycle } from "../../runtime/service/update.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { openUnattended, runtimeOptions, type SelectorOptions, selectionOf } from "../context.ts";
import { describeChanges } from "../event-lines.ts";
import { fail, isForPeople, paragraphs, print, printError, table } from "../output.ts";
import { undelivered } from "../undelivered.ts";

type Cycle = Awaited<ReturnType<typeof runCycle>>;

export async function update(options: SelectorOptions & { dryRun?: boolean }) {
  const { dryRun = false } = options;
  const open = dryRun ? undefined : openUnattended;
  const cycle = await runCycle(runtimeOptions(options, open), selectionOf(options), dryRun);
  print(options, cycle, show);
  if (!isForPeople(options)) for (const note of cycle.notes) printError(note);
  for (const { assistant, question } of cycle.assistants) if (question) printError(howToAnswer(assistant, question));
  for (const problem of problemsOf(cycle)) if (problem) fail(problem);
}

function problemsOf({ sensors, routines, programs, assistants, deliveries }: Cycle) {
  return [
    ...[...sensors, ...routines, ...programs].map(({ error }) => error),
    ...assistants.map(({ assistant, error }) => (assistant && error ? `assistant ${assistant}: ${error}` : error)),
    ...deliveries.map(undelivered),
  ];
}

function show({ sensors, routines, programs, assistants, deliveries, notes }: Cycle): string {
  const rows = [
    ...sensors.map((row) => ["sensor", row.sensor ?? "", row.status, describeChanges(row)]),
    ...routines.map((row) => ["routine", row.routine ?? "", row.status]),
    ...assistants.map((row) => [
      "assistant",
      row.assistant,
      row.status,
      shorten(oneLine(row.text ?? row.schedule ?? row.kind ?? ""), 60),
    ]),
    ...programs.map((row) => ["program", row.program, row.status]),
    ...deliveries.map((delivery) => ["channel", delivery.channel, delivery.state]),
  ];
  return paragraphs(table(rows), notes.join("\n")) || "Nothing is due.";
}
