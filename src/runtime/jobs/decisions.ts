import { routeOf } from "../../channels/open.ts";
import type { Config } from "../../config/schema.ts";
import { loadBody } from "../../queue/bodies.ts";
import { type Delivery, moveDelivery, replaceRoute } from "../../queue/deliveries.ts";
import { followersOf, leaderOf, moveFollowers } from "../../queue/followers.ts";
import { rememberNote } from "../../queue/history.ts";
import { type Item, skipWait } from "../../queue/items.ts";
import { unfinishedChildren } from "../../queue/job-queries.ts";
import { getJob, type Job, moveJob, moveToGroup, replaceSnapshot } from "../../queue/jobs.ts";
import type { Found } from "../../queue/listing.ts";
import { currentQuestion, leaveQuestion, saveQuestion } from "../../queue/questions.ts";
import { remoteTurns } from "../../queue/remote-turns.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { isTask } from "../../queue/tasks.ts";
import { Failure } from "../../system/failure.ts";
import type { Needs } from "./context.ts";
import { consumeTrigger } from "./schedules.ts";
import { agentToday, snapshotOf } from "./snapshot.ts";
import { noteInTasksChat, titleOf } from "./tasks.ts";

// What a person can decide about an item in the queue.

const CUT_OFF =
  "[The run for this message was cut off and given up. It may already have done some or all of the work.]";
const NOT_RUN = "[This message was given up before anything ran for it.]";

/** How an item stood when the person decided. */
export interface Seen {
  attempts?: number;
  state?: string;
}

/** Throws a Failure when the item has moved on, as it has for the second of two presses. */
export function requireAsSeen({ job, delivery }: Found, seen: Seen): void {
  const { attempts, state } = job ?? delivery;
  if ((seen.attempts ?? attempts) === attempts && (seen.state ?? state) === state) return;
  throw new Failure(`this ${job ? "job" : "send"} has moved on since you saw it, so nothing was changed`);
}

/** For a note of a cancelled run in a chat's history: whether that run had started. Undefined for any other text. */
export function hadStarted(note: string): boolean | undefined {
  return [CUT_OFF, NOT_RUN].includes(note) ? note === CUT_OFF : undefined;
}

/** Allows another round of attempts, under today's settings. */
export function retryItem(tx: Tx, runtime: Needs<"brain" | "config">, { job, delivery }: Found): Found {
  return job
    ? { job: withLeader(tx, job, (leader) => retryJob(tx, runtime, leader)) }
    : { delivery: retryDelivery(tx, runtime.config(), delivery) };
}

/** Gives the item up. A running job's harness is ended by its owner. */
export function cancelItem(tx: Tx, { job, delivery }: Found): Found {
  return job
    ? { job: withLeader(tx, job, (leader) => cancelJob(tx, leader)) }
    : { delivery: cancelDelivery(tx, delivery) };
}

/** The jobs that share a turn share every decision about it. */
function withLeader(tx: Tx, job: Job, decide: (leader: Job) => Job): Job {
  const leader = decide(leaderOf(tx, getJob(tx, job.id)));
  for (const follower of moveFollowers(tx, leader)) if (leader.state === "queued") moveToGroup(tx, follower);
  return getJob(tx, job.id);
}

function retryJob(tx: Tx, runtime: Needs<"brain" | "config">, stuck: Job): Job {
  requireRetriable("job", stuck);
  const question = currentQuestion(tx, stuck.id);
  if (stuck.state === "queued" && question?.state === "open") {
    throw new Failure(`the job waits for an answer to question ${question.id}`);
  }
  const agent = agentToday(runtime.config(), loadSnapshot(tx, stuck.snapshot).agent);
  const request = requestToday(runtime.config(), stuck);
  // Whoever called may no longer be waiting for it.
  const job = moveToGroup(tx, replaceSnapshot(tx, { ...stuck, request }, snapshotOf(runtime, agent, request)));
  // Its session may be that of another harness, or of another folder.
  if (question && job.snapshot !== stuck.snapshot) saveQuestion(tx, { ...question, session: undefined });
  if (job.state === "queued") return skipWait(tx, "jobs", job);
  return moveJob(tx, job, { state: "queued", error: null, attemptsBeforeRetry: job.attempts });
}

/** A webhook or a schedule of bf.yaml has a task and a model of its own, and either may be what was mended. */
function requestToday({ webhooks, assistants }: Config, { agent, request }: Job): Job["request"] {
  const { webhook, schedule = "", scheduleId } = request;
  const declared = scheduleId ? undefined : assistants.get(agent)?.schedules.get(schedule);
  const settings = webhook ? webhooks.get(webhook.name) : declared;
  return settings ? { ...request, prompt: settings.prompt, model: settings.model } : request;
}

function retryDelivery(tx: Tx, { channels }: Config, stuck: Delivery): Delivery {
  requireRetriable("delivery", stuck);
  const route = routeOf(channels.get(stuck.channel));
  if (!route) throw new Failure(`channel ${stuck.channel} has no send; restore it in bf.yaml, or cancel the delivery`);
  const delivery = replaceRoute(tx, stuck, route);
  if (delivery.state === "pending") return skipWait(tx, "deliveries", delivery);
  return moveDelivery(tx, delivery, { state: "pending", error: null, attemptsBeforeRetry: delivery.attempts });
}

function requireRetriable(what: string, item: Item): void {
  if (needsPerson(item) || item.state === "queued" || item.state === "pending") return;
  throw new Failure(`the ${what} is ${item.state}; only one that failed, is uncertain or waits can be retried`);
}

function cancelJob(tx: Tx, job: Job): Job {
  if (job.state === "cancelled") return job;
  if (job.state === "done") throw new Failure("the job is done, so there is nothing to cancel");
  consumeTrigger(tx, job);
  noteCancelInHistory(tx, job);
  if (isTask(job)) noteInTasksChat(tx, job, `Task ${titleOf(job)} was stopped, and will not report.`);
  leaveQuestion(tx, job.id);
  for (const child of unfinishedChildren(tx, job)) cancelJob(tx, child);
  return moveJob(tx, job, { state: "cancelled" });
}

/** Without this, the next turn would see a request that nobody answered, and might carry it out, or do so again. */
function noteCancelInHistory(tx: Tx, job: Job): void {
  const { channel, message, position } = (followersOf(tx, job).at(-1)?.job ?? job).request;
  if (!channel || !message || position === undefined) return;
  // A job whose turn was left on a worker has used no attempt.
  const hasStarted = remoteTurns.load(tx, job.id) || (loadBody(tx, job, "prompt") !== undefined && job.attempts > 0);
  rememberNote(tx, { channel, conversation: message.conversation }, hasStarted ? CUT_OFF : NOT_RUN, {
    position,
    job: job.id,
  });
}

function cancelDelivery(tx: Tx, delivery: Delivery): Delivery {
  if (delivery.state === "cancelled") return delivery;
  if (delivery.state === "delivered") throw new Failure("the message has been sent, so there is nothing to cancel");
  if (delivery.state === "sending") throw new Failure("the message is being sent; cancel it once that attempt ends");
  return moveDelivery(tx, delivery, { state: "cancelled" });
}
