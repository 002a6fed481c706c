import { asTextOnly } from "../../channels/document.ts";
import { personOf } from "../../config/people.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { beingSent } from "../../queue/deliveries.ts";
import { queueFault } from "../../queue/faults.ts";
import { attachmentsOf, rememberMessage } from "../../queue/history.ts";
import { MAX_UNFINISHED, MAX_WITH_RESERVE, requireRoom } from "../../queue/items.ts";
import { addJob, type Job, type JobRequest, moveJob } from "../../queue/jobs.ts";
import { MAX_TEXT, type Message } from "../../queue/message.ts";
import { loadProgress } from "../../queue/progress.ts";
import { seeOnce, wasSeen } from "../../queue/seen.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { awaitTranscript } from "../../queue/transcripts.ts";
import { Failure } from "../../system/failure.ts";
import { longerThan } from "../../system/text.ts";
import { parseIsoTime } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { claimSpace } from "../jobs/spaces.ts";
import { controllersOn, isFromKnownPerson, isFromOwner, noteHome } from "../outbox/addresses.ts";
import { explainHold } from "../outbox/queue-notices.ts";
import { takePlainMessage } from "../questions/answers.ts";
import { promptContextOf, writerOf } from "../runs/prompt-context.ts";
import { needsTranscript } from "../speech/settings.ts";
import { commandIn, runCommand } from "./commands.ts";
import { takeCode } from "./pairing.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report" | "problems" | "stopping">;

const MAYBE_ANSWERED = "it was written before my data was restored or reset, so it may have been answered already";

/** Makes a job of a message for each assistant that has not had it, unless it is an echo or a command. */
export function admitMessage(
  tx: Tx,
  runtime: Dependencies,
  channel: string,
  message: Message,
  assistants: string[],
): Job[] {
  if (message.own || wasSeen(tx, channel, message, "receipt")) return [];
  const isNewTo = (name: string) => seeOnce(tx, channel, message, `assistant:${name}`);
  const recipients = assistants.filter(isNewTo);
  if (recipients.length === 0) return [];
  if (takeCode(tx, runtime.config(), channel, message)) return [];
  const space = claimSpace(tx, runtime.config(), channel, message);
  const isTaken =
    isFromKnownPerson(runtime.config(), channel, message) && obey(tx, runtime, channel, message, recipients);
  return isTaken ? [] : recipients.map((name) => admitFor(tx, runtime, name, channel, message, space));
}

/** Acts on a known person's message. Gives true for a command or an answer, which no agent is to get as a message. */
function obey(tx: Tx, runtime: Dependencies, channel: string, message: Message, recipients: string[]): boolean {
  const controllers = controllersOn(runtime.config(), channel);
  const isOwner = isFromOwner(runtime.config(), channel, message);
  if (isOwner) noteHome(tx, controllers, channel, message);
  const request = commandIn({ runtime, channel, message, controllers });
  // Two assistants may read it in batches of their own.
  if (wasSeen(tx, channel, message, "command")) return true;
  // What speech says to an open question is known only from its transcript.
  const isSpoken = recipients.some((agent) => needsTranscript(runtime, { agent, request: { channel, message } }));
  if (!request && !(isOwner && !isSpoken && takePlainMessage(tx, runtime, channel, message))) return false;
  seeOnce(tx, channel, message, "command");
  if (request) runCommand({ tx, runtime, channel, message, controllers }, request, controllers[0] ?? recipients[0]);
  return true;
}

function admitFor(
  tx: Tx,
  runtime: Dependencies,
  assistant: string,
  channel: string,
  received: Message,
  space?: string,
): Job {
  const { now } = tx;
  const { cursor: _cursor, own: _own, ...message } = withQuotedFiles(tx, channel, received);
  const request: JobRequest = {
    start: Math.min(parseIsoTime(message.time) ?? now, now),
    end: now,
    channel,
    message,
    space,
    person: personOf(runtime.config(), channel, message.sender),
  };
  if (isFromOwner(runtime.config(), channel, message)) request.isFromOwner = true;
  const isConfigBroken = runtime.problems.list().some(({ kind }) => kind === "config");
  if (request.isFromOwner && isConfigBroken) request.awaitsFixedSettings = true;
  const snapshot = takeSnapshot(runtime, assistant, request);
  const error = whyUnanswerable(request, snapshot.template);
  if (!error) request.position = rememberMessage(tx, channel, message, { ...writerOf(request), space });

  const carriesCommands = controllersOn(runtime.config(), channel).length > 0;
  requireRoom(tx, carriesCommands ? MAX_WITH_RESERVE : MAX_UNFINISHED);
  const orderKey = JSON.stringify([assistant, channel, message.conversation]);
  const job = addJob(tx, { kind: "input", request, snapshot, orderKey });
  explainHold(tx, runtime, job);
  if (error) return moveJob(tx, job, { state: "failed", error });
  if (needsTranscript(runtime, job)) awaitTranscript(tx, job);
  const predatesRestore = request.start < Math.min(loadProgress(tx, "restore", "")?.at ?? 0, now);
  return predatesRestore ? moveJob(tx, job, { state: "uncertain", error: MAYBE_ANSWERED }) : job;
}

/** A reply comes with the files of the message that it answers, which may have left the history that a prompt shows. */
function withQuotedFiles(tx: Reader, channel: string, message: Message): Message {
  const { conversation, reply_to, attachments = [] } = message;
  // A provider that hands them over knows best, such as which photo of an album is meant.
  if (!reply_to || attachments.some(({ quoted, path }) => quoted && path)) return message;
  const earlier = attachmentsOf(tx, { channel, conversation }, reply_to);
  const missing = earlier.filter(
    (one) => !attachments.some(({ path, note }) => path === one.path && note === one.note),
  );
  // Without those that it only quoted, or a chain of replies would gather ever more.
  const quoted = missing.filter((one) => !one.quoted).map((one) => ({ ...one, quoted: true }));
  return quoted.length > 0 ? { ...message, attachments: [...attachments, ...quoted] } : message;
}

function whyUnanswerable(request: JobRequest, template = ""): string | undefined {
  if (longerThan(request.message?.text ?? "", MAX_TEXT)) {
    return queueFault("text-too-long", "the message's text is over 32,768 characters").message;
  }
  try {
    composePrompt(template, promptContextOf({ kind: "input", request }));
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure && error.fault)) throw error;
    return queueFault("prompt-too-large", error.fault.cause).message;
  }
}

/** A provider can echo our own message before its send returns. Only the receipt tells, so wait for that. */
export async function awaitPossibleEcho(runtime: Dependencies, channel: string, messages: Message[]): Promise<void> {
  for (;;) {
    const sending = beingSent(runtime.store, channel);
    const said = sending && asTextOnly(runtime.brain.stateDir, { ...sending.message, files: undefined }).text.trim();
    const mayEcho = sending && messages.some(({ text, own }) => !own && text.trim() === said);
    if (!mayEcho || !runtime.processes.isAlive(sending.owner ?? "") || runtime.stopping.aborted) return;
    await runtime.clock.sleep(20);
  }
}
