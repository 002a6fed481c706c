import { isIdempotent, programOf } from "../../config/agent.ts";
import { dropBody, loadBody, saveBody, type TraceEntry } from "../../queue/bodies.ts";
import { queueFault } from "../../queue/faults.ts";
import { followersOf, moveFollowers } from "../../queue/followers.ts";
import { moveAfterFailure } from "../../queue/items.ts";
import { getJob, type Job, leaveOrder, moveJob, releaseCancelled } from "../../queue/jobs.ts";
import { leaveQuestion, openQuestionOf, type Question } from "../../queue/questions.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import type { Answer } from "../abilities/ability.ts";
import type { ChangeContext } from "../abilities/changes/kind.ts";
import type { Needs } from "../jobs/context.ts";
import { jobEvent, parkedEvent } from "../jobs/events.ts";
import { consumeTrigger } from "../jobs/schedules.ts";
import { snapshotToRun } from "../jobs/tasks.ts";
import { parkJob } from "../questions/parking.ts";
import { acceptAnswer } from "./accept-answer.ts";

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
  const settled = await runtime.commitWithRetry((tx) => saveResult(tx, runtime, attempted, result));
  const { job, record, followers = [], parkedAt } = settled;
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

function saveResult(tx: Tx, runtime: ChangeContext, attempted: Job, result: AttemptResult): Settled {
  const current = getJob(tx, attempted.id);
  // Two processes may set out to recover the same attempt.
  if (current.owner !== attempted.owner) return { job: current, record: loadBody(tx, current, "answer")?.record };
  if (result.trace?.length) saveBody(tx, current, "trace", result.trace);
  const settled = moveOn(tx, runtime, current, result);
  return { ...settled, followers: moveFollowers(tx, settled.job) };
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
