import { personOf } from "../../config/people.ts";
import type { Config } from "../../config/schema.ts";
import { loadBody, loadOutput } from "../../queue/bodies.ts";
import { findChat } from "../../queue/chats.ts";
import type { Delivery } from "../../queue/deliveries.ts";
import { findJob, type Job, LOCAL } from "../../queue/jobs.ts";
import type { Message } from "../../queue/message.ts";
import type { Reader } from "../../queue/store.ts";
import { oneLine, plural, shorten } from "../../system/text.ts";
import type { Needs } from "../jobs/context.ts";
import { isFromOwner } from "../outbox/addresses.ts";

// Jobs and sends in a person's words. These hold private text.

const LONGEST_TITLE = 120;
const LAST_LINES = 12;
const LONGEST_ENDING = 2000;

export function titleOfText(text: string): string {
  return shorten(oneLine(text.trimStart().slice(0, 10 * LONGEST_TITLE)), LONGEST_TITLE);
}

/** The words that it was given, if any. */
export function askedOf({ request: { message, input, wake, prompt } }: Pick<Job, "request">): string {
  return message?.text || input || wake?.reason || prompt || "";
}

export function titleOfJob(job: Pick<Job, "request" | "agent">): string {
  const { task, schedule, webhook, message } = job.request;
  if (webhook) return `${webhook.name}: ${plural(webhook.events, "event")}`;
  const files = message?.attachments?.map(({ name }) => name).join(", ");
  return titleOfText(task?.title ?? schedule ?? (askedOf(job) || files || "")) || `A run of ${job.agent}`;
}

/** Who wrote a message on a channel. */
export function nameOfSender(config: Config, channel: string, message: Pick<Message, "sender">): string {
  const { sender } = message;
  return personOf(config, channel, sender) ?? (isFromOwner(config, channel, message) ? "you" : sender);
}

/** "From Sam on telegram". Undefined unless a message on a channel started the job. */
export function senderLabel(config: Config, { request: { channel, message } }: Job): string | undefined {
  if (!channel || !message || channel === LOCAL) return undefined;
  return `From ${nameOfSender(config, channel, message)} on ${channel}`;
}

/** Completes "a message to …". */
export function recipientOf({ store, config }: Needs<"store" | "config">, delivery: Delivery): string {
  const { channel, receipt, message } = delivery;
  const conversation = message.conversation || receipt?.conversation;
  if (!conversation) return "the channel's usual chat";
  const { request } = findJob(store, delivery.job) ?? {};
  const asked = request?.message ?? request?.task;
  if (asked?.group) return `the group ${conversation}`;
  // A private chat often has its person's id.
  const { sender = conversation } = asked ?? {};
  const name = nameOfSender(config(), channel, { sender });
  if (asked || name !== sender) return name === "you" && name !== sender ? `you (${sender})` : name;
  const title = findChat(store, { channel, conversation })?.title;
  return title ? `the chat “${title}” (${conversation})` : `the chat ${conversation}`;
}

/** The end of what the harness said of its failure, or else of what it printed. */
export function lastLinesOf(store: Reader, job: Job): string | undefined {
  if (job.error === null) return undefined;
  const printed = () => loadOutput(store, job)?.subarray(-LONGEST_ENDING).toString();
  const said = loadBody(store, job, "harness_error") ?? (job.state === "queued" ? undefined : printed());
  return said?.trim().slice(-LONGEST_ENDING).split("\n").slice(-LAST_LINES).join("\n") || undefined;
}
