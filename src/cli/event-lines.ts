import type { PeriodicRow, RuntimeEvent } from "../runtime/jobs/events.ts";
import { howToAnswer } from "../runtime/reports/questions.ts";
import { plural } from "../system/text.ts";
import { QUESTION_STATES } from "./question-text.ts";

/** An event in words. */
export function describeEvent(event: RuntimeEvent): string | undefined {
  switch (event.event) {
    case "ready":
      return "Watching. Ctrl-C stops.";
    case "upgraded":
      return "Brainframe was upgraded; restarting once the running work is done";
    case "resumed":
      return "Assistant work resumed";
    case "admitted":
    case "started":
      return `${event.assistant}: ${kindOf(event)} job ${event.job.slice(0, 8)} ${event.event === "admitted" ? "queued" : "started"}`;
    case "job":
      return `${event.assistant}: ${kindOf(event)} job ${event.job.slice(0, 8)} ${outcome(event)}`;
    case "question":
      if (event.state === "open") return howToAnswer(event.assistant, event.question);
      return `${event.assistant}: question ${event.question} ${QUESTION_STATES[event.state]}`;
    case "delivery":
      return `channel ${event.channel}: delivery ${event.delivery.slice(0, 8)} ${outcome(event)}`;
    case "stream":
      return `channel ${event.channel}: stream ${event.state}`;
    case "problem":
      return event.message;
    case "sensor":
      return event.error ? undefined : `sensor ${event.sensor}: ${describeChanges(event)}`;
    case "routine":
      return event.error ? undefined : `routine ${event.routine}: ran`;
    case "program":
      return `program ${event.program}: ${event.state}`;
    case "command":
      return `channel ${event.channel}: /${event.command}`;
    case "webhook":
      return `webhook ${event.webhook}: ${event.url ? `listening at ${event.url}` : "no longer listening"}`;
    case "console":
      return describeConsole(event).join("\n");
    case "dream":
      return `dream: ${event.new_unconfirmed.length} new, ${event.confirmed.length} confirmed, ${event.retired.length} retired`;
    case "solved":
    case "read":
      return undefined;
  }
}

export function describeConsole({ url, outside_url }: { url: string; outside_url?: string }): string[] {
  return [`Console: ${url}`, ...(outside_url ? [`Through your tunnel: ${outside_url}`] : [])];
}

function kindOf({ kind, webhook }: { kind: string; webhook?: string }): string {
  return webhook ? `webhook ${webhook}` : kind;
}

function outcome({ state, error, waits_for }: { state: string; error: string | null; waits_for?: string }): string {
  if (waits_for) return `waits until question ${waits_for} is answered`;
  const said = state === "queued" || state === "pending" ? "will be tried again" : state;
  return error ? `${said}: ${error}` : said;
}

export function describeChanges({ added, updated, unchanged, removed, warnings }: PeriodicRow): string {
  if (added === undefined) return "";
  const counts = `${added} added, ${updated} updated, ${unchanged} unchanged, ${removed} removed`;
  return warnings ? `${counts}, ${plural(warnings.length, "warning")}` : counts;
}
