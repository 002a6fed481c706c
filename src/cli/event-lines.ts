import type { RuntimeEvent, TaskRow } from "../runtime/jobs/events.ts";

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
      return `${event.assistant}: ${event.kind} job ${event.job.slice(0, 8)} ${event.event}`;
    case "job":
      return `${event.assistant}: ${event.kind} job ${event.job.slice(0, 8)} ${outcome(event)}`;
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
    case "console":
      return `Console: ${event.url}`;
    case "dream":
      return `dream: ${event.new_unconfirmed.length} new, ${event.confirmed.length} confirmed, ${event.retired.length} retired`;
    case "solved":
    case "read":
      return undefined;
  }
}

function outcome({ state, error }: { state: string; error: string | null }): string {
  const said = state === "queued" || state === "pending" ? "will be tried again" : state;
  return error ? `${said}: ${error}` : said;
}

export function describeChanges({ added, updated, unchanged, removed }: TaskRow): string {
  return added === undefined ? "" : `${added} added, ${updated} updated, ${unchanged} unchanged, ${removed} removed`;
}
