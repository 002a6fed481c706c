import { isIdempotent, programOf } from "../../config/agent.ts";
import type { Answer } from "../../harnesses/answer.ts";
import { dropBody, loadBody, saveBody, type TraceEntry } from "../../queue/bodies.ts";
import { addDelivery } from "../../queue/deliveries.ts";
import { rememberAnswer } from "../../queue/history.ts";
import { moveAfterFailure } from "../../queue/items.ts";
import { getJob, type Job, leaveOrder, moveJob, releaseCancelled } from "../../queue/jobs.ts";
import type { Queue } from "../../queue/open.ts";
import { loadSnapshot, type Snapshot } from "../../queue/snapshots.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import { dropWakeOf, type Wake } from "../../queue/wakes.ts";
import { runRecord } from "../../records/run-records.ts";
import { formatTime } from "../../system/time.ts";
import { lessonsOf } from "../abilities/learning/lessons.ts";
import { applyReminders } from "../abilities/reminders/reminders.ts";
import { applyWake } from "../abilities/wakes/wakes.ts";
import { closeWindow } from "../intake/schedules.ts";
import { jobEvent } from "../jobs/events.ts";
import { applyPendingWrites, queueWrite } from "../jobs/pending-writes.ts";
import { answerChannel } from "../jobs/snapshot.ts";
import { commitWithRetry, type Runtime } from "../service/runtime.ts";

/** How an attempt ended: with a failure, with an answer, or with neither when no run was needed. */
export interface AttemptResult {
  failure?: AttemptFailure;
  answer?: Answer;
  /** The answer is a guard's reason. */
  isRejected?: boolean;
  /** The saved draft is of no use to a retry. */
  isSpent?: boolean;
  trace?: TraceEntry[];
}

const SILENCE: AttemptFailure = {
  kind: "final",
  error: "the assistant stayed silent to a message; retry or cancel the job",
};

/** Ends an attempt in one commit, which holds the answer, the wake, the window, the delivery and the owed record. */
export async function settle(runtime: Runtime, attempted: Job, ending: AttemptResult): Promise<Job> {
  const { queue } = runtime;
  const job = await commitWithRetry(runtime, (now) => {
    const current = getJob(queue, attempted.id);
    // Two processes may set out to recover the same attempt.
    if (current.owner !== attempted.owner) return current;
    if (ending.trace?.length) saveBody(queue, current, "trace", ending.trace);
    if (current.state === "cancelled") return releaseCancelled(queue, current, now);
    return conclude(queue, current, ending, now);
  });
  applyPendingWrites(runtime);
  runtime.report(jobEvent(job, loadBody(queue, job, "answer")?.record));
  return job;
}

function conclude(queue: Queue, job: Job, ending: AttemptResult, now: number): Job {
  const snapshot = loadSnapshot(queue, job.snapshot);
  const { answer, isSpent, isRejected } = ending;
  const failure = ending.failure ?? (job.kind === "input" && answer?.text === "" ? SILENCE : undefined);
  if (answer || isSpent) dropBody(queue, job, "draft");
  if (failure) return setBack(queue, job, failure, isIdempotent(snapshot.agent, job.kind), now);
  consumeTrigger(queue, job);
  if (answer) {
    const { wake, corrections } = applyWake(queue, snapshot.agent, job, answer, now);
    const spoken = applyReminders(queue, snapshot.agent, job, answer);
    // A silent run has promised nothing, and a call's answer is read by a program.
    const text = spoken && job.kind !== "call" ? [spoken, ...corrections].join("\n\n") : spoken;
    const record = acceptAnswer(queue, job, snapshot, { answer: { ...answer, text }, wake }, now);
    saveBody(queue, job, "answer", { text, record, isRejected });
  }
  return moveJob(queue, job, { state: "done", owner: null, error: null }, now);
}

function setBack(queue: Queue, job: Job, failure: AttemptFailure, idempotent: boolean, now: number): Job {
  const moved = moveJob(queue, job, moveAfterFailure(job, failure, { again: "queued", idempotent, now }), now);
  // A program's fault before any harness started has done nothing that its chat must wait for.
  const isHarmless = moved.state === "failed" && loadBody(queue, job, "prompt") === undefined;
  if (isHarmless && programOf(job.agent)) leaveOrder(queue, moved);
  return moved;
}

/** Uses up whatever caused a job, once it is done or cancelled. */
export function consumeTrigger(queue: Queue, job: Job): void {
  if (job.kind === "wake") dropWakeOf(queue, job.id);
  if (job.request.schedule) closeWindow(queue, job.agent, job.request.schedule, job.request.end);
}

interface Accepted {
  answer: Answer;
  wake?: Wake;
}

/** Gives the ref of the run's record, if it has one. */
function acceptAnswer(queue: Queue, job: Job, snapshot: Snapshot, { answer, wake }: Accepted, now: number) {
  const { agent } = snapshot;
  if (answer.text) queueDelivery(queue, job, snapshot, answer.text, now);

  const learned = lessonsOf(queue, job, answer, now);
  const hasLessons = learned.lessons.feedback.length + learned.lessons.applied.length > 0;
  const isWorthRecording = Boolean(answer.text || answer.output || wake || hasLessons) || job.kind === "manual";
  const record = isWorthRecording ? recordOf(queue, job, answer, wake, now) : undefined;
  if (record) queueWrite(queue, { source: agent.name, record, keep: agent.keep });
  if (hasLessons || learned.refusals.length > 0) queueWrite(queue, learned);
  return record ? `${agent.name}:${record.id}` : null;
}

function queueDelivery(queue: Queue, job: Job, { agent, route }: Snapshot, text: string, now: number): void {
  const channel = answerChannel(agent, job.request);
  const { message: { conversation = "", id = "" } = {}, position } = job.request;
  if (channel) addDelivery(queue, { channel, route, job, message: { text, conversation, reply_to: id } }, now);
  // A post joins the history later, when its receipt says where it landed.
  if (job.request.channel && job.request.message) {
    const entry = { role: "assistant", sender: agent.name, time: formatTime(now), text } as const;
    rememberAnswer(queue, { channel: job.request.channel, conversation }, entry, now, { position, job: job.id });
  }
}

function recordOf(queue: Queue, job: Job, { text, output }: Answer, wake: Wake | undefined, now: number) {
  const { channel, message, input, schedule } = job.request;
  const details = {
    input: message?.text ?? input,
    attachments: message?.attachments,
    output,
    schedule,
    channel,
    sender: message?.sender,
    conversation: message?.conversation,
    events: loadBody(queue, job, "events"),
    wake: wake && { due: formatTime(wake.due), reason: wake.request.reason },
  };
  return runRecord({ job: job.id, trigger: job.kind, window: job.request, text, observed: now, details });
}
