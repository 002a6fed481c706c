import { routeOf } from "../channels/open.ts";
import type { Agent } from "../config/agent.ts";
import type { Answer } from "../harnesses/answer.ts";
import { addDelivery, type Delivery } from "../queue/deliveries.ts";
import type { Job } from "../queue/jobs.ts";
import type { Outgoing } from "../queue/message.ts";
import type { Queue } from "../queue/open.ts";
import { addReminder, dropReminder, type Reminder, selectReminders } from "../queue/reminders.ts";
import { shorten } from "../system/text.ts";
import { localIso, localMinute, MINUTE, parseIsoTime } from "../system/time.ts";
import type { Runtime } from "./runtime.ts";
import { answerChannel } from "./snapshot.ts";

const MOST_WAITING = 200;
const MAX_TEXT = 4000;
const MOST_SHOWN = 50;
const LATE_AFTER = 2 * MINUTE;

/** A reminder goes where the answer went. One set at the terminal goes to `post`. */
function placeOf(agent: Agent, { request }: Job) {
  const channel = answerChannel(agent, request) ?? agent.post;
  const message = channel === request.channel ? request.message : undefined;
  return { channel, conversation: message?.conversation ?? "", reply_to: message?.id ?? "" };
}

export function remindersIn(queue: Queue, channel: string, conversation: string): Reminder[] {
  return selectReminders(queue, "channel = ? AND conversation = ?", channel, conversation);
}

function ownReminders(queue: Queue, agent: Agent, job: Job): Reminder[] {
  const { channel = "", conversation } = placeOf(agent, job);
  return remindersIn(queue, channel, conversation).filter((reminder) => reminder.agent === agent.name);
}

/** What a prompt needs to set reminders, or to take them back. */
export function reminderContext({ queue, clock }: Runtime, agent: Agent, job: Job) {
  if (!agent.reminders) return undefined;
  const shown = ownReminders(queue, agent, job).slice(0, MOST_SHOWN);
  return {
    now: localIso(clock.now()),
    weekday: new Date(clock.now()).toLocaleDateString("en-US", { weekday: "long" }),
    timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
    reminders: shown.map(({ id, due, message }) => ({
      id: id.slice(0, 8),
      at: localIso(due),
      text: shorten(message.text, 200),
    })),
  };
}

/** Sets and drops what an answer asks for. Gives its text, which owns up to any that could not be set. */
export function applyReminders(
  queue: Queue,
  agent: Agent,
  job: Job,
  { text, remind = [], unremind = [] }: Answer,
): string {
  if (remind.length + unremind.length === 0) return text;
  for (const { id } of ownReminders(queue, agent, job)) {
    if (unremind.includes(id.slice(0, 8)) || unremind.includes(id)) dropReminder(queue, id);
  }
  const refusals = new Set(remind.flatMap((wanted) => trySetting(queue, agent, job, wanted) ?? []));
  return [text, ...[...refusals].map((why) => `A reminder was not set: ${why}.`)].filter(Boolean).join("\n\n");
}

function trySetting(
  queue: Queue,
  agent: Agent,
  job: Job,
  { at, text }: { at: string; text: string },
): string | undefined {
  const { channel, ...thread } = placeOf(agent, job);
  const due = parseIsoTime(at.trim());
  if (!channel) return `${agent.name} has no post channel to send it on`;
  if (due === undefined) return "its time could not be read";
  if (text.trim() === "") return "it had no text";
  const waiting = queue.value<number>("SELECT count(*) FROM reminders WHERE agent = ?", agent.name) ?? 0;
  if (waiting >= MOST_WAITING) return `${MOST_WAITING} are already waiting`;
  addReminder(queue, { agent: agent.name, channel, due, message: { ...thread, text: shorten(text, MAX_TEXT) } });
  return undefined;
}

/** Turns each reminder that is due into a delivery, in one commit, so that it is sent once. */
export function sendDueReminders({ queue, clock, config }: Runtime, assistants: string[]): void {
  // A promise that was made is kept even if its assistant is gone.
  const isOurs = ({ agent }: Reminder) => assistants.includes(config().assistants.has(agent) ? agent : "");
  const due = () => selectReminders(queue, "due <= ?", clock.now()).filter(isOurs);
  if (due().length === 0) return;
  queue.transaction(() => {
    for (const { id, agent, channel, due: meant, message } of due()) {
      const route = routeOf(config().channels.get(channel));
      const lane = config().assistants.has(agent) ? agent : "";
      addDelivery(queue, { id, kind: "reminder", agent, lane, channel, route, message, meant }, clock.now());
      dropReminder(queue, id);
    }
  });
}

/** A delivery as it goes out now. Only then is it known whether a reminder is late. */
export function wordingOf({ kind, message, meant }: Delivery, now: number): Outgoing {
  if (kind !== "reminder" || meant === null) return message;
  const lateness = now - meant > LATE_AFTER ? ` (late: it was due at ${localMinute(meant)})` : "";
  return { ...message, text: `Reminder${lateness}: ${message.text}` };
}
