import { routeOf } from "../../../channels/open.ts";
import type { Agent } from "../../../config/agent.ts";
import type { Answer } from "../../../harnesses/answer.ts";
import { addDelivery, type Delivery } from "../../../queue/deliveries.ts";
import type { Job } from "../../../queue/jobs.ts";
import type { Outgoing } from "../../../queue/message.ts";
import type { Queue } from "../../../queue/open.ts";
import { addReminder, countReminders, dropReminder, type Reminder, selectReminders } from "../../../queue/reminders.ts";
import { shorten } from "../../../system/text.ts";
import { localIso, localMinute, MINUTE, parseIsoTime } from "../../../system/time.ts";
import { localZoneName } from "../../../system/zone.ts";
import { answerChannel } from "../../jobs/snapshot.ts";
import type { Runtime } from "../../service/runtime.ts";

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
    weekday: new Date(clock.now()).toDateString().slice(0, 3),
    timezone: localZoneName(clock.now()),
    reminders: shown.map(({ id, due, message }) => ({
      id: id.slice(0, 8),
      at: localIso(due),
      text: shorten(message.text, 200),
    })),
  };
}

/** Sets and drops what an answer asks for. Gives its text, which owns up to what could not be done. */
export function applyReminders(queue: Queue, agent: Agent, job: Job, answer: Answer): string {
  const { text, remind = [], unremind = [] } = answer;
  const notDropped = [...new Set(unremind)].flatMap((id) => tryDropping(queue, agent, job, id) ?? []);
  const notSet = remind.flatMap((wanted) => trySetting(queue, agent, job, wanted) ?? []);
  const apologies = new Set([
    ...notDropped.map((why) => `A reminder was not dropped: ${why}.`),
    ...notSet.map((why) => `A reminder was not set: ${why}.`),
  ]);
  return [text, ...apologies].filter(Boolean).join("\n\n");
}

/** Gives the reason when it cannot. */
function tryDropping(queue: Queue, agent: Agent, job: Job, name: string): string | undefined {
  const reminder = ownReminders(queue, agent, job).find(({ id }) => id === name || id.slice(0, 8) === name);
  if (!reminder) return "it is not waiting in this chat";
  dropReminder(queue, reminder.id);
  return undefined;
}

/** Gives the reason when it cannot. */
function trySetting(queue: Queue, agent: Agent, job: Job, wanted: { at: string; text: string }): string | undefined {
  const { channel, ...thread } = placeOf(agent, job);
  const due = parseIsoTime(wanted.at.trim());
  const text = shorten(wanted.text, MAX_TEXT);
  if (!channel) return `${agent.name} has no post channel to send it on`;
  if (due === undefined) return "its time could not be read";
  if (text.trim() === "") return "it had no text";
  const own = selectReminders(queue, "agent = ? AND due = ?", agent.name, due);
  // A model may restate a reminder that its context lists.
  const isSame = (one: Reminder) =>
    one.channel === channel && one.message.conversation === thread.conversation && one.message.text === text;
  if (own.some(isSame)) return undefined;
  if (countReminders(queue, agent.name) >= MOST_WAITING) return `${MOST_WAITING} are already waiting`;
  addReminder(queue, { agent: agent.name, channel, due, message: { ...thread, text } });
  return undefined;
}

/** Turns each reminder that is due into a delivery, in one commit, so that it is sent once. */
export function sendDueReminders({ queue, clock, config }: Runtime, lanes: string[]): void {
  // A promise is kept even if its assistant is gone, in the lane of no agent.
  const laneFor = (agent: string) => (config().assistants.has(agent) ? agent : "");
  const due = () =>
    selectReminders(queue, "due <= ?", clock.now()).filter(({ agent }) => lanes.includes(laneFor(agent)));
  if (due().length === 0) return;
  queue.transaction(() => {
    for (const { id, agent, channel, due: meant, message } of due()) {
      const route = routeOf(config().channels.get(channel));
      addDelivery(
        queue,
        { id, kind: "reminder", agent, lane: laneFor(agent), channel, route, message, meant },
        clock.now(),
      );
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
