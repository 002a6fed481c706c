import { CHAT, dispatchGroupOf } from "../../config/agent.ts";
import { deliveriesInState } from "../../queue/deliveries.ts";
import { delayedJobs, jobsAboutToStart, jobsInState } from "../../queue/job-queries.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Found } from "../../queue/listing.ts";
import type { Message } from "../../queue/message.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import type { Tx } from "../../queue/store.ts";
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
}

export function jobsToStop(origin: Origin): Job[] {
  const running = jobsAround(origin, jobsInState(origin.tx, "running"));
  if (running.here.length > 0) return running.here;
  // A message that was only just sent may not have a worker yet. One that is held was promised an answer.
  const next = jobsAround(origin, jobsAboutToStart(origin.tx));
  if (next.here.length > 0) return next.here;
  return running.unasked.length > 0 ? running.unasked : next.unasked.filter((job) => openQuestionOf(origin.tx, job));
}

export function itemToResolve(origin: Origin): Found | undefined {
  const failed = jobsAround(origin, jobsInState(origin.tx, "failed", "uncertain"));
  const waiting = jobsAround(origin, delayedJobs(origin.tx));
  const unsent = unsentAround(origin);
  const failures = (place: "here" | "unasked"): Found[] => [
    ...failed[place].map((job) => ({ job })),
    ...unsent[place].map((delivery) => ({ delivery })),
  ];
  // Failures come first, since only their notices offer these commands.
  const delayed = [...waiting.here, ...waiting.unasked].map((job) => ({ job }));
  return [...failures("here"), ...failures("unasked"), ...delayed][0];
}

function jobsAround({ runtime, channel, message, controllers }: Origin, all: Job[]) {
  const ofChat = controllers.includes(CHAT) ? runtime.config().chat.assistant : undefined;
  const groups = controllers.concat(ofChat ?? []).map(dispatchGroupOf);
  const jobs = all.filter(({ agent }) => groups.includes(dispatchGroupOf(agent)));
  const isHere = ({ request }: Job) =>
    request.channel === channel && request.message?.conversation === message.conversation;
  return { here: jobs.filter(isHere), unasked: jobs.filter(({ request }) => !request.message) };
}

function unsentAround({ tx, channel, message }: Origin) {
  const unsent = deliveriesInState(tx, "failed", "uncertain").filter(({ kind }) => kind !== "notice");
  return {
    here: unsent.filter((one) => one.channel === channel && one.message.conversation === message.conversation),
    unasked: unsent.filter((one) => one.message.conversation === ""),
  };
}
