import { textWithNames } from "../../channels/files.ts";
import { paragraphs } from "../../channels/text.ts";
import { isIdempotent, programOf, stagesChanges } from "../../config/agent.ts";
import { dropBody, loadBody, type SavedAnswer, saveBody, type TraceEntry } from "../../queue/bodies.ts";
import { addDelivery } from "../../queue/deliveries.ts";
import { queueFault } from "../../queue/faults.ts";
import { followersOf, moveFollowers } from "../../queue/followers.ts";
import { rememberAnswer } from "../../queue/history.ts";
import { moveAfterFailure } from "../../queue/items.ts";
import { getJob, type Job, LOCAL, leaveOrder, moveJob, releaseCancelled } from "../../queue/jobs.ts";
import type { Content } from "../../queue/message.ts";
import { addPendingWrite } from "../../queue/pending-writes.ts";
import { leaveQuestion, openQuestionOf, type Question } from "../../queue/questions.ts";
import type { Snapshot } from "../../queue/snapshots.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { runRecord } from "../../records/run-records.ts";
import { formatTime } from "../../system/time.ts";
import type { Answer, Subject } from "../abilities/ability.ts";
import { ABILITIES } from "../abilities/all.ts";
import { commitChanges } from "../abilities/changes/commit.ts";
import type { ChangeContext } from "../abilities/changes/kind.ts";
import { withFiles } from "../abilities/files/answer.ts";
import type { Needs } from "../jobs/context.ts";
import { jobEvent, parkedEvent } from "../jobs/events.ts";
import type { PendingWrite } from "../jobs/pending-writes.ts";
import { consumeTrigger } from "../jobs/schedules.ts";
import { answerChannel, destinationOf } from "../jobs/snapshot.ts";
import { hasSpaces } from "../jobs/spaces.ts";
import { snapshotToRun } from "../jobs/tasks.ts";
import { spaceOfJob } from "../jobs/view.ts";
import { parkJob } from "../questions/parking.ts";

type Dependencies = ChangeContext & Needs<"commitWithRetry" | "pendingWrites">;

/** How an attempt ended: with a failure, with an answer, or with neither when no run was needed. */
export interface AttemptResult {
  failure?: AttemptFailure;
  answer?: Answer;
  /** The answer is a guard's reason. */
  isRejected?: boolean;
  /** The saved draft is of no use to a retry. */
  isSpent?: boolean;
  /** It stands at a question, and goes on from there. */
  isParked?: boolean;
  trace?: TraceEntry[];
}

const SILENCE: AttemptFailure = {
  kind: "final",
  error: queueFault("silent", "the assistant stayed silent to a message").message,
};

/** Ends an attempt in one commit, which holds the answer, its effects, its delivery and the pending write of its record. */
export async function settle(
  runtime: Dependencies,
  attempted: Job,
  result: AttemptResult,
  onCommitted?: () => void,
): Promise<Job> {
  const {
    job,
    record,
    followers = [],
    parkedAt,
  } = await runtime.commitWithRetry((tx): Settled => {
    const current = getJob(tx, attempted.id);
    // Two processes may set out to recover the same attempt.
    if (current.owner !== attempted.owner) return { job: current, record: loadBody(tx, current, "answer")?.record };
    if (result.trace?.length) saveBody(tx, current, "trace", result.trace);
    const settled = moveOn(tx, runtime, current, result);
    return { ...settled, followers: moveFollowers(tx, settled.job) };
  });
  // These are first to wait for the flush, so the record and the event come before whatever `onCommitted` starts.
  const written = runtime.pendingWrites.apply();
  const events = parkedAt
    ? [job, ...followers].map((one) => parkedEvent(one, parkedAt))
    : [jobEvent(job, record), ...followers.map((follower) => jobEvent(follower))];
  const reported = runtime.store.durable().finally(() => events.map(runtime.report));
  onCommitted?.();
  await Promise.all([written, reported]);
  return job;
}

interface Settled {
  job: Job;
  /** The ref of the run's record, if it has one. */
  record?: string | null;
  followers?: Job[];
  parkedAt?: Question;
}

function moveOn(tx: Tx, runtime: ChangeContext, job: Job, result: AttemptResult): Settled {
  if (job.state === "cancelled") return { job: releaseCancelled(tx, job) };
  if (result.isParked) return { job: parkJob(tx, runtime, job), parkedAt: openQuestionOf(tx, job) };
  const settled = conclude(tx, runtime, job, result);
  // A job that could not go on after its answer keeps that for the next attempt.
  if (settled.job.state === "done" || job.request.spawned) leaveQuestion(tx, job.id);
  return settled;
}

function conclude(tx: Tx, runtime: ChangeContext, job: Job, result: AttemptResult): Settled {
  const snapshot = snapshotToRun(tx, job);
  const { answer, isSpent, isRejected } = result;
  const isSilent = job.kind === "input" && answer?.text === "" && !answer.changes;
  const failure = result.failure ?? (isSilent ? SILENCE : undefined);
  if (answer || isSpent) dropBody(tx, job, "draft");
  if (failure) return { job: recordFailure(tx, job, failure, isIdempotent(snapshot.agent, job.kind)) };
  consumeTrigger(tx, job);
  const saved = answer && acceptAnswer(tx, runtime, job, snapshot, answer);
  if (saved) saveBody(tx, job, "answer", { ...saved, isRejected });
  return { job: moveJob(tx, job, { state: "done", owner: null, error: null }), record: saved?.record };
}

function recordFailure(tx: Tx, job: Job, failure: AttemptFailure, idempotent: boolean): Job {
  const moved = moveJob(tx, job, moveAfterFailure(job, failure, { again: "queued", idempotent, now: tx.now }));
  // A program's fault before any harness started has done nothing that its chat must wait for.
  const isHarmless = moved.state === "failed" && loadBody(tx, job, "prompt") === undefined;
  if (isHarmless && followersOf(tx, job).length === 0 && programOf(job.agent)) leaveOrder(tx, moved);
  return moved;
}

function acceptAnswer(tx: Tx, runtime: ChangeContext, job: Job, snapshot: Snapshot, answer: Answer): SavedAnswer {
  const { agent } = snapshot;
  const effects = ABILITIES.map((ability) => ability.commit?.(tx, { agent, job }, answer) ?? {});
  const byReply = effects.flatMap(({ made = [] }) => made);
  const lines = stagesChanges(agent) ? commitChanges(tx, { runtime, agent, job }, answer.changes ?? [], byReply) : [];
  // A program reads the answer to its schema as JSON, so there the receipts stand in the record alone.
  const receipts = job.request.schema ? [] : lines;
  const corrections = effects.flatMap((one) => one.corrections ?? []);
  const headings = effects.flatMap((one) => one.heading ?? []);
  const words = paragraphs([...headings, answer.text, receipts.join("\n"), ...corrections]);
  const { content, text, paths, copies } = withFiles({ runtime, agent, job }, words, answer.changes);
  const whole = withFollowers(tx, job);
  if (text) queueDelivery(tx, whole, snapshot, content, copies);

  const details = effects.flatMap((one) => one.details ?? []);
  if (lines.length > 0) details.push({ changes: lines });
  const space = hasSpaces(tx, runtime.config()) ? spaceOfJob(runtime, job) : undefined;
  const isWorthRecording = Boolean(text || answer.output) || details.length > 0 || job.kind === "manual";
  const record = isWorthRecording
    ? recordOf(tx, { agent, job: whole }, { ...answer, text }, Object.assign({}, ...details, { space }))
    : undefined;
  if (record) addPendingWrite(tx, { source: agent.name, record, keep: agent.keep } satisfies PendingWrite);
  for (const { write } of effects) if (write) addPendingWrite(tx, write);
  return { text, files: paths, record: record ? `${agent.name}:${record.id}` : null };
}

/** The job as if its followers' messages were part of its own, and stood where the last of them does. */
function withFollowers(tx: Tx, job: Job): Job {
  const requests = [job.request, ...followersOf(tx, job).map((follower) => follower.job.request)];
  const { message: last, position } = requests.at(-1) ?? {};
  if (requests.length === 1 || !last) return job;
  const text = requests.map(({ message }) => message?.text).join("\n\n");
  const files = requests.flatMap(({ message }) => message?.attachments ?? []);
  const message = { ...last, text, attachments: files.length > 0 ? files : undefined };
  return { ...job, request: { ...job.request, message, position } };
}

function queueDelivery(tx: Tx, job: Job, { agent, route }: Snapshot, content: Content, copies?: string[]): void {
  const channel = answerChannel(agent, job.request);
  const { message, position, reportTo } = job.request;
  const conversation = (message ?? reportTo)?.conversation ?? "";
  if (channel)
    addDelivery(tx, { channel, route, job, message: { ...content, conversation, reply_to: message?.id ?? "" } });
  // A post that is sent joins the history later, when its receipt says where it landed.
  const where = destinationOf(agent, job.request);
  if (where && (message || where.channel === LOCAL)) {
    const entry = {
      role: "assistant",
      sender: agent.name,
      time: formatTime(tx.now),
      text: textWithNames(content),
      copies,
    } as const;
    rememberAnswer(tx, where, entry, { position, job: job.id });
  }
}

function recordOf(tx: Tx, { agent, job }: Subject, { text, output }: Answer, ofAbilities: object) {
  const { channel, message, input, schedule, webhook } = job.request;
  const details = {
    input: message?.text ?? input,
    attachments: message?.attachments,
    output,
    schedule,
    webhook: webhook?.name,
    channel,
    sender: message?.sender,
    conversation: message?.conversation,
    events: schedule === undefined && !webhook ? undefined : loadBody(tx, job, "events"),
    ...ofAbilities,
  };
  // Without this ability, programs may rely on a title that is the answer's first line.
  const asked =
    agent.abilities?.includes("memory") && schedule === undefined
      ? (job.request.task?.title ?? details.input)
      : undefined;
  return runRecord({ job: job.id, trigger: job.kind, window: job.request, text, observed: tx.now, asked, details });
}
