import { getDelivery } from "../queue/deliveries.ts";
import { releaseDue, releaseWaiting } from "../queue/items.ts";
import { releaseLeases, takeLeases } from "../queue/leases.ts";
import { deliverySummary } from "../queue/listing.ts";
import { prune } from "../queue/prune.ts";
import { onDoorbell, ringDoorbell } from "../system/doorbell.ts";
import { describe } from "../system/failure.ts";
import { subscriptions } from "./admit.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { RuntimeEvent } from "./events.ts";
import { isReadDue, pollInput } from "./reads.ts";
import { recover } from "./recover.ts";
import { failedRow, type RunRow, runRow } from "./rows.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "./runtime.ts";
import { agentsToDispatch, checkSelection, type Selection } from "./selection.ts";

export interface AssistantWork {
  assistants: RunRow[];
  deliveries: ReturnType<typeof deliverySummary>[];
  /** What was left to another process, and why. */
  notes: string[];
}

/** One finite cycle: due reads, queued jobs and their deliveries. It starts no stream and waits for no backoff. */
export async function update(options: RuntimeOptions, selection: Selection, dryRun: boolean) {
  const events: RuntimeEvent[] = [];
  const runtime = createRuntime({ ...options, report: (event) => events.push(event) });
  checkSelection(runtime.config(), selection);
  const work: AssistantWork = { assistants: [], deliveries: [], notes: [] };
  const agents = agentsToDispatch(runtime.config(), selection);
  try {
    if (!dryRun && agents.length > 0) await runAssistants(runtime, agents, work);
    addOutcomes(runtime, events, work);
  } catch (error) {
    work.assistants.push(failedRow("", describe(error)));
  }
  const ok =
    work.assistants.every((row) => row.status !== "failed") &&
    work.deliveries.every((delivery) => delivery.state === "delivered");
  return { ok, dry_run: dryRun, sensors: [], routines: [], ...work };
}

async function runAssistants(runtime: Runtime, agents: string[], work: AssistantWork): Promise<void> {
  const { queue, processes, clock, brain } = runtime;
  const wanted = agents.map((agent) => ({ agent, owner: processes.self, command: "update" as const }));
  const taken = takeLeases(queue, wanted, processes.isAlive);
  for (const { agent, command } of taken) {
    if (agent) work.notes.push(`assistant ${agent} is left to the bf ${command} that is running`);
  }
  const dispatcher = new Dispatcher(runtime);
  dispatcher.agents = agents.filter((agent) => !taken.some((lease) => lease.agent === agent));
  onDoorbell(brain.stateDir, () => dispatcher.stopCancelled(), runtime.stopping);

  await recover(runtime);
  await readDueInputs(runtime, dispatcher.agents, work);
  releaseDue(queue, clock.now());
  releaseWaiting(queue);
  dispatcher.pump();
  await dispatcher.drained();
  prune(queue, clock.now());
  releaseLeases(queue, processes.self);
  ringDoorbell(brain.stateDir);
}

async function readDueInputs(runtime: Runtime, agents: string[], work: AssistantWork): Promise<void> {
  const inputs = subscriptions(runtime.config(), "read").filter((input) => agents.includes(input.assistant));
  const polls = inputs
    .filter((input) => isReadDue(runtime, input))
    .map((input) =>
      pollInput(runtime, input).catch((error) => work.assistants.push(failedRow(input.assistant, describe(error)))),
    );
  await Promise.all(polls);
}

function addOutcomes(runtime: Runtime, events: RuntimeEvent[], work: AssistantWork): void {
  const jobs = new Set(events.flatMap((event) => (event.event === "job" ? [event.job] : [])));
  const deliveries = new Set(events.flatMap((event) => (event.event === "delivery" ? [event.delivery] : [])));
  for (const id of jobs) work.assistants.push(runRow(runtime.queue, id));
  for (const id of deliveries) work.deliveries.push(deliverySummary(getDelivery(runtime.queue, id)));
  for (const { message } of runtime.problems.list()) work.assistants.push(failedRow("", message));
}
