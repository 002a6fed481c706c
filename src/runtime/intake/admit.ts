import type { Config } from "../../config/schema.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { beingSent } from "../../queue/deliveries.ts";
import { attachmentsOf, rememberMessage } from "../../queue/history.ts";
import { MAX_UNFINISHED, MAX_WITH_RESERVE, requireRoom } from "../../queue/items.ts";
import { addJob, type Job, type JobRequest, moveJob } from "../../queue/jobs.ts";
import { MAX_TEXT, type Message } from "../../queue/message.ts";
import { loadProgress } from "../../queue/progress.ts";
import { seeOnce, wasSeen } from "../../queue/seen.ts";
import { describe } from "../../system/failure.ts";
import { longerThan } from "../../system/text.ts";
import { parseIsoTime } from "../../system/time.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { controllersOn, noteHome } from "../outbox/addresses.ts";
import { explainHold } from "../outbox/notices.ts";
import { promptContextOf } from "../runs/prompt-context.ts";
import type { Runtime } from "../service/runtime.ts";
import { commandIn, runCommand } from "./commands.ts";

const MAYBE_ANSWERED = "it was written before this queue was restored or begun, and may have been answered already";

/** Makes a job of a message for each assistant that has not had it, unless it is an echo or a command. Call it in a transaction. */
export function admitMessage(runtime: Runtime, channel: string, message: Message, assistants: string[]): Job[] {
  const { queue, clock } = runtime;
  if (message.own || wasSeen(queue, channel, message, "receipt")) return [];
  const isNewTo = (name: string) => seeOnce(queue, channel, message, `assistant:${name}`, clock.now());
  const recipients = assistants.filter(isNewTo);
  if (recipients.length === 0) return [];
  const config = runtime.config();
  const controllers = controllersFor(config, channel, message);
  for (const name of controllers) noteHome(runtime, name, channel, message);
  const order = controllers.length > 0 && commandIn(message);
  if (!order) return recipients.map((name) => admitFor(runtime, name, channel, message));
  // Two assistants may read it in batches of their own.
  const isUnanswered = seeOnce(queue, channel, message, "command", clock.now());
  if (isUnanswered) runCommand({ runtime, channel, message, controllers }, order);
  return [];
}

/** Those that take this sender's commands. */
export function controllersFor(config: Config, channel: string, message: Pick<Message, "sender">): string[] {
  return isFromOwner(config, channel, message) ? controllersOn(config, channel) : [];
}

export function isFromOwner({ owners }: Config, channel: string, { sender }: Pick<Message, "sender">): boolean {
  return owners.includes(`${channel}:${sender}`);
}

function admitFor(runtime: Runtime, assistant: string, channel: string, received: Message): Job {
  const { queue } = runtime;
  const now = runtime.clock.now();
  const { cursor: _cursor, own: _own, ...message } = withQuotedFiles(runtime, channel, received);
  const request: JobRequest = { start: Math.min(parseIsoTime(message.time) ?? now, now), end: now, channel, message };
  if (isFromOwner(runtime.config(), channel, message)) request.isFromOwner = true;
  const snapshot = takeSnapshot(runtime, assistant, request);
  const error = whyUnanswerable(request, snapshot.template);
  if (!error) request.position = rememberMessage(queue, channel, message, now);

  const carriesCommands = controllersOn(runtime.config(), channel).length > 0;
  requireRoom(queue, carriesCommands ? MAX_WITH_RESERVE : MAX_UNFINISHED);
  const line = JSON.stringify([assistant, channel, message.conversation]);
  const job = addJob(queue, { kind: "input", request, snapshot, line }, now);
  explainHold(runtime, job);
  if (error) return moveJob(queue, job, { state: "failed", error }, now);
  const predatesRestore = request.start < Math.min(loadProgress(queue, "restore", "")?.at ?? 0, now);
  return predatesRestore ? moveJob(queue, job, { state: "uncertain", error: MAYBE_ANSWERED }, now) : job;
}

/** A reply comes with the files of the message that it answers, which may have left the history that a prompt shows. */
function withQuotedFiles({ queue }: Runtime, channel: string, message: Message): Message {
  const { conversation, reply_to, attachments = [] } = message;
  // A provider that hands them over knows best, such as which photo of an album is meant.
  if (!reply_to || attachments.some(({ quoted, path }) => quoted && path)) return message;
  const earlier = attachmentsOf(queue, { channel, conversation }, reply_to);
  const missing = earlier.filter(
    (one) => !attachments.some(({ path, note }) => path === one.path && note === one.note),
  );
  // Without those that it only quoted, or a chain of replies would gather ever more.
  const quoted = missing.filter((one) => !one.quoted).map((one) => ({ ...one, quoted: true }));
  return quoted.length > 0 ? { ...message, attachments: [...attachments, ...quoted] } : message;
}

function whyUnanswerable(request: JobRequest, template = ""): string | undefined {
  const remedy = "cancel the job to unblock its conversation";
  if (longerThan(request.message?.text ?? "", MAX_TEXT))
    return `the message's text is over 32,768 characters; ${remedy}`;
  try {
    composePrompt(template, promptContextOf({ kind: "input", request }));
    return undefined;
  } catch (error) {
    return `${describe(error)}, or ${remedy}`;
  }
}

/** A provider can echo our own message before its send returns. Only the receipt tells, so wait for that. */
export async function awaitPossibleEcho(runtime: Runtime, channel: string, messages: Message[]): Promise<void> {
  for (;;) {
    const sending = beingSent(runtime.queue, channel);
    const mayEcho = sending && messages.some(({ text, own }) => !own && text.trim() === sending.message.text.trim());
    if (!mayEcho || !runtime.processes.isAlive(sending.owner ?? "") || runtime.stopping.aborted) return;
    await runtime.clock.sleep(20);
  }
}
