import { type Agent, programOf } from "../../config/agent.ts";
import { findTemplate, unreadablePrompt } from "../../prompts/template.ts";
import { loadBody } from "../../queue/bodies.ts";
import { queueFault } from "../../queue/faults.ts";
import { followersOf, reclaimFollowers } from "../../queue/followers.ts";
import { getJob, type Job } from "../../queue/jobs.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import { awaitTranscript } from "../../queue/transcripts.ts";
import { describe, Failure, partsOf, withParts } from "../../system/failure.ts";
import { freeBytes } from "../../system/files.ts";
import { MIB } from "../../system/text.ts";
import { spawnerFor } from "../abilities/sub-agents/sub-agents.ts";
import { BudgetSpent } from "../jobs/budgets.ts";
import type { Needs } from "../jobs/context.ts";
import { executionChanged } from "../jobs/snapshot.ts";
import { snapshotToRun } from "../jobs/tasks.ts";
import { showActivity } from "../outbox/activity.ts";
import { questionAtStart } from "../questions/parking.ts";
import { needsTranscript } from "../speech/settings.ts";
import { CallRecord } from "./call-record.ts";
import { underFixedSettings } from "./fixed-settings.ts";
import { gatherEvents } from "./gate.ts";
import { RunHooks } from "./hooks.ts";
import { Postponed, reclaimTurn, requireWorker, resultOfPostponing } from "./remote-turn.ts";
import { route } from "./route.ts";
import type { RunContext } from "./run-context.ts";
import { RunOwner } from "./run-owner.ts";
import { livePositionOf } from "./session.ts";
import { type AttemptResult, settle } from "./settle.ts";
import { runTurns } from "./turn-loop.ts";

type Dependencies = Needs<
  | "brain"
  | "config"
  | "store"
  | "commitWithRetry"
  | "pendingWrites"
  | "clock"
  | "processes"
  | "channel"
  | "report"
  | "hosts"
  | "harness"
  | "pools"
  | "isWatch"
  | "showTurn"
  | "attempts"
  | "queueListeners"
  | "dispatch"
  | "dreamer"
  | "stopping"
>;

const NO_SPACE = { code: "no-space", cause: "the disk is too full to save an answer", remedy: "free some space" };
export const NOT_YET_STARTED: AttemptFailure = {
  kind: "waiting",
  error: "stopped before the harness started",
  after: 0,
};
const NOT_YET_TRANSCRIBED: AttemptFailure = { kind: "waiting", error: "it waits for its transcript", after: 0 };

export interface AttemptOptions {
  stopping?: AbortSignal;
  /** The result is committed and only awaits its flush, so the worker is free. */
  onCommitted?(result: AttemptResult): void;
  /** Its turn is another machine's, and no process here works for it, so the worker is free too. */
  onHandedOver?(): void;
}

/** Makes one attempt at a claimed job, and gives the job as it stands afterwards. */
export async function attempt(runtime: Dependencies, job: Job, options: AttemptOptions = {}): Promise<Job> {
  const { stopping = runtime.stopping, onCommitted, onHandedOver } = options;
  const stop = new AbortController();
  const abort = () => stop.abort();
  stopping.addEventListener("abort", abort);
  if (stopping.aborted) abort();
  runtime.attempts.set(job.id, stop);
  const hooks = new RunHooks(runtime, stop.signal);
  try {
    const result = await tryJob(runtime, job, { hooks, signal: stop.signal, onHandedOver }).catch((error) =>
      resultOfError(runtime, job, error, stop.signal),
    );
    hooks.close();
    return await settle(runtime, job, { ...result, trace: hooks.trace }, () => onCommitted?.(result));
  } finally {
    // The next attempt at the same job may have begun during the flush.
    for (const [id, one] of runtime.attempts) if (one === stop) runtime.attempts.delete(id);
    // Ends the typing too.
    stop.abort();
    stopping.removeEventListener("abort", abort);
  }
}

/** Ends the harnesses of jobs that were cancelled while they ran. */
export function stopCancelled({ attempts, store }: Needs<"store" | "attempts">): void {
  for (const [id, stop] of attempts) if (getJob(store, id).state === "cancelled") stop.abort();
}

function resultOfError(
  runtime: Needs<"store" | "clock" | "stopping">,
  job: Job,
  error: unknown,
  signal: AbortSignal,
): AttemptResult {
  const { store, clock } = runtime;
  if (error instanceof Postponed) return resultOfPostponing(runtime, job, error);
  if (getJob(store, job.id).started) return { failure: { kind: "doubtful", error: describe(error) } };
  if (signal.aborted) return { failure: NOT_YET_STARTED };
  if (error instanceof BudgetSpent && job.kind !== "call") {
    return { failure: { kind: "waiting", ...withParts(partsOf(error)), after: error.until - clock.now() } };
  }
  return { failure: { kind: error instanceof Failure ? "final" : "waiting", ...withParts(partsOf(error)) } };
}

async function tryJob(
  runtime: Dependencies,
  claimed: Job,
  { hooks, signal, onHandedOver }: Pick<RunContext, "hooks" | "signal" | "onHandedOver">,
): Promise<AttemptResult> {
  const { store, brain } = runtime;
  const left = reclaimTurn(store, claimed);
  const question = questionAtStart(runtime, claimed);
  if (question?.state === "open") return { isParked: true };
  const current = underFixedSettings(runtime, claimed);
  // A turn that is under way goes on under the settings that it began with.
  if (!left && executionChanged(runtime.config(), loadSnapshot(store, current.snapshot), current.request)) {
    throw queueFault("settings-changed", "the assistant's settings changed while this was waiting");
  }
  const job = programOf(current.agent) ? await route(runtime, current, hooks) : current;
  if (handToTranscriber(runtime, job)) return { failure: NOT_YET_TRANSCRIBED };
  resumeFollowers(runtime, job);
  const { agent, template = findTemplate(brain.root, agent) } = snapshotToRun(store, job);
  if (template === undefined) return { failure: withoutPrompt(job, agent) };
  // An answer is stored as raw output, as a record and as a delivery, and passes through the log on its way.
  if (freeBytes(brain.stateDir) <= 4 * agent.max_bytes + MIB) {
    return { failure: { kind: "waiting", ...withParts(NO_SPACE) } };
  }

  if (agent.runs_on) await requireWorker(runtime, job, agent.runs_on);
  const { events, failure } = await gatherEvents(runtime, job, signal);
  if (failure) return { failure: signal.aborted ? NOT_YET_STARTED : failure };
  if (events?.length === 0) return {};
  const calls = new CallRecord(runtime, job, hooks);
  const owner = new RunOwner(runtime, { job, hooks, calls }, question);
  // Each try during an outage would look like an answer on its way.
  const hasWaited = job.attempts === 1 && job.error !== null;
  if (!hasWaited) showTyping(runtime, job, signal, owner.isWaiting);
  const spawn = spawnerFor(runtime, job, agent, (child, stopping) => attempt(runtime, child, { stopping }));
  const activity = livePositionOf({ agent, job }) && showActivity(runtime, job);
  const run = { runtime, job, agent, template, events, hooks, owner, calls, spawn, signal, activity, onHandedOver };
  return runTurns(run, question?.turn, left).finally(activity?.end);
}

function withoutPrompt(job: Job, agent: Agent): AttemptFailure {
  return { kind: programOf(job.agent) ? "final" : "waiting", ...withParts(unreadablePrompt(agent)) };
}

/** Admission does this too, but the job's agent may have been chosen, or been given a transcriber, since then. */
function handToTranscriber(runtime: Dependencies, job: Job): boolean {
  if (!needsTranscript(runtime, job) || loadBody(runtime.store, job, "prompt")) return false;
  runtime.store.commit((tx) => awaitTranscript(tx, job));
  return true;
}

function resumeFollowers({ store, attempts }: Needs<"store" | "attempts">, job: Job): void {
  if (!loadBody(store, job, "followers")) return;
  store.commit((tx) => reclaimFollowers(tx, job));
  const stop = attempts.get(job.id) ?? new AbortController();
  for (const follower of followersOf(store, job)) attempts.set(follower.job.id, stop);
}

function showTyping(
  runtime: Needs<"config" | "channel">,
  { request: { channel, message } }: Job,
  signal: AbortSignal,
  isPaused: () => boolean,
): void {
  if (channel && message && runtime.config().channels.has(channel))
    void runtime.channel(channel).typing?.(message.conversation, signal, isPaused);
}
