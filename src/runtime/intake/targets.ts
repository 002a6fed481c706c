import { dispatchGroupOf } from "../../config/agent.ts";
import { selectDeliveries } from "../../queue/deliveries.ts";
import { type Job, selectJobs } from "../../queue/jobs.ts";
import type { Found } from "../../queue/listing.ts";
import type { Message } from "../../queue/message.ts";
import type { Runtime } from "../service/runtime.ts";

// What a command without an id is about: the work of its own conversation, or else that of none, such as a schedule's.

export interface Origin {
  runtime: Runtime;
  channel: string;
  message: Message;
  /** Those of the channel's listeners that have `control`. */
  controllers: string[];
}

export function jobsToStop(origin: Origin): Job[] {
  const running = jobsAround(origin, "state = 'running'");
  if (running.here.length > 0) return running.here;
  // A message that was only just sent may not have a worker yet. One that is held was promised an answer.
  const next = jobsAround(origin, "state = 'queued' AND NOT held AND NOT waiting").here;
  return next.length > 0 ? next : running.unasked;
}

export function itemToResolve(origin: Origin): Found | undefined {
  const failed = jobsAround(origin, "state IN ('failed', 'uncertain')");
  const waiting = jobsAround(origin, "state = 'queued' AND due > 0");
  const unsent = unsentAround(origin);
  const failures = (place: "here" | "unasked"): Found[] => [
    ...failed[place].map((job) => ({ job })),
    ...unsent[place].map((delivery) => ({ delivery })),
  ];
  // Failures come first, since only their notices offer these commands.
  const delayed = [...waiting.here, ...waiting.unasked].map((job) => ({ job }));
  return [...failures("here"), ...failures("unasked"), ...delayed][0];
}

function jobsAround({ runtime, channel, message, controllers }: Origin, condition: string) {
  const lanes = controllers.map(dispatchGroupOf);
  const clause = `INDEXED BY jobs_unfinished WHERE finished IS NULL AND ${condition} ORDER BY seq`;
  const jobs = selectJobs(runtime.queue, clause).filter(({ agent }) => lanes.includes(dispatchGroupOf(agent)));
  const isHere = ({ request }: Job) =>
    request.channel === channel && request.message?.conversation === message.conversation;
  return { here: jobs.filter(isHere), unasked: jobs.filter(({ request }) => !request.message) };
}

function unsentAround({ runtime, channel, message }: Origin) {
  const clause = "WHERE finished IS NULL AND state IN ('failed', 'uncertain') AND kind <> 'notice' ORDER BY seq";
  const unsent = selectDeliveries(runtime.queue, clause);
  return {
    here: unsent.filter((one) => one.channel === channel && one.message.conversation === message.conversation),
    unasked: unsent.filter((one) => one.message.conversation === ""),
  };
}
