import * as z from "zod";
import { routeOf } from "../../../channels/open.ts";
import type { Agent } from "../../../config/agent.ts";
import type { MadeChange } from "../../../queue/changes.ts";
import { addDelivery } from "../../../queue/deliveries.ts";
import type { Job } from "../../../queue/jobs.ts";
import {
  addReminder,
  countReminders,
  dropReminder,
  listReminders,
  type Reminder,
  remindersIn,
} from "../../../queue/reminders.ts";
import type { Reader, Tx } from "../../../queue/store.ts";
import { shorten } from "../../../system/text.ts";
import { localIso, parseIsoTime } from "../../../system/time.ts";
import type { Needs } from "../../jobs/context.ts";
import { answerChannel } from "../../jobs/snapshot.ts";
import type { Ability } from "../ability.ts";
import { presentTime } from "../present-time.ts";
import { changeOf, reminderChange } from "./change.ts";

const MOST_WAITING = 200;
export const MAX_TEXT = 4000;
const MOST_SHOWN = 50;

const members = {
  remind: z
    .array(
      z.strictObject({
        at: z
          .string()
          .describe("ISO 8601, such as 2027-03-01T19:00. Without an offset, it is in the context's timezone."),
        text: z.string().describe("What the owner will read then."),
      }),
    )
    .describe("Reminders to send later, as they are. Usually empty."),
  unremind: z.array(z.string()).describe("The ids of pending reminders to drop."),
};

/** An agent with `reminders` may set messages that are sent later, without a model. */
export const reminders: Ability<typeof members> = {
  members: (agent) => (agent.reminders ? members : undefined),

  prompt: (context, { agent, job }) => (agent.reminders ? { calendar: calendarOf(context, agent, job) } : {}),

  async screen(answer, guard) {
    if (!answer.remind) return answer;
    const remind = await Promise.all(answer.remind.map(async (one) => ({ ...one, text: await guard(one.text) })));
    return { ...answer, remind };
  },

  commit(tx, { agent, job }, { remind = [], unremind = [] }) {
    const dropped = [...new Set(unremind)].map((id) => tryDropping(tx, agent, job, id));
    const set = remind.map((wanted) => trySetting(tx, agent, job, wanted));
    const corrections = new Set([
      ...dropped.flatMap(({ whyNot }) => (whyNot ? `A reminder was not dropped: ${whyNot}.` : [])),
      ...set.flatMap(({ whyNot }) => (whyNot ? `A reminder was not set: ${whyNot}.` : [])),
    ]);
    return { corrections: [...corrections], made: [...dropped, ...set].flatMap(({ made }) => made ?? []) };
  },

  replyChanges: [reminderChange],

  /** Each becomes a delivery in the commit that drops it, so that it is sent once. */
  sendDue({ store, clock, config }, groups) {
    // A promise is kept even if its assistant is gone, in the group of no agent.
    const groupOf = (agent: string) => (config().assistants.has(agent) ? agent : "");
    const due = () => listReminders(store, clock.now()).filter(({ agent }) => groups.includes(groupOf(agent)));
    if (due().length === 0) return;
    store.commit((tx) => {
      for (const { due: scheduledFor, ...reminder } of due()) {
        const route = routeOf(config().channels.get(reminder.channel));
        addDelivery(tx, { ...reminder, kind: "reminder", dispatchGroup: groupOf(reminder.agent), route, scheduledFor });
        dropReminder(tx, reminder.id);
      }
    });
  },
};

/** A reminder goes where the answer went. One set at the terminal goes to `post`. */
function destinationOf(agent: Agent, { request }: Job) {
  const channel = answerChannel(agent, request) ?? agent.post;
  const message = channel === request.channel ? request.message : undefined;
  const chat = message ?? (channel === request.reportTo?.channel ? request.reportTo : undefined);
  return { channel, conversation: chat?.conversation ?? "", reply_to: message?.id ?? "" };
}

function ownReminders(store: Reader, agent: Agent, job: Job): Reminder[] {
  const { channel = "", conversation } = destinationOf(agent, job);
  const conversations = new Set([conversation, job.request.seenChat?.conversation ?? conversation]);
  const waiting = [...conversations].flatMap((one) => remindersIn(store, channel, one));
  return waiting.filter((reminder) => reminder.agent === agent.name).sort((a, b) => a.due - b.due);
}

/** What a prompt needs to set reminders, or to take them back. */
function calendarOf({ store, clock }: Needs<"store" | "clock">, agent: Agent, job: Job) {
  const shown = ownReminders(store, agent, job).slice(0, MOST_SHOWN);
  return {
    ...presentTime(clock.now()),
    reminders: shown.map(({ id, due, message }) => ({
      id: id.slice(0, 8),
      at: localIso(due),
      text: shorten(message.text, 200),
    })),
  };
}

/** Has neither member when there was nothing to do. */
interface Tried {
  made?: MadeChange;
  whyNot?: string;
}

function tryDropping(tx: Tx, agent: Agent, job: Job, name: string): Tried {
  if (job.request.webhook) return { whyNot: "a webhook's run cannot drop one" };
  const reminder = ownReminders(tx, agent, job).find(({ id }) => id === name || id.slice(0, 8) === name);
  if (!reminder) return { whyNot: "it is not waiting in this chat" };
  dropReminder(tx, reminder.id);
  return { made: changeOf("dropped", reminder, tx.now) };
}

function trySetting(tx: Tx, agent: Agent, job: Job, wanted: { at: string; text: string }): Tried {
  const { channel, ...thread } = destinationOf(agent, job);
  const due = parseIsoTime(wanted.at.trim());
  const text = shorten(wanted.text, MAX_TEXT);
  if (!channel)
    return { whyNot: `there is no chat to send it to; in bf.yaml, give ${agent.name} a channel under post` };
  if (due === undefined) return { whyNot: "its time could not be read" };
  if (text.trim() === "") return { whyNot: "it had no text" };
  // A model may restate a reminder that its context lists.
  if (ownReminders(tx, agent, job).some((one) => one.due === due && one.message.text === text)) return {};
  if (countReminders(tx, agent.name) >= MOST_WAITING) return { whyNot: `${MOST_WAITING} are already waiting` };
  const reminder = addReminder(tx, { agent: agent.name, channel, due, message: { ...thread, text } });
  return { made: changeOf("set", reminder, tx.now) };
}
