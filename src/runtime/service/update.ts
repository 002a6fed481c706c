import { wrongMachine } from "../../config/machine.ts";
import { getDelivery } from "../../queue/deliveries.ts";
import { deliverySummary } from "../../queue/listing.ts";
import { describeLoss } from "../../queue/loss.ts";
import { describe } from "../../system/failure.ts";
import { onQueueChange, signalQueueChange } from "../../system/queue-signal.ts";
import { Dreamer } from "../abilities/learning/dreamer.ts";
import { pendingWakes } from "../abilities/wakes/wakes.ts";
import { Collector, duePeriodics } from "../background/collector.ts";
import { duePrograms, type ProgramRow, runDuePrograms } from "../background/program-schedules.ts";
import { isReadDue, pollInput } from "../intake/reads.ts";
import type { PeriodicRow, RuntimeEvent } from "../jobs/events.ts";
import { schedulesOf, standing } from "../jobs/schedules.ts";
import { checkSelection, groupsToDispatch, type Selection, selectsEverything } from "../jobs/selection.ts";
import { subscriptions } from "../jobs/subscriptions.ts";
import { removeLeftActivities } from "../outbox/activity.ts";
import { tellOfLoss } from "../outbox/notices.ts";
import { dueRow, failedRow, type RunRow, runRow } from "../reports/rows.ts";
import { stopCancelled } from "../runs/attempt.ts";
import { Engine } from "./engine.ts";
import { prune } from "./prune.ts";
import { recover } from "./recover.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "./runtime.ts";

interface Cycle {
  sensors: PeriodicRow[];
  routines: PeriodicRow[];
  assistants: RunRow[];
  programs: ProgramRow[];
  deliveries: ReturnType<typeof deliverySummary>[];
  /** What was left to another process or machine, and a queue that was lost. */
  notes: string[];
}

/**
 * One finite cycle: due sensors, then due routines, then the assistants' reads, schedules, wakes, jobs and deliveries.
 * It starts no stream and waits for no backoff.
 */
export async function update(options: RuntimeOptions, selection: Selection, dryRun: boolean) {
  const events: RuntimeEvent[] = [];
  const runtime = createRuntime({ ...options, report: (event) => events.push(event) });
  checkSelection(runtime.config(), selection);
  const cycle: Cycle = { sensors: [], routines: [], assistants: [], programs: [], deliveries: [], notes: [] };
  const refusal = wrongMachine(runtime.config());
  if (refusal) cycle.notes.push(refusal);
  else if (dryRun) await listDue(runtime, selection, cycle);
  else await runDue(runtime, selection, cycle, events);

  const rows = [...cycle.sensors, ...cycle.routines, ...cycle.assistants, ...cycle.programs];
  const ok =
    rows.every((row) => row.status !== "failed") && cycle.deliveries.every(({ state }) => state === "delivered");
  return { ok, dry_run: dryRun, ...cycle };
}

async function listDue(runtime: Runtime, selection: Selection, cycle: Cycle): Promise<void> {
  for (const { kind, name } of duePeriodics(runtime, selection)) {
    cycle[`${kind}s`].push({ [kind]: name, status: "due", error: null });
  }
  if (selectsEverything(selection)) cycle.programs.push(...duePrograms(runtime));
  const now = runtime.clock.now();
  for (const group of groupsToDispatch(runtime.config(), selection)) {
    await noteFailure(cycle, group, () => {
      const schedules = schedulesOf(runtime, [group]).filter((one) => standing(runtime.store, one, now).isDue);
      cycle.assistants.push(...schedules.map(({ assistant, name }) => dueRow(assistant, "schedule", name)));
    });
  }
  const wakes = pendingWakes(runtime, groupsToDispatch(runtime.config(), selection)).filter(({ due }) => due <= now);
  cycle.assistants.push(...wakes.map(({ agent }) => dueRow(agent, "wake")));
}

async function runDue(runtime: Runtime, selection: Selection, cycle: Cycle, events: RuntimeEvent[]): Promise<void> {
  const collector = new Collector(runtime);
  for (const kind of ["sensor", "routine"] as const) {
    collector.pump(selection, kind);
    await collector.drained();
  }
  const agents = groupsToDispatch(runtime.config(), selection);
  if (agents.length > 0 && !runtime.stopping.aborted) {
    await noteFailure(cycle, "", () => runAssistants(runtime, agents, cycle));
  }
  if (selectsEverything(selection)) {
    await noteFailure(cycle, "", async () => cycle.programs.push(...(await runDuePrograms(runtime))));
  }
  addOutcomes(runtime, events, cycle);
}

async function runAssistants(runtime: Runtime, groups: string[], cycle: Cycle): Promise<void> {
  const { store, brain } = runtime;
  const engine = new Engine(runtime);
  for (const { agent, command } of engine.lease(groups, "update")) {
    if (runtime.config().assistants.has(agent))
      cycle.notes.push(`assistant ${agent} is left to the bf ${command} that is running`);
  }
  onQueueChange(brain.stateDir, () => stopCancelled(runtime), runtime.stopping);
  runtime.dreamer = new Dreamer(runtime);
  const loss = describeLoss(store);
  if (loss) cycle.notes.push(loss);
  tellOfLoss(runtime);

  await recover(runtime);
  await Promise.all(engine.groups.map((group) => admitDue(runtime, engine, group, cycle)));
  await engine.runDue();
  engine.releaseLeases();
  signalQueueChange(brain.stateDir);
  await Promise.all([prune(runtime), removeLeftActivities(runtime)]);
}

async function admitDue(runtime: Runtime, engine: Engine, group: string, cycle: Cycle): Promise<void> {
  for (const input of subscriptions(runtime.config(), "read", [group])) {
    await noteFailure(cycle, group, () => isReadDue(runtime, input) && pollInput(runtime, input));
  }
  await noteFailure(cycle, group, () => engine.admitDue([group]));
}

/** A failure becomes a row, and stops nothing else. */
async function noteFailure(cycle: Cycle, agent: string, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    cycle.assistants.push(failedRow(agent, describe(error)));
  }
}

function addOutcomes(runtime: Runtime, events: RuntimeEvent[], cycle: Cycle): void {
  const jobs = new Set<string>();
  const deliveries = new Set<string>();
  for (const event of events) {
    if (event.event === "job") jobs.add(event.job);
    if (event.event === "delivery") deliveries.add(event.delivery);
    if (event.event === "sensor" || event.event === "routine") {
      const { event: kind, ...row } = event;
      cycle[`${kind}s`].push(row);
    }
  }
  for (const id of jobs) cycle.assistants.push(runRow(runtime.store, id));
  for (const id of deliveries) cycle.deliveries.push(deliverySummary(getDelivery(runtime.store, id)));
  for (const { kind, message } of runtime.problems.list()) {
    if (kind !== "periodic") cycle.assistants.push(failedRow("", message));
  }
}
