import { textWithNames } from "../../channels/files.ts";
import { loadBody } from "../../queue/bodies.ts";
import { filesWrittenBy } from "../../queue/calls.ts";
import { findEntry } from "../../queue/chat-list.ts";
import { type Conversation, findChat } from "../../queue/chats.ts";
import { type Delivery, deliveriesOf } from "../../queue/deliveries.ts";
import { followersOf, leaderOf } from "../../queue/followers.ts";
import { entryOfAnswer, listJobs } from "../../queue/item-list.ts";
import { findJob, type Job } from "../../queue/jobs.ts";
import { deliverySummary, jobSummary } from "../../queue/listing.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import type { Reader } from "../../queue/store.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { callsOf } from "../../runtime/reports/calls.ts";
import { holdOf } from "../../runtime/reports/holds.ts";
import { askedOf, lastLinesOf, titleOfJob } from "../../runtime/reports/job-words.ts";
import { openQuestionsUnder, questionDetail, withQuestion } from "../../runtime/reports/questions.ts";
import { withoutLines } from "../../runtime/reports/thread.ts";
import { formatTime } from "../../system/time.ts";
import { textBesideFiles } from "../files/of-entry.ts";
import { shownFiles } from "../files/shown.ts";
import { destinationOf, rowOfJob, rowOfSend, titleOfSend, triggerLabel } from "./rows.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "steering">;

export type JobDetail = Awaited<ReturnType<typeof jobDetail>>;
export type SendDetail = ReturnType<typeof sendDetail>;

/** All but its prompt and its output, which are large, and are asked for when they are unfolded. */
export async function jobDetail(runtime: Dependencies, job: Job) {
  const { store } = runtime;
  const place = placeOf(store, job);
  const answerAt = place && job.state === "done" ? entryOfAnswer(store, place, job, job.request.position) : undefined;
  const chat = chatLink(store, place, job.request.position ?? answerAt);
  return {
    type: "job" as const,
    summary: withQuestion(store, jobSummary(job)),
    title: titleOfJob(job),
    origin: triggerLabel(runtime, job),
    chat,
    hold: holdOf(runtime, job),
    questions: openQuestionsUnder(store, [job]).map((question) => questionDetail(store, question)),
    lastLines: lastLinesOf(store, job),
    asked: { text: askedOf(job), files: await filesAt(runtime, job.request.message && chat?.at) },
    calls: callsOf(store, job),
    /** A plain command's own calls never reach us. */
    isCommand: loadSnapshot(store, job.snapshot).agent.command !== undefined,
    changes: changesOf(store, job),
    answer: await answerOf(runtime, job, answerAt),
    usage: loadBody(store, job, "usage"),
    ...relativesOf(runtime, job),
  };
}

export function sendDetail(runtime: Dependencies, send: Delivery) {
  const { store } = runtime;
  const job = findJob(store, send.job);
  const place = {
    channel: send.channel,
    conversation: send.message.conversation || (send.receipt?.conversation ?? ""),
  };
  return {
    type: "send" as const,
    summary: deliverySummary(send),
    title: titleOfSend(send),
    origin: destinationOf(runtime, send),
    chat: chatLink(store, place, job?.request.position),
    text: textWithNames(send.message),
    document: send.message.document,
    /** How many parts of a long message have gone out. */
    partsSent: send.parts.length,
    nextTry: send.state === "pending" && send.due > 0 ? formatTime(send.due) : undefined,
    job: job && rowOfJob(runtime, job, []),
  };
}

/** Where its message came from, or its answer went. */
function placeOf(store: Reader, job: Job): Conversation | undefined {
  const { channel, message, reportTo } = job.request;
  if (channel && message) return { channel, conversation: message.conversation };
  const [sent] = deliveriesOf(store, job.id);
  return sent?.receipt ? { channel: sent.channel, conversation: sent.receipt.conversation } : reportTo;
}

/** Nothing for a chat that is no longer kept. */
function chatLink(store: Reader, place: Conversation | undefined, seq: number | undefined) {
  if (!place || !findChat(store, place)) return undefined;
  const isKept = seq !== undefined && findEntry(store, seq)?.conversation === place.conversation;
  return { channel: place.channel, chat: place.conversation, at: isKept ? seq : undefined };
}

async function filesAt({ brain, store }: Dependencies, seq: number | undefined) {
  const found = seq === undefined ? undefined : findEntry(store, seq);
  return found ? shownFiles(brain, found.seq, found.entry) : [];
}

async function answerOf(runtime: Dependencies, job: Job, seq: number | undefined) {
  const { text, isRejected, leader } = loadBody(runtime.store, job, "answer") ?? {};
  if (text === undefined || leader) return undefined;
  const copies = seq === undefined ? undefined : findEntry(runtime.store, seq)?.entry.copies;
  const words = withoutLines(textBesideFiles({ text, copies }), receiptsIn(runtime.store, job, "changes"));
  return { text: words, isRejected, files: await filesAt(runtime, seq) };
}

function receiptsIn(store: Reader, job: Job, body: "changes" | "staged"): string[] {
  return (loadBody(store, job, body) ?? []).flatMap(({ receipt }) => receipt ?? []);
}

function changesOf(store: Reader, job: Job) {
  const [made, staged] = [receiptsIn(store, job, "changes"), receiptsIn(store, job, "staged")];
  return { made, staged, files: filesWrittenBy(store, job) };
}

function relativesOf(runtime: Dependencies, job: Job) {
  const { store } = runtime;
  const rowOf = (one: Job | undefined) => (one && one.id !== job.id ? rowOfJob(runtime, one, []) : undefined);
  return {
    parent: rowOf(findJob(store, job.parent)),
    leader: rowOf(findJob(store, loadBody(store, job, "answer")?.leader) ?? leaderOf(store, job)),
    followers: followersOf(store, job).flatMap((follower) => rowOf(follower.job) ?? []),
    hasChildren: listJobs(store, { parent: job.id }, Number.MAX_SAFE_INTEGER, 1).length > 0,
    sends: deliveriesOf(store, job.id).map((send) => rowOfSend(runtime, send, [])),
  };
}
