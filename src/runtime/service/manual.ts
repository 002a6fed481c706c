import type { Agent } from "../../config/agent.ts";
import { declared, requireEnabled } from "../../config/load.ts";
import { resultOf, type Turn } from "../../harnesses/harness.ts";
import { localHarness } from "../../harnesses/local.ts";
import { composeTurn } from "../../prompts/compose.ts";
import { readInstructions, readTemplate } from "../../prompts/template.ts";
import { deliveriesOf } from "../../queue/deliveries.ts";
import { requireRoom } from "../../queue/items.ts";
import { addJob, findJob, getJob, type Job, moveJob, moveToGroup, type NewJob } from "../../queue/jobs.ts";
import { remoteTurns } from "../../queue/remote-turns.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { Failure, lineOf } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { ownDepth } from "../../system/nesting.ts";
import { onQueueChange, signalQueueChange } from "../../system/queue-signal.ts";
import { DAY } from "../../system/time.ts";
import { guidanceFor, isOwnersTerminal } from "../abilities/learning/lessons.ts";
import { replyFormat } from "../abilities/reply.ts";
import { spendOnEnd, spendOnStart } from "../jobs/budgets.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { hasHooks } from "../jobs/has-hooks.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { deliverNow } from "../outbox/deliver.ts";
import { failedRow, type RunRow, runRow } from "../reports/rows.ts";
import { stopCancelled } from "../runs/attempt.ts";
import { promptContextOf, variablesOf } from "../runs/prompt-context.ts";
import { logFault } from "../runs/turn.ts";
import { Engine } from "./engine.ts";
import { recover } from "./recover.ts";
import type { Runtime } from "./runtime.ts";

/** Runs an assistant once in this process, and delivers its answer. */
export async function runManually(runtime: Runtime, name: string, input?: string): Promise<RunRow> {
  const { draft } = prepare(runtime, name, input);
  const { store, brain, processes } = runtime;
  const engine = new Engine(runtime);
  await recover(runtime);
  onQueueChange(brain.stateDir, () => stopCancelled(runtime), runtime.stopping);
  const id = newId();
  let failure: AttemptFailure | undefined;
  try {
    // In this process's own dispatch group, watch cannot start it before it is withdrawn.
    const admit = (tx: Tx) => addManualJob(tx, { ...draft, id, dispatchGroup: processes.self });
    await engine.runNow(admit, { onCommitted: (result) => (failure = result.failure) });
  } finally {
    if (findJob(store, id)) store.commit((tx) => withdrawIfUnstarted(tx, moveToGroup(tx, getJob(tx, id)), failure));
  }
  for (const delivery of deliveriesOf(store, id)) await deliverNow(runtime, delivery);
  await engine.drain();
  signalQueueChange(brain.stateDir);
  return runRow(store, id);
}

/** Leaves a run to the watch of this process. */
export function queueManualRun(runtime: Runtime, name: string): void {
  const { draft } = prepare(runtime, name);
  reportAdmitted(runtime, [runtime.store.commit((tx) => addManualJob(tx, draft))]);
}

function addManualJob(tx: Tx, draft: NewJob): Job {
  requireRoom(tx);
  return addJob(tx, draft);
}

/** Whoever asked is told that it did not run, so it must not run later behind their back. */
function withdrawIfUnstarted(tx: Tx, job: Job, failure?: AttemptFailure): void {
  if (!failure || job.state !== "queued" || job.attempts > 0 || remoteTurns.load(tx, job.id)) return;
  const { code, cause, remedy } = failure.parts ?? { cause: failure.error };
  const why = code === "no-space" ? `${cause} for this run` : cause;
  moveJob(tx, job, { state: "cancelled", error: lineOf({ cause: `${why}, so it was cancelled`, remedy }) });
}

/** Runs the harness, and records and delivers nothing. */
export async function dryRun(runtime: Runtime, name: string, input?: string): Promise<RunRow> {
  const { draft, system, prompt } = prepare(runtime, name, input);
  const { agent } = draft.snapshot;
  if (hasHooks(runtime, name)) {
    throw new Failure({ cause: `a dry run would skip the hooks of ${name}`, remedy: "leave out --dry-run" });
  }
  const { schema, checkReply } = replyFormat(agent);
  const spec = {
    agent,
    system,
    prompt,
    schema,
    window: draft.request,
    variables: variablesOf({ ...draft, id: newId() }),
  };
  const pool = agent.runs_on;
  const worker = pool ? await (await runtime.pools.open()).reserve({ pool }, runtime.stopping) : undefined;
  const start = () => (worker ?? localHarness(runtime)).start(spec, { checkReply });
  const outcome = await takeUnsavedTurn(runtime, agent, start).finally(worker?.release);
  logFault(runtime, agent, outcome);
  const { answer, fault } = outcome;
  if (fault) return failedRow(name, fault.message);
  return { assistant: name, status: "ran", job: null, record: null, text: answer.text, error: null };
}

/** Only what it costs is saved. */
async function takeUnsavedTurn<Answer>(runtime: Runtime, agent: Agent, start: () => Turn<Answer>) {
  const started = runtime.clock.now();
  runtime.store.commit((tx) => spendOnStart(tx, runtime, agent, false));
  await runtime.store.durable();
  const outcome = await resultOf(start(), runtime.stopping);
  runtime.store.commit((tx) => spendOnEnd(tx, agent, started, outcome));
  await runtime.store.durable();
  return outcome;
}

/** Refuses, before there is a job, whatever can be known not to work. */
function prepare(runtime: Runtime, name: string, input?: string): { draft: NewJob; system: string; prompt: string } {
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
  const context = { ...promptContextOf(draft), preferences: guidanceFor(runtime, snapshot.agent)?.text };
  const { root } = runtime.brain;
  const template = readTemplate(root, snapshot.agent);
  return { draft, ...composeTurn(template, context, false, readInstructions(root, snapshot.agent)) };
}
