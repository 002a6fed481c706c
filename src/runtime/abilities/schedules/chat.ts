import { routeOf } from "../../../channels/open.ts";
import { programOf } from "../../../config/agent.ts";
import { personOf, spaceOfMessage } from "../../../config/people.ts";
import type { Config } from "../../../config/schema.ts";
import type { Conversation } from "../../../queue/chats.ts";
import { addDelivery, type Delivery, deliveriesInState } from "../../../queue/deliveries.ts";
import { rememberAnswer } from "../../../queue/history.ts";
import { LOCAL } from "../../../queue/jobs.ts";
import type { SavedSchedule } from "../../../queue/schedules.ts";
import type { Tx } from "../../../queue/store.ts";
import { formatTime } from "../../../system/time.ts";
import type { Needs } from "../../jobs/context.ts";
import { groupOf } from "../../jobs/schedules.ts";
import { hasSpaces, spacesOfPeople, unnamedSchedule } from "../../jobs/spaces.ts";
import { isFromOwner, ownersChats } from "../../outbox/addresses.ts";
import { tellOnce } from "../../outbox/notices.ts";
import { tellChatOnce } from "../../outbox/schedule-notices.ts";

// The chat that a schedule reports to, and what can come between them.

type Dependencies = Needs<"config" | "store">;

/** Nobody watches a terminal, so one that was set there goes to `post`, or else to where its owner last wrote. */
export function chatOf(runtime: Dependencies, schedule: SavedSchedule): Conversation {
  const config = runtime.config();
  const { chat, agent, settings, space } = schedule;
  if (chat.channel !== LOCAL || schedule.staysLocal) return { channel: chat.channel, conversation: chat.conversation };
  const post = (settings ?? config.assistants.get(agent))?.post;
  const elsewhere = [
    post ? { channel: post, conversation: "" } : undefined,
    ...ownersChats(runtime).filter((one) => !whyUnreachable(runtime, { chat: one, space })),
  ];
  const sending = elsewhere.find((one) => one && routeOf(config.channels.get(one.channel)));
  const { channel, conversation } = sending ?? chat;
  return { channel, conversation };
}

export function whyUnreachable(runtime: Dependencies, { chat, space }: Pick<SavedSchedule, "chat" | "space">) {
  const config = runtime.config();
  const { channel, sender } = chat;
  if (channel === LOCAL) return undefined;
  if (!routeOf(config.channels.get(channel))) return `bf.yaml has no channel ${channel} that can send`;
  if (sender === undefined) return undefined;
  const isKnown = isFromOwner(config, channel, { sender }) || personOf(config, channel, sender) !== undefined;
  if (!isKnown) return "whoever set it is not among the owners or people in bf.yaml";
  if (!hasSpaces(runtime.store, config)) return undefined;
  const holders = spacesOfPeople(runtime.store, config).values();
  const isSameSpace = spaceOfMessage(config, holders, channel, { ...chat, sender }) === space;
  return isSameSpace ? undefined : "whoever set it no longer owns it, after a change to people in bf.yaml";
}

/** Why it cannot run under these settings, if it cannot. A reminder needs no assistant. */
export function obstacleOf(runtime: Dependencies, schedule: SavedSchedule): string | undefined {
  const { agent, text } = schedule;
  const unreachable = whyUnreachable(runtime, schedule);
  if (unreachable || text || programOf(agent)) return unreachable;
  const config = runtime.config();
  const hasAbility = config.assistants.get(agent)?.abilities?.includes("schedules");
  return (
    obstacleOfAssistant(config, agent) ?? (hasAbility ? undefined : `${agent} does not have the ability schedules`)
  );
}

export function obstacleOfAssistant({ assistants }: Config, name: string): string | undefined {
  const assistant = assistants.get(name);
  return assistant?.enabled ? undefined : `the assistant ${name} is ${assistant ? "disabled" : "not in bf.yaml"}`;
}

/** Tells its chat, or the owner when that is out of reach. `occasion` tells one missed run from another. */
export function tellOfObstacle(
  runtime: Dependencies,
  schedule: SavedSchedule,
  obstacle: string,
  occasion: string,
): void {
  const key = `obstacle ${occasion} ${obstacle}`;
  const named = `The schedule ${schedule.name}`;
  const rest = `did not run, since ${obstacle}. It will run once that is fixed, or you set it again.`;
  const unnamed = unnamedSchedule(runtime.store, runtime.config(), schedule.space);
  if (whyUnreachable(runtime, schedule)) tellOnce(runtime, key, `${unnamed ? `A ${unnamed}` : named} ${rest}`);
  else tellChatOnce(runtime, key, `${named} ${rest}`, chatOf(runtime, schedule));
}

/** Gives its delivery, unless the chat is a local one. */
export function sendReminder(
  tx: Tx,
  runtime: Dependencies,
  schedule: SavedSchedule,
  scheduledFor: number,
): Delivery | undefined {
  const config = runtime.config();
  const { agent, text = "" } = schedule;
  const where = chatOf(runtime, schedule);
  const { channel, conversation } = where;
  if (channel === LOCAL) {
    const entry = { role: "assistant", sender: agent, time: formatTime(tx.now), text: `Reminder: ${text}` } as const;
    rememberAnswer(tx, where, entry, {});
    return undefined;
  }
  // Times that pass while the channel is down make one late reminder, as those of a sleep do.
  const waiting = waitingToBeSent(tx, where, text);
  if (waiting) return waiting;
  const route = routeOf(config.channels.get(channel));
  const message = { text, conversation, reply_to: "" };
  const dispatchGroup = groupOf(config, schedule);
  return addDelivery(tx, { kind: "reminder", agent, dispatchGroup, channel, route, message, scheduledFor });
}

function waitingToBeSent(tx: Tx, where: Conversation, text: string): Delivery | undefined {
  return deliveriesInState(tx, "pending").find(
    ({ kind, channel, message }) =>
      kind === "reminder" &&
      channel === where.channel &&
      message.conversation === where.conversation &&
      message.text === text,
  );
}
