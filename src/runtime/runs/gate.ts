import * as z from "zod";
import type { Gate } from "../../config/schema.ts";
import { secretValues } from "../../config/secrets.ts";
import { type GateEvent, loadBody, saveBody } from "../../queue/bodies.ts";
import { queueFault } from "../../queue/faults.ts";
import { getJob, type Job } from "../../queue/jobs.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { flushTree, resolveCheckpoint, takeCheckpoint } from "../../system/checkpoint.ts";
import { describe, Failure } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { logPath } from "../../system/log.ts";
import { stateFolderOf } from "../../system/processes.ts";
import { optional, parseShape } from "../../system/shape.ts";
import type { Needs } from "../jobs/context.ts";
import { viewOf } from "../jobs/view.ts";
import { tellOfFailure } from "../outbox/failures.ts";
import { variablesOf } from "./prompt-context.ts";
import { fitsEventLimits, scanRecords } from "./records-gate.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "processes">;

// The first retries come within seconds, and often mend it.
const TOLD_FROM_ATTEMPT = 3;

const eventSchema = z.strictObject({ key: z.string().min(1), text: optional(z.string()), ref: optional(z.string()) });
const verdictSchema = z.strictObject({ events: z.array(eventSchema) });

type CommandGate = Gate & { name: string; command: string[] };

/** Neither member when the job has no gate. */
interface Gathered {
  events?: GateEvent[];
  failure?: AttemptFailure;
}

/** The events of a job's gate: those saved by an earlier attempt, or else new ones, which are saved on return. */
export async function gatherEvents(runtime: Dependencies, job: Job, signal: AbortSignal): Promise<Gathered> {
  if (job.request.webhook) return { events: (await import("./webhook-events.ts")).showEvents(runtime, job) };
  const saved = loadBody(runtime.store, job, "events");
  if (saved || job.request.schedule === undefined || job.request.scheduleId) return { events: saved };
  const schedule = runtime.config().assistants.get(job.agent)?.schedules.get(job.request.schedule);
  if (!schedule) throw queueFault("schedule-gone", `bf.yaml no longer has the schedule ${job.request.schedule}`);
  const { gate } = schedule;
  if (!gate) return {};

  const name = `assistant.${job.agent}.gate.${job.request.schedule}`;
  try {
    if (gate.command) return { events: await runGate(runtime, job, { ...gate, command: gate.command, name }, signal) };
    const view = viewOf(runtime, job);
    const { events, commit } = await scanRecords(runtime, name, gate.records ?? [], job.request.start, view);
    return { events: saveEvents(runtime, job, events, commit) };
  } catch (error) {
    const failure = `gate ${job.request.schedule}: ${describe(error)}`;
    if (job.attempts >= TOLD_FROM_ATTEMPT && !signal.aborted) {
      tellOfFailure(runtime, name, failure, { streak: job.id, agent: job.agent });
    }
    return { failure: { kind: "harmless", error: failure } };
  }
}

/** The gate's state folder and its events move together: unless the events are saved, the folder goes back. */
async function runGate(
  runtime: Needs<"brain" | "store" | "processes">,
  job: Job,
  gate: CommandGate,
  signal: AbortSignal,
) {
  const { store, brain, processes } = runtime;
  const { name, command: argv, timeout, max_bytes: maxBytes } = gate;
  const folder = stateFolderOf(brain.stateDir, name);
  const token = newId();
  async function resolve() {
    // The checkpoint is the way back from a commit that a power cut loses, so it stays until none can.
    await store.durable();
    resolveCheckpoint(folder, loadProgress(store, "gate", name)?.saved);
  }
  await resolve();
  takeCheckpoint(folder, token);
  try {
    const command = { program: job.agent, argv, window: job.request, log: name, state: name, timeout, maxBytes };
    const variables = { ...secretValues(brain, gate.secrets), ...variablesOf(job) };
    const exit = await processes.run({ ...command, variables }, signal);
    if (exit.error) throw new Failure(`it ${exit.error}`);
    const events = parseEvents(exit.stdout, name);
    flushTree(folder);
    return saveEvents(runtime, job, events, (tx) => saveProgress(tx, "gate", name, { saved: token }));
  } finally {
    await resolve();
  }
}

function parseEvents(output: Buffer, log: string): GateEvent[] {
  const verdict = parseShape(verdictSchema, output);
  if (verdict.fault !== undefined) {
    throw new Failure(`it must print {"events": […]}, but its output is ${verdict.fault}; see ${logPath(log)}`);
  }
  const { events } = verdict.value;
  if (!fitsEventLimits(events)) {
    throw new Failure("it printed more than 64 events, or over 64 KiB of them; have it keep the rest for its next run");
  }
  return events;
}

function saveEvents(
  { store }: Needs<"store">,
  job: Job,
  events: GateEvent[],
  alongside: (tx: Tx) => void,
): GateEvent[] {
  store.commit((tx) => {
    if (getJob(tx, job.id).state === "cancelled") throw new Failure("its job was cancelled");
    saveBody(tx, job, "events", events);
    alongside(tx);
  });
  return events;
}
