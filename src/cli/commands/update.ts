import { update as runCycle } from "../../runtime/update.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { runtimeOptions, type SelectorOptions, selectionOf } from "../context.ts";
import { fail, paragraphs, print, table } from "../output.ts";
import { undelivered } from "../trouble.ts";

type Cycle = Awaited<ReturnType<typeof runCycle>>;

export async function update(options: SelectorOptions & { dryRun?: boolean }) {
  const cycle = await runCycle(runtimeOptions(options), selectionOf(options), options.dryRun ?? false);
  print(options, cycle, show);
  for (const { assistant, error } of cycle.assistants) {
    if (error) fail(assistant ? `assistant ${assistant}: ${error}` : error);
  }
  for (const trouble of cycle.deliveries.map(undelivered)) if (trouble) fail(trouble);
}

function show({ assistants, deliveries, notes }: Cycle): string {
  const rows = [
    ...assistants.map((row) => ["assistant", row.assistant, row.status, shorten(oneLine(row.text ?? ""), 60)]),
    ...deliveries.map((delivery) => ["channel", delivery.channel, delivery.state]),
  ];
  return paragraphs(table(rows), notes.join("\n")) || "Nothing is due.";
}
