import { type Delivery, deliveriesHolding } from "../../queue/deliveries.ts";
import { countUnfinished, MAX_UNFINISHED } from "../../queue/items.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import { findJob, type Job, LOCAL } from "../../queue/jobs.ts";
import { hasUnnotifiedItems, markNotified, takeUnnotifiedItems, wasNotified } from "../../queue/notices.ts";
import { dayKey } from "../../queue/spending.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { isTask } from "../../queue/tasks.ts";
import type { Needs } from "../jobs/context.ts";
import { modelHint } from "../jobs/live-chat.ts";
import { unnamedSchedule } from "../jobs/spaces.ts";
import { addressOf, controllerOf, controllers, queueNotice } from "./addresses.ts";
import { tellOnce } from "./notices.ts";
import { tellOfFailedRun } from "./schedule-notices.ts";
import { tellOfTask } from "./task-notices.ts";
import { choicesFor, describeStuck } from "./wording.ts";

// Tells people of jobs and deliveries that have failed or must wait.

const QUEUE_IS_FULL =
  "My queue is full, with 10,000 unfinished items, so schedules and other new work must wait. Send /status to see what holds it up.";
const SAVED = "Your message is saved, and will be answered later.";

/** Tells what has failed or begun to wait since the last call, and whether the queue is full. */
export function tellOfQueue(runtime: Needs<"config" | "store" | "clock">): void {
  const { store } = runtime;
  if (countUnfinished(store) >= MAX_UNFINISHED) tellOnce(runtime, `full ${dayKey(runtime.clock.now())}`, QUEUE_IS_FULL);
  if (!hasUnnotifiedItems(store)) return;
  store.commit((tx) => {
    const { jobs, deliveries } = takeUnnotifiedItems(tx);
    for (const job of jobs) {
      if (isTask(job)) tellOfTask(tx, runtime.config(), job);
      else tellOfJob(runtime, job);
    }
    for (const delivery of deliveries) tellOfDelivery(runtime, delivery);
  });
}

function tellOfJob(runtime: Needs<"config" | "store" | "clock">, job: Job): void {
  const { id, agent, kind, attempts, error, request } = job;
  // Whoever typed it is looking at the outcome.
  if (kind === "input" && request.channel === LOCAL) return;
  const today = dayKey(runtime.clock.now());
  tellWriter(runtime, job);
  const hint = isOwnersMessage(job) ? modelHint(runtime.store, job) : "";
  if (needsPerson(job)) {
    // A program that fans out may fail five hundred times for one reason.
    const key = kind === "call" ? `call ${today} ${agent} ${error}` : `job ${id} ${attempts}`;
    tellOfFailedRun(runtime, key, job);
    tellOnce(runtime, key, `${failureOf(runtime, job)}: ${describeStuck(job)}${hint}`, job);
  } else if (isOwnersMessage(job)) {
    tellOnce(runtime, `waiting ${id} ${error}`, savedBecause(`${error}.${hint}`), job);
  } else {
    tellOnce(runtime, `waiting ${today} ${error}`, `Work is waiting, and nothing is lost: ${error}.`, job);
  }
}

/** One of `people` who is no owner hears that their message is stuck. Only an owner is told why. */
function tellWriter({ store, config }: Needs<"config" | "store">, job: Job): void {
  const { channel, message, person, isFromOwner } = job.request;
  const controller = controllerOf(config(), job.agent);
  if (!controller || !channel || !message || !person || isFromOwner) return;
  const [key, text] = needsPerson(job)
    ? [`writer ${job.id} ${job.attempts}`, `I could not answer, and have told an owner.\nSend ${choicesFor(job.id)}.`]
    : [`writer ${job.id}`, SAVED];
  if (wasNotified(store, key)) return;
  store.commit((tx) => {
    markNotified(tx, key);
    queueNotice(tx, config(), controller, addressOf(channel, message), text);
  });
}

function isOwnersMessage({ kind, request }: Job): boolean {
  return kind === "input" && request.isFromOwner === true;
}

function failureOf({ store, config }: Needs<"config" | "store">, job: Job): string {
  const { kind, agent, request } = job;
  if (isOwnersMessage(job)) return "I could not answer";
  if (kind === "input") return `${agent} could not answer ${request.person ?? "someone"}`;
  if (request.webhook) return `A run for the webhook ${request.webhook.name} failed, and later events wait for it`;
  const unnamed = request.scheduleId && unnamedSchedule(store, config(), request.space);
  if (unnamed) return `A ${unnamed} failed`;
  return request.schedule ? `The schedule ${request.schedule} of ${agent} failed` : `A run of ${agent} failed`;
}

function savedBecause(cause: string): string {
  return `Your message is saved, but must wait: ${cause}`;
}

function tellOfDelivery(runtime: Needs<"config" | "store">, delivery: Delivery): void {
  const { id, kind, channel, agent, attempts, job } = delivery;
  // A notice about a failed notice could fail too, and so on without end.
  if (kind === "notice" || !needsPerson(delivery)) return;
  const origin = findJob(runtime.store, job);
  const text = `I had trouble sending a ${kind === "reminder" ? kind : "message"} on ${channel}: ${describeStuck(delivery)}`;
  tellOnce(runtime, `delivery ${id} ${attempts}`, text, { agent, request: origin?.request });
}

/** Answers a message to a held conversation with the cause. */
export function explainHold(tx: Tx, runtime: Needs<"config" | "store" | "problems">, job: Job): void {
  const { channel, message, isFromOwner } = job.request;
  if (!channel || !message || !controllers(runtime.config()).includes(job.agent)) return;
  const cause = causeOfHold(runtime, job);
  if (!cause) return;
  const text = isFromOwner ? savedBecause(cause) : SAVED;
  queueNotice(tx, runtime.config(), job.agent, addressOf(channel, message), text);
}

/** What keeps a job from starting until a person or the clock frees it. */
function causeOfHold({ store, problems }: Needs<"store" | "problems">, job: Job): string | undefined {
  const brokenConfig = problems.list().find(({ kind }) => kind === "config");
  if (brokenConfig) return `${brokenConfig.message}.`;
  const inDoubt = deliveriesHolding(store, job.orderKey).find(needsPerson);
  if (inDoubt) return `I had trouble sending my last answer: ${describeStuck(inDoubt)}`;
  const ahead = blockerOf(store, job);
  if (ahead && needsPerson(ahead)) return `I could not answer an earlier one: ${describeStuck(ahead)}`;
  return ahead && ahead.due > 0 ? `${ahead.error}.` : undefined;
}
