import type { Delivery } from "../../queue/deliveries.ts";
import { withoutTerminalRemedy } from "../../queue/faults.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Outgoing } from "../../queue/message.ts";
import { oneLine } from "../../system/text.ts";
import { localMinute, MINUTE } from "../../system/time.ts";

// Words for an owner who has a phone in hand, and no terminal.

const MOST_LISTED = 50;
const LATE_AFTER = 2 * MINUTE;

/** Completes "Send …". */
export function choicesFor(id: string): string {
  return `/retry ${id.slice(0, 8)} to try again, or /skip ${id.slice(0, 8)} to give it up`;
}

/** Why an item needs a person, and what they can send. */
export function describeStuck(item: Job | Delivery): string {
  const doubt = "channel" in item ? " It may have arrived." : " It may have done part of the work.";
  const isInDoubt = item.state === "uncertain" && item.attempts > 0;
  return `${withoutTerminalRemedy(item.error)}.${isInDoubt ? doubt : ""}\nSend ${choicesFor(item.id)}.`;
}

export function bulleted(lines: string[]): string {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${oneLine(line)}`).join("\n");
}

/** A delivery as it goes out now. Only then is it known whether a reminder is late. */
export function wordingOf({ kind, message, scheduledFor }: Delivery, now: number): Outgoing {
  if (kind !== "reminder" || scheduledFor === null) return message;
  const lateness = now - scheduledFor > LATE_AFTER ? ` (late: it was due at ${localMinute(scheduledFor)})` : "";
  return { ...message, text: `Reminder${lateness}: ${message.text}` };
}
