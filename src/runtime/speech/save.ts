import { routeOf } from "../../channels/open.ts";
import { saveBody } from "../../queue/bodies.ts";
import { guardMessage, replaceMessage } from "../../queue/history.ts";
import { claimJob, type Job, moveJob } from "../../queue/jobs.ts";
import type { Message } from "../../queue/message.ts";
import type { Tx } from "../../queue/store.ts";
import { releaseTranscribed } from "../../queue/transcripts.ts";
import type { Needs } from "../jobs/context.ts";
import { addressOf, queueNotice, rememberNotice } from "../outbox/addresses.ts";
import { takePlainMessage } from "../questions/answers.ts";
import { isTranscribedNote } from "./recordings.ts";
import type { Transcription } from "./transcribe.ts";

type Dependencies = Needs<"brain" | "config" | "processes" | "report" | "dispatch">;

/** Replaces a spoken answer in the history, which would otherwise show it without the input guard's check. */
const ANSWERED = "[Answered a question by voice.]";

/** Puts a transcript in the history and in the queued jobs of its message, and gives those as they then stand. */
export function saveTranscription(tx: Tx, runtime: Dependencies, queued: Job[], transcription: Transcription): Job[] {
  const { message, addTo, notice, isEmpty } = transcription;
  const jobs = queued.map((job) => {
    const { input } = job.request;
    return releaseTranscribed(tx, job, message, input === undefined ? undefined : addTo(input));
  });
  const [first] = jobs;
  if (!first) return [];
  const { channel = "", position = 0, isFromOwner } = first.request;
  replaceMessage(tx, channel, position, message);
  if (notice) tellSender(tx, runtime, first, message, notice);
  // A failed job would hold up the conversation, and so the very message that the notice asks for.
  if (isEmpty) return jobs.map((job) => moveJob(tx, job, { state: "cancelled", error: "it was not transcribed" }));
  if (!isFromOwner || !takePlainMessage(tx, runtime, channel, asTyped(message))) return jobs;
  guardMessage(tx, position, ANSWERED);
  return jobs.map((job) => finishAsAnswer(tx, runtime, job));
}

function asTyped(message: Message): Message {
  return { ...message, attachments: message.attachments?.filter((one) => !isTranscribedNote(one)) };
}

function tellSender(tx: Tx, { config }: Dependencies, job: Job, message: Message, text: string): void {
  const { channel = "", position } = job.request;
  if (routeOf(config().channels.get(channel))) queueNotice(tx, config(), job.agent, addressOf(channel, message), text);
  rememberNotice(tx, { channel, conversation: message.conversation }, text, position);
}

function finishAsAnswer(tx: Tx, { processes }: Dependencies, job: Job): Job {
  saveBody(tx, job, "answer", { text: "", record: null });
  return moveJob(tx, claimJob(tx, job, processes.self), { state: "done", owner: null });
}
