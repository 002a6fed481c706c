import { routeOf } from "../../channels/open.ts";
import { loadBody } from "../../queue/bodies.ts";
import { type Delivery, moveDelivery, replaceRoute } from "../../queue/deliveries.ts";
import { rememberAnswer } from "../../queue/history.ts";
import type { Item } from "../../queue/items.ts";
import { type Job, moveJob, moveToGroup, replaceSnapshot, selectJobs } from "../../queue/jobs.ts";
import { type Found, findItem } from "../../queue/listing.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import { needsPerson } from "../../queue/states.ts";
import { ringDoorbell } from "../../system/doorbell.ts";
import { Failure } from "../../system/failure.ts";
import { formatTime } from "../../system/time.ts";
import { consumeTrigger } from "../runs/settle.ts";
import { recover } from "../service/recover.ts";
import type { Runtime } from "../service/runtime.ts";
import { agentToday, snapshotOf } from "./snapshot.ts";

// What a person can decide about an item in the queue.

const CUT_OFF =
  "[The run for this message was cut off and given up. It may already have done some or all of the work.]";
const NOT_RUN = "[This message was given up before anything ran for it.]";

/** Allows another round of attempts, under today's settings. */
export function retry(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, id, retryItem);
}

/** Gives the item up. A running job's harness is ended by its owner. */
export function cancel(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, id, cancelItem);
}

/** Call it in a transaction. */
export function retryItem(runtime: Runtime, { job, delivery }: Found): Found {
  return job ? { job: retryJob(runtime, job) } : { delivery: retryDelivery(runtime, delivery) };
}

/** Call it in a transaction. */
export function cancelItem(runtime: Runtime, { job, delivery }: Found): Found {
  return job ? { job: cancelJob(runtime, job) } : { delivery: cancelDelivery(runtime, delivery) };
}

async function decide(runtime: Runtime, id: string, decision: typeof retryItem) {
  await recover(runtime);
  const decided = runtime.queue.transaction(() => decision(runtime, findItem(runtime.queue, id)));
  ringDoorbell(runtime.brain.stateDir);
  return decided;
}

function retryJob(runtime: Runtime, job: Job): Job {
  const { queue, clock } = runtime;
  requireRetriable("job", job);
  const agent = agentToday(runtime.config(), loadSnapshot(queue, job.snapshot).agent);
  replaceSnapshot(queue, job, snapshotOf(runtime, agent, job.request));
  // Whoever called may no longer be waiting for it.
  moveToGroup(queue, job);
  if (job.state === "queued") return skipWait(runtime, "jobs", job);
  return moveJob(queue, job, { state: "queued", error: null, forgiven: job.attempts }, clock.now());
}

function retryDelivery(runtime: Runtime, delivery: Delivery): Delivery {
  const { queue, clock } = runtime;
  requireRetriable("delivery", delivery);
  const route = routeOf(runtime.config().channels.get(delivery.channel));
  if (!route)
    throw new Failure(`channel ${delivery.channel} has no send; restore it in bf.yaml, or cancel the delivery`);
  replaceRoute(queue, delivery, route);
  if (delivery.state === "pending") return skipWait(runtime, "deliveries", delivery);
  return moveDelivery(queue, delivery, { state: "pending", error: null, forgiven: delivery.attempts }, clock.now());
}

function requireRetriable(what: string, item: Item): void {
  if (needsPerson(item) || item.state === "queued" || item.state === "pending") return;
  throw new Failure(`the ${what} is ${item.state}; only one that failed, is uncertain or waits can be retried`);
}

function skipWait<T extends Item>({ queue }: Runtime, table: "jobs" | "deliveries", item: T): T {
  queue.run(`UPDATE ${table} SET due = 0 WHERE seq = ?`, item.seq);
  return { ...item, due: 0 };
}

function cancelJob(runtime: Runtime, job: Job): Job {
  const { queue, clock } = runtime;
  if (job.state === "cancelled") return job;
  if (job.state === "done") throw new Failure("the job is done, so there is nothing to cancel");
  consumeTrigger(queue, job);
  noteCancelInHistory(runtime, job);
  for (const child of selectJobs(queue, "WHERE parent = ? AND finished IS NULL", job.id)) cancelJob(runtime, child);
  return moveJob(queue, job, { state: "cancelled" }, clock.now());
}

/** Without this, the next turn would see a request that nobody answered, and might carry it out, or do so again. */
function noteCancelInHistory({ queue, clock }: Runtime, job: Job): void {
  const { channel, message, position } = job.request;
  if (!channel || !message || position === undefined) return;
  const hasStarted = loadBody(queue, job, "prompt") !== undefined && job.attempts > 0;
  const entry = {
    role: "assistant",
    sender: "bf",
    time: formatTime(clock.now()),
    text: hasStarted ? CUT_OFF : NOT_RUN,
  } as const;
  rememberAnswer(queue, { channel, conversation: message.conversation }, entry, clock.now(), { position, job: job.id });
}

function cancelDelivery({ queue, clock }: Runtime, delivery: Delivery): Delivery {
  if (delivery.state === "cancelled") return delivery;
  if (delivery.state === "delivered") throw new Failure("the delivery is delivered, so there is nothing to cancel");
  if (delivery.state === "sending") throw new Failure("the delivery is being sent; cancel it once that attempt ends");
  return moveDelivery(queue, delivery, { state: "cancelled" }, clock.now());
}
