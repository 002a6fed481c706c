import { type Agent, stagesChanges } from "../../config/agent.ts";
import { seeLog } from "../../harnesses/fault.ts";
import { type Outcome, type Turn, wholePrompt } from "../../harnesses/harness.ts";
import { requirePromptFits } from "../../prompts/compose.ts";
import { addUsage, dropBody, loadBody, saveBody, saveOutput } from "../../queue/bodies.ts";
import { followersOf } from "../../queue/followers.ts";
import { findJob, getJob, type Job, setStarted } from "../../queue/jobs.ts";
import { type BeforeStart, type RemoteTurn, remoteTurns, type TurnPlace } from "../../queue/remote-turns.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import type { Reservation } from "../../remote/brain/reservation.ts";
import { noteInLog } from "../../system/log.ts";
import type { Answer } from "../abilities/ability.ts";
import { keepsStaged } from "../abilities/changes/unsaved.ts";
import { spendOnEnd, spendOnStart } from "../jobs/budgets.ts";
import type { Needs } from "../jobs/context.ts";
import { shortId } from "../jobs/tasks.ts";
import { dropUnsteered, LeftRunning, rejoinWorker, releaseWorker, reserveWorker } from "./remote-turn.ts";
import type { RunContext, TurnInput } from "./run-context.ts";
import { runHarness } from "./run-harness.ts";
import { closeSession, livePositionOf } from "./session.ts";
import { JobSession } from "./turn-session.ts";

/** A turn whose start is on disk. */
interface StartedTurn extends Pick<RemoteTurn, "started" | "before"> {
  /** Absent for a turn on this machine. */
  worker?: Reservation;
  /** Joins the commit of its outcome, and comes first there. */
  saveFirst?(tx: Tx, outcome: Outcome): void;
}

/** Starts the harness once. That it starts is on disk before, and what it printed is committed after. */
export async function takeTurn(run: RunContext, input: TurnInput): Promise<Outcome<Answer>> {
  const { runtime, job, agent, hooks, signal } = run;
  requirePromptFits(wholePrompt(input));
  signal.throwIfAborted();
  const home = input.session?.spec?.resume?.worker;
  // A busy pool must not hold up other agents. Calls come by the thousand, so those wait their turn in the queue.
  if (agent.runs_on && job.kind !== "call" && !hooks.hasHost) run.onHandedOver?.();
  const worker = agent.runs_on ? await reserveWorker(run, agent.runs_on, home) : undefined;
  const started = runtime.clock.now();
  const before = await flushStart(run, input, worker?.place).catch((error) => {
    worker?.release();
    throw error;
  });
  return finishTurn(run, input, { started, before, worker });
}

async function flushStart(run: RunContext, input: TurnInput, place?: TurnPlace): Promise<BeforeStart> {
  const { runtime, job, signal } = run;
  const { store } = runtime;
  const before = store.commit((tx) => saveStart(tx, run, input, place));
  try {
    await store.durable();
    signal.throwIfAborted();
  } catch (error) {
    await runtime.commitWithRetry((tx) => undoStart(tx, job, before));
    throw error;
  }
  return before;
}

/** Goes on with a turn that an earlier attempt left on a worker. It cannot be steered any more. */
export async function collectTurn(run: RunContext, left: RemoteTurn): Promise<Outcome<Answer>> {
  const { runtime, job } = run;
  const worker = await rejoinWorker(runtime, left);
  const isLive = livePositionOf(run) !== undefined;
  const session = isLive ? undefined : new JobSession(runtime.store, job);
  function saveFirst(tx: Tx, outcome: Outcome) {
    // What its session has been told was known only to the attempt that composed the prompt.
    if (isLive) closeSession(tx, run, false);
    dropUnsteered(tx, job, left, outcome);
  }
  const input = { prompt: "", schema: job.request.schema, number: left.number, session };
  return finishTurn(run, input, { ...left, worker, saveFirst });
}

async function finishTurn(run: RunContext, input: TurnInput, turn: StartedTurn): Promise<Outcome<Answer>> {
  const { runtime, agent, hooks } = run;
  const { store } = runtime;
  const { worker } = turn;
  if (worker && !hooks.hasHost) run.onHandedOver?.();
  const summary = ({ fault }: Outcome) =>
    fault && run.owner.isUnheard ? "paused for the owner's answer" : (fault?.message ?? "answered");
  let isSaved = false;
  try {
    const outcome = await hooks.traced("harness", () => runHarness(run, input, worker), summary);
    if (worker && outcome.leftBecause) throw new LeftRunning(worker.place, outcome.leftBecause);
    if (!run.owner.isUnheard) logFault(runtime, agent, outcome, run.job);
    await runtime.commitWithRetry((tx) => saveEnd(tx, run, input, turn, outcome));
    isSaved = true;
    // Hooks may act on the answer. Without them, it goes straight on to the commit that settles its job.
    if (hooks.program) await store.durable();
    return outcome;
  } finally {
    if (worker) void releaseWorker(runtime, worker, isSaved);
  }
}

function saveEnd(
  tx: Tx,
  run: RunContext,
  input: TurnInput,
  turn: StartedTurn,
  outcome: Awaited<Turn<Answer>["result"]>,
) {
  const { job, agent, owner } = run;
  turn.saveFirst?.(tx, outcome);
  if (turn.worker) remoteTurns.drop(tx, job.id);
  spendOnEnd(tx, agent, turn.started, outcome);
  saveOutput(tx, job, outcome.stdout);
  run.calls.saveRest(tx);
  saveOutcome(tx, job, input, outcome);
  if (outcome.fault && outcome.fault.kind !== "failed") undoStart(tx, job, turn.before);
  if (outcome.answer && input.number) owner.saveAnswered(tx);
  input.session?.saveOutcome(tx, outcome, input.model);
}

function saveStart(tx: Tx, { runtime, job, agent }: RunContext, input: TurnInput, place?: TurnPlace): BeforeStart {
  const before = { draft: loadBody(tx, job, "draft"), hasStarted: Boolean(getJob(tx, job.id).started) };
  spendOnStart(tx, runtime, agent, isForMessage(tx, job));
  saveBody(tx, job, "prompt", wholePrompt(input));
  if (input.rules) saveBody(tx, job, "rules", input.rules);
  for (const earlier of ["output", "harness_error"] as const) dropBody(tx, job, earlier);
  if (input.number && stagesChanges(agent) && !keepsStaged(tx, job)) dropBody(tx, job, "staged");
  if (input.number) dropBody(tx, job, "draft");
  setStarted(tx, job, true);
  input.session?.saveStart(tx);
  if (place) {
    const followers = followersOf(tx, job).length;
    remoteTurns.save(tx, job.id, { job: job.id, place, started: tx.now, number: input.number, followers, before });
  }
  return before;
}

/** The turn did nothing, so the job stands where it stood, and a later attempt goes on from there. */
function undoStart(tx: Tx, job: Job, { draft, hasStarted }: BeforeStart): void {
  if (draft) saveBody(tx, job, "draft", draft);
  setStarted(tx, job, hasStarted);
  remoteTurns.drop(tx, job.id);
}

function saveOutcome(tx: Tx, job: Job, input: TurnInput, { usage, answer, fault }: Outcome<Answer>): void {
  if (usage) addUsage(tx, job, usage);
  if (fault?.words) saveBody(tx, job, "harness_error", fault.words);
  if (!answer) return;
  const followers = followersOf(tx, job).length || undefined;
  if (input.number) saveBody(tx, job, "draft", { turn: input.number, answer, followers });
  // Whatever happens from here, the answer is saved, and no harness is at work that a later attempt could repeat.
  setStarted(tx, job, false);
}

/** Most harnesses report an error on stdout, which the log does not get. */
export function logFault({ brain }: Needs<"brain">, agent: Agent, { fault }: Outcome, job?: Job): void {
  if (!fault) return;
  // Whoever reads this was sent here, and the job has the rest: the prompt, and all that the harness printed.
  const onward = job ? `; see bf queue ${shortId(job)}` : "";
  noteInLog(brain.root, agent.name, fault.message.replace(`; ${seeLog(agent)}`, onward));
  if (fault.words && !fault.isFromStderr) noteInLog(brain.root, agent.name, `it said: ${fault.words}`);
}

/** A message's own run, or one that it asked for. */
function isForMessage(store: Reader, job: Job | undefined): boolean {
  return job !== undefined && (job.kind === "input" || isForMessage(store, findJob(store, job.parent)));
}
