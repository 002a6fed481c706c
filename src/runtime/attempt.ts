import type { Agent } from "../config/agent.ts";
import { runHarness } from "../harnesses/harness.ts";
import { composePrompt } from "../prompts/compose.ts";
import { findTemplate, unreadablePrompt } from "../prompts/template.ts";
import { saveBody, saveOutput } from "../queue/bodies.ts";
import { historyBefore } from "../queue/history.ts";
import { getJob, type Job, markStarted } from "../queue/jobs.ts";
import { loadSnapshot } from "../queue/snapshots.ts";
import type { Setback } from "../queue/states.ts";
import { describe, Failure } from "../system/failure.ts";
import { freeBytes } from "../system/files.ts";
import { MIB } from "../system/text.ts";
import { aboutJob } from "./events.ts";
import { passGate } from "./gate.ts";
import { guidanceFor } from "./learning.ts";
import { occasionOf, variablesOf } from "./occasion.ts";
import { commitPatiently, type Runtime } from "./runtime.ts";
import { type Ending, settle } from "./settle.ts";
import { executionChanged } from "./snapshot.ts";

export const NO_ANSWER_SPACE = "the disk is too full to save an answer";
export const NOT_YET_STARTED: Setback = { kind: "waiting", error: "stopped before the harness started", after: 0 };

/** Makes one attempt at a claimed job, and gives the job as it stands afterwards. */
export async function attempt(runtime: Runtime, job: Job, signal: AbortSignal): Promise<Job> {
  const ending = await tryJob(runtime, job, signal).catch((error): Ending => {
    const kind = error instanceof Failure ? "final" : "waiting";
    return { setback: { kind: getJob(runtime.queue, job.id).started ? "doubtful" : kind, error: describe(error) } };
  });
  return settle(runtime, job, ending);
}

async function tryJob(runtime: Runtime, job: Job, signal: AbortSignal): Promise<Ending> {
  const { queue, brain } = runtime;
  const snapshot = loadSnapshot(queue, job.snapshot);
  const { agent, template = findTemplate(brain.root, agent) } = snapshot;
  if (executionChanged(runtime.config(), snapshot, job.request)) {
    throw new Failure("its settings changed after it was queued; retry it with bf queue to accept the new ones");
  }
  if (template === undefined) return { setback: { kind: "waiting", error: unreadablePrompt(agent) } };
  if (!hasAnswerSpace(runtime, agent))
    return { setback: { kind: "waiting", error: `${NO_ANSWER_SPACE}; free some space` } };

  const { events, setback } = await passGate(runtime, job, signal);
  if (setback) return { setback: signal.aborted ? NOT_YET_STARTED : setback };
  if (events?.length === 0) return {};

  if (agent.learn) await runtime.dreamer?.catchUp();
  const { text: preferences, rules } = guidanceFor(runtime, agent) ?? {};
  const prompt = composePrompt(template, { ...occasionOf(job), events, history: historyOf(runtime, job), preferences });
  if (rules) saveBody(queue, job, "rules", rules);
  if (signal.aborted) return { setback: NOT_YET_STARTED };
  return takeTurn(runtime, job, { agent, prompt }, signal);
}

async function takeTurn(runtime: Runtime, job: Job, turn: { agent: Agent; prompt: string }, signal: AbortSignal) {
  const { queue, processes } = runtime;
  queue.transaction(() => {
    saveBody(queue, job, "prompt", turn.prompt);
    markStarted(queue, job);
  });
  const running = runHarness(processes, { ...turn, window: job.request, variables: variablesOf(job) }, signal);
  runtime.report({ event: "started", ...aboutJob(job) });
  const { started, stdout: output, error } = await running;
  if (error)
    return { setback: { kind: started ? "doubtful" : "final", error: `the harness ${error}` }, output } as const;
  await commitPatiently(runtime, () => saveOutput(queue, job, output));
  return { output };
}

/** An answer is stored as raw output, as a record and as a delivery, and passes through the log on its way. */
function hasAnswerSpace({ brain }: Runtime, agent: Agent): boolean {
  return freeBytes(brain.stateDir) > 4 * agent.max_bytes + MIB;
}

function historyOf({ queue }: Runtime, { request }: Job) {
  const { channel, message, position = Number.MAX_SAFE_INTEGER } = request;
  if (channel === undefined || !message) return undefined;
  return historyBefore(queue, { channel, conversation: message.conversation }, position);
}
