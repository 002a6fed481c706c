import { declared, requireEnabled } from "../../config/load.ts";
import { replyFormat } from "../../harnesses/answer.ts";
import { resultOf } from "../../harnesses/harness.ts";
import { localHarness } from "../../harnesses/local.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { readTemplate } from "../../prompts/template.ts";
import { selectDeliveries } from "../../queue/deliveries.ts";
import { requireRoom } from "../../queue/items.ts";
import { addJob, claimJob, type Job, moveJob, type NewJob } from "../../queue/jobs.ts";
import { onDoorbell, ringDoorbell } from "../../system/doorbell.ts";
import { newId } from "../../system/ids.ts";
import { ownDepth } from "../../system/nesting.ts";
import { DAY } from "../../system/time.ts";
import { guidanceFor, isOwnersTerminal } from "../abilities/learning/lessons.ts";
import { spendOnEnd, spendOnStart } from "../jobs/budgets.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { deliverNow } from "../outbox/deliver.ts";
import { failedRow, type RunRow, runRow } from "../reports/rows.ts";
import { attempt, NO_ANSWER_SPACE, stopCancelled } from "../runs/attempt.ts";
import { promptContextOf, variablesOf } from "../runs/prompt-context.ts";
import { logFault } from "../runs/turn.ts";
import { recover } from "./recover.ts";
import type { Runtime } from "./runtime.ts";

/** Runs an assistant once in this process, and delivers its answer. The job is ours from its first commit. */
export async function runManually(runtime: Runtime, name: string, input?: string): Promise<RunRow> {
  const { draft } = prepare(runtime, name, input);
  const { queue, clock, processes, brain } = runtime;
  await recover(runtime);
  onDoorbell(brain.stateDir, () => stopCancelled(runtime), runtime.stopping);
  const claimed = queue.transaction(() => {
    requireRoom(queue);
    return claimJob(queue, addJob(queue, draft, clock.now()), processes.self, clock.now());
  });

  const job = withdrawIfUnstarted(runtime, await attempt(runtime, claimed));
  for (const delivery of selectDeliveries(queue, "WHERE job = ?", job.id)) await deliverNow(runtime, delivery);
  ringDoorbell(brain.stateDir);
  return runRow(queue, job.id);
}

/** Leaves a run to the watch of this process. */
export function queueManualRun(runtime: Runtime, name: string): void {
  const { queue, clock } = runtime;
  const { draft } = prepare(runtime, name);
  const job = queue.transaction(() => {
    requireRoom(queue);
    return addJob(queue, draft, clock.now());
  });
  reportAdmitted(runtime, [job]);
}

/** Whoever asked is told that it did not run, so it must not run later behind their back. */
function withdrawIfUnstarted({ queue, clock }: Runtime, job: Job): Job {
  if (job.state !== "queued" || job.attempts > 0) return job;
  const error = job.error?.startsWith(NO_ANSWER_SPACE)
    ? `${NO_ANSWER_SPACE} for this run, so it was cancelled; free some space`
    : job.error?.replace(/;|$/, ", so it was cancelled$&");
  return queue.transaction(() => moveJob(queue, job, { state: "cancelled", error }, clock.now()));
}

/** Runs the harness, and records and delivers nothing. */
export async function dryRun(runtime: Runtime, name: string, input?: string): Promise<RunRow> {
  const { draft, prompt } = prepare(runtime, name, input);
  const { agent } = draft.snapshot;
  const { schema, checkReply } = replyFormat(agent);
  const spec = { agent, prompt, schema, window: draft.request, variables: variablesOf({ ...draft, id: newId() }) };
  const started = runtime.clock.now();
  runtime.queue.transaction(() => spendOnStart(runtime, agent, false));
  const outcome = await resultOf(localHarness(runtime).start(spec, { checkReply }), runtime.stopping);
  spendOnEnd(runtime, agent, started, outcome);
  logFault(runtime, agent, outcome);
  const { answer, fault } = outcome;
  if (fault) return failedRow(name, fault.message);
  return { assistant: name, status: "ran", job: null, record: null, text: answer.text, error: null };
}

/** Refuses, before there is a job, whatever can be known not to work. */
function prepare(runtime: Runtime, name: string, input?: string): { draft: NewJob; prompt: string } {
  requireEnabled(declared(runtime.config().assistants, "assistant", name), `assistant ${name}`);
  const now = runtime.clock.now();
  const snapshot = takeSnapshot(runtime, name);
  const request = {
    start: now - DAY,
    end: now,
    input,
    isFromOwner: isOwnersTerminal() && Boolean(input),
    depth: ownDepth() || undefined,
  };
  const draft: NewJob = { kind: "manual", request, snapshot };
  const occasion = { ...promptContextOf(draft), preferences: guidanceFor(runtime, snapshot.agent)?.text };
  return { draft, prompt: composePrompt(readTemplate(runtime.brain.root, snapshot.agent), occasion) };
}
