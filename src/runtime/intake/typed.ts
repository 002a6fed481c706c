import { CHAT, CHAT_NAMES } from "../../config/agent.ts";
import { declared, requireEnabled } from "../../config/load.ts";
import { chatProgram, findMainFile } from "../../programs/folder.ts";
import { findChat } from "../../queue/chats.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import { findJob, type Job, LOCAL } from "../../queue/jobs.ts";
import { MAX_TEXT } from "../../queue/message.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import { awaitTranscript } from "../../queue/transcripts.ts";
import { Failure } from "../../system/failure.ts";
import { longerThan } from "../../system/text.ts";
import type { Needs } from "../jobs/context.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { admitLocally, type LocalMessage } from "../jobs/local-message.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { howToAnswer } from "../reports/questions.ts";
import { needsTranscript } from "../speech/settings.ts";
import { attachUploads, dropUpload, type Upload } from "./uploads.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "report">;

export interface ChatMessage {
  /** Chosen by the sender, so that a message which is sent again counts once. */
  id?: string;
  text: string;
  /** Uploaded in the console. */
  files?: Upload[];
  chatId?: string;
  /** Who answers, in place of the chat program. */
  assistant?: string;
  isFromOwner: boolean;
}

/** Throws a Failure that says why nobody would answer. */
export function whoAnswers(runtime: Needs<"brain" | "config">, asked: string | undefined): string {
  const assistant = asked ?? defaultAssistant(runtime);
  if (assistant === undefined) {
    chatProgram(runtime.brain.root);
    return CHAT;
  }
  const settings = declared(runtime.config().assistants, "assistant", assistant);
  requireEnabled(settings, `assistant ${assistant}`, "talk to it");
  return assistant;
}

/** A chat program comes first, since its `handle` can still choose this assistant. */
function defaultAssistant({ brain, config }: Needs<"brain" | "config">): string | undefined {
  return CHAT_NAMES.some((program) => findMainFile(brain.root, program)) ? undefined : config().chat.assistant;
}

/** The assistant that an earlier chat was held with, which goes on answering it. */
export function assistantOf({ store, config }: Needs<"config" | "store">, chatId = ""): string | undefined {
  const known = findChat(store, { channel: LOCAL, conversation: chatId });
  return known?.agent && config().assistants.has(known.agent) ? known.agent : undefined;
}

/** What a person typed at the terminal or in the console. */
export function typedMessage(
  runtime: Needs<"brain" | "config" | "store">,
  { id, text, files = [], chatId, assistant, isFromOwner }: ChatMessage,
): LocalMessage {
  if (text.trim() === "" && files.length === 0) throw new Failure("the message is empty");
  if (longerThan(text, MAX_TEXT)) throw new Failure("the message is over the limit of 32,768 characters; shorten it");
  const agent = whoAnswers(runtime, assistant ?? assistantOf(runtime, chatId));
  const snapshot = takeSnapshot(runtime, agent, { channel: LOCAL });
  const sender = isFromOwner ? "owner" : "script";
  return { id, kind: "input", snapshot, text, chatId, sender, request: { isFromOwner } };
}

/** Leaves a typed message to the watch of this process. */
export async function submitTyped(runtime: Dependencies, message: ChatMessage): Promise<Job> {
  const job = findJob(runtime.store, message.id ?? null) ?? (await admitTyped(runtime, message));
  await runtime.store.durable();
  for (const { id } of message.files ?? []) dropUpload(runtime.brain.stateDir, id);
  return job;
}

async function admitTyped(runtime: Dependencies, message: ChatMessage): Promise<Job> {
  const local = typedMessage(runtime, message);
  const attachments = await attachUploads(runtime.brain, message.files ?? []);
  // It may have been sent again while its files were saved.
  const known = findJob(runtime.store, message.id ?? null);
  if (known) return known;
  const job = runtime.store.commit((tx) => {
    const admitted = admitLocally(tx, { ...local, attachments });
    if (needsTranscript(runtime, admitted)) awaitTranscript(tx, admitted);
    return admitted;
  });
  reportAdmitted(runtime, [job]);
  return job;
}

/** Why a job that its caller no longer waits for has no answer. */
export function whyUnanswered({ store }: Needs<"store">, job: Job): string {
  const blocker = blockerOf(store, job);
  const question = job.state === "queued" && openQuestionOf(store, blocker ?? job);
  if (question) return howToAnswer(question.agent, question.id);
  if (job.state === "queued" && blocker) {
    const id = blocker.id.slice(0, 8);
    return `it waits behind an earlier message, whose job is ${blocker.state}; run bf queue ${id} --retry or --cancel`;
  }
  return job.state === "cancelled" ? "it was cancelled" : (job.error ?? `it is ${job.state}`);
}
