import { type Agent, programOf } from "../../config/agent.ts";
import { type Answer, replyFormat } from "../../harnesses/answer.ts";
import { type Outcome, resultOf, type TurnClient, type TurnSpec, wholePrompt } from "../../harnesses/harness.ts";
import { localHarness } from "../../harnesses/local.ts";
import { requirePromptFits } from "../../prompts/compose.ts";
import { addUsage, dropBody, type GateEvent, loadBody, saveBody, saveOutput } from "../../queue/bodies.ts";
import { getJob, type Job, selectJobs, setStarted } from "../../queue/jobs.ts";
import { noteInLog } from "../../system/log.ts";
import { spendOnEnd, spendOnStart } from "../jobs/budgets.ts";
import { aboutJob } from "../jobs/events.ts";
import { commitWithRetry, type Runtime } from "../service/runtime.ts";
import type { RunHooks } from "./hooks.ts";
import { variablesOf } from "./prompt-context.ts";

/** An attempt that has got as far as its agent. */
export interface RunContext {
  runtime: Runtime;
  job: Job;
  agent: Agent;
  template: string;
  events?: GateEvent[];
  hooks: RunHooks;
  spawn?: TurnClient["spawn"];
  signal: AbortSignal;
}

export interface TurnInput extends Pick<TurnSpec, "system" | "prompt" | "model"> {
  /** A caller's JSON Schema, which takes the place of the usual reply. */
  schema?: object;
  /** The ids of the preferences in the prompt. */
  rules?: string[];
  /** Absent for a turn whose answer is not the job's, such as a summary. */
  number?: number;
}

/** Starts the harness once. That it starts is committed before, and what it printed after. */
export async function takeTurn(running: RunContext, words: TurnInput): Promise<Outcome<Answer>> {
  const { runtime, job, agent, hooks, spawn, signal } = running;
  const { queue } = runtime;
  requirePromptFits(wholePrompt(words));
  signal.throwIfAborted();
  const started = runtime.clock.now();
  const before = { draft: loadBody(queue, job, "draft"), hasStarted: Boolean(getJob(queue, job.id).started) };
  queue.transaction(() => {
    spendOnStart(runtime, agent, isForMessage(runtime, job));
    saveBody(queue, job, "prompt", wholePrompt(words));
    if (words.rules) saveBody(queue, job, "rules", words.rules);
    for (const earlier of ["output", "harness_error"] as const) dropBody(queue, job, earlier);
    if (words.number) dropBody(queue, job, "draft");
    setStarted(queue, job, true);
  });
  const { schema, checkReply } = replyFormat(agent, words.schema);
  const { system, prompt, model } = words;
  const { start, end } = job.request;
  const spec = { agent, system, prompt, model, schema, window: { start, end }, variables: variablesOf(job) };
  const outcome = await hooks.traced(
    "harness",
    () => {
      const turn = localHarness(runtime).start(spec, { checkReply, toolHooks: hooks.toolHooks, spawn });
      runtime.report({ event: "started", ...aboutJob(job) });
      return resultOf(turn, signal);
    },
    ({ fault }) => fault?.message ?? "answered",
  );
  logFault(runtime, agent, outcome);
  const save = () => {
    saveOutput(queue, job, outcome.stdout);
    spendOnEnd(runtime, agent, started, outcome);
    if (outcome.usage) addUsage(queue, job, outcome.usage);
    const { answer, fault } = outcome;
    if (fault?.words) saveBody(queue, job, "harness_error", fault.words);
    if (fault && fault.kind !== "failed") {
      // The turn did nothing, so the job stands where it stood, and a later attempt goes on from there.
      if (before.draft) saveBody(queue, job, "draft", before.draft);
      setStarted(queue, job, before.hasStarted);
    }
    if (!answer) return;
    if (words.number) saveBody(queue, job, "draft", { turn: words.number, answer });
    // Whatever happens from here, the answer is saved, and no harness is at work that a later attempt could repeat.
    setStarted(queue, job, false);
  };
  // An assistant has no hooks to wait for, so the commit that settles its job follows at once and flushes this one.
  await commitWithRetry(runtime, save, { flush: programOf(agent.name) !== undefined });
  return outcome;
}

/** Most harnesses report an error on stdout, which the log does not get. */
export function logFault({ brain }: Runtime, agent: Agent, { fault }: Outcome): void {
  if (!fault) return;
  noteInLog(brain.root, agent.name, fault.message);
  if (fault.words && !fault.isFromStderr) noteInLog(brain.root, agent.name, `it said: ${fault.words}`);
}

/** A message's own run, or one that it asked for. */
function isForMessage(runtime: Runtime, { kind, parent }: Job): boolean {
  return (
    kind === "input" ||
    (parent !== null && selectJobs(runtime.queue, "WHERE id = ?", parent).some((job) => isForMessage(runtime, job)))
  );
}
