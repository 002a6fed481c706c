import { CHAT, dispatchGroupOf } from "../../config/agent.ts";
import { MAIN_SPACE, spaceOf } from "../../config/people.ts";
import { type Delivery, deliveriesInState } from "../../queue/deliveries.ts";
import { leaderOf } from "../../queue/followers.ts";
import { delayedJobs, jobsAboutToStart, jobsInState } from "../../queue/job-queries.ts";
import { findJob, type Job } from "../../queue/jobs.ts";
import { type Found, findItem } from "../../queue/listing.ts";
import type { Message } from "../../queue/message.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import { remoteTurns } from "../../queue/remote-turns.ts";
import type { Tx } from "../../queue/store.ts";
import { isTask } from "../../queue/tasks.ts";
import { Failure } from "../../system/failure.ts";
import type { Needs } from "../jobs/context.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report" | "dispatch">;

// What a command without an id is about: the work of its own conversation, or else that of none, such as a schedule's.

export interface Origin {
  /** The commit that admits the command. */
  tx: Tx;
  runtime: Dependencies;
  channel: string;
  message: Message;
  /** Those of the channel's listeners that have `control`. */
  controllers: string[];
  /** Whose facts, schedules and tasks the command may see and change. */
  space: string;
  isOwner: boolean;
  /** The local channel is otherwise the terminal. */
  isConsole?: boolean;
}

export function jobsToStop(origin: Origin): Job[] {
  const around = (jobs: Job[]) => jobsAround(origin, withoutTasks(jobs));
  const onWorkers = remoteTurns.list(origin.tx).flatMap(({ job }) => findJob(origin.tx, job) ?? []);
  const leftOnWorkers = onWorkers.filter(({ state }) => state === "queued");
  const running = around([...jobsInState(origin.tx, "running"), ...leftOnWorkers]);
  if (running.here.length > 0) return running.here;
  // A message that was only just sent may not have a worker yet. One that is held was promised an answer.
  const next = around(jobsAboutToStart(origin.tx));
  if (next.here.length > 0) return next.here;
  return running.unasked.length > 0 ? running.unasked : next.unasked.filter((job) => openQuestionOf(origin.tx, job));
}

/** Someone who is no owner cannot tell another's id from one that does not exist. */
export function itemWithId(origin: Origin, id: string): Found {
  if (origin.isOwner) return findItem(origin.tx, id);
  const { failed, delayed } = unresolvedItems(origin);
  const items = [...failed.here, ...failed.unasked, ...delayed.here, ...delayed.unasked];
  const item = items.find(({ job, delivery }) => (job ?? delivery).id.startsWith(id));
  if (!item) throw new Failure("nothing of yours with that id has failed");
  return item;
}

/** What `/retry` or `/skip` could mean without an id. Messages that share a turn count as one. */
export function itemsToResolve(origin: Origin): Found[] {
  const { failed, delayed } = unresolvedItems(origin);
  const here = failed.here.length > 0 ? failed.here : delayed.here;
  // What is stuck in one conversation is taken in turn.
  if (here.length > 0 && failed.unasked.length === 0) return here.slice(0, 1);
  const likely = [...here, ...failed.unasked];
  const items = likely.length > 0 ? likely : delayed.unasked;
  const turnOf = ({ job, delivery }: Found) => (job ? leaderOf(origin.tx, job) : delivery).id;
  return [...new Map(items.map((item) => [turnOf(item), item])).values()];
}

function unresolvedItems(origin: Origin) {
  const failed = jobsAround(origin, jobsInState(origin.tx, "failed", "uncertain"));
  // A task that waits, as for an answer, has not failed, and `/stop` ends it by its id.
  const delayed = jobsAround(origin, withoutTasks(delayedJobs(origin.tx)));
  const unsent = unsentAround(origin);
  return {
    failed: { here: asItems(failed.here, unsent.here), unasked: asItems(failed.unasked, unsent.unasked) },
    delayed: { here: asItems(delayed.here), unasked: asItems(delayed.unasked) },
  };
}

function asItems(jobs: Job[], deliveries: Delivery[] = []): Found[] {
  return [...jobs.map((job) => ({ job })), ...deliveries.map((delivery) => ({ delivery }))];
}

function withoutTasks(jobs: Job[]): Job[] {
  return jobs.filter((job) => !isTask(job));
}

/** An owner decides over all that is asked in their chat, and anyone else only over what they asked themselves. */
function mayDecide({ runtime, message, space, isOwner }: Origin, { request }: Job): boolean {
  if (request.message) return isOwner || request.message.sender === message.sender;
  const served = spaceOf(runtime.config(), request);
  return served === space || (isOwner && served === MAIN_SPACE && !request.reportTo);
}

function jobsAround(origin: Origin, all: Job[]) {
  const { runtime, channel, message, controllers } = origin;
  const ofChat = controllers.includes(CHAT) ? runtime.config().chat.assistant : undefined;
  const groups = controllers.concat(ofChat ?? []).map(dispatchGroupOf);
  const jobs = all.filter((job) => groups.includes(dispatchGroupOf(job.agent)) && mayDecide(origin, job));
  const isHere = ({ request }: Job) =>
    request.channel === channel && request.message?.conversation === message.conversation;
  return { here: jobs.filter(isHere), unasked: jobs.filter(({ request }) => !request.message) };
}

function unsentAround(origin: Origin) {
  const { tx, channel, message, isOwner } = origin;
  const unsent = deliveriesInState(tx, "failed", "uncertain").filter(({ kind }) => kind !== "notice");
  const here = unsent.filter((one) => one.channel === channel && one.message.conversation === message.conversation);
  if (isOwner) return { here, unasked: unsent.filter((one) => one.message.conversation === "") };
  const isTheirs = (job: Job | undefined) => !job || mayDecide(origin, job);
  return { here: here.filter(({ job }) => isTheirs(findJob(tx, job))), unasked: [] };
}
