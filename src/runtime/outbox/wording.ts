import type { Delivery } from "../../queue/deliveries.ts";
import type { Job } from "../../queue/jobs.ts";
import { oneLine } from "../../system/text.ts";

// Words for an owner who has a phone in hand, and no terminal.

const MOST_LISTED = 50;
/** A remedy that a chat command replaces. */
const SHELL_REMEDY = /; [^;]*?\b(bf queue|bf brain brief|retrying|cancel the job)\b[^;)]*/g;

export function withoutShellRemedy(error: string | null): string {
  return (error ?? "").replace(SHELL_REMEDY, "");
}

export function choicesFor(id: string): string {
  return `/retry ${id.slice(0, 8)} or /skip ${id.slice(0, 8)}`;
}

/** Why an item needs a person, and what they can send. */
export function describeStuck(item: Job | Delivery): string {
  const doubt = "channel" in item ? " It may have arrived." : " It may have done part of the work.";
  return `${withoutShellRemedy(item.error)}.${item.state === "uncertain" && item.attempts > 0 ? doubt : ""}\nSend ${choicesFor(item.id)}`;
}

export function bulleted(lines: string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${oneLine(line)}`).join("\n");
}
