import type { Delivery } from "./deliveries.ts";
import { wasKilled } from "./faults.ts";
import type { Job } from "./jobs.ts";
import { needsPerson } from "./states.ts";

/** For an item that needs a person: what happened, and what each choice would do. */
interface Advice {
  happened: string;
  retry: string;
  cancel: string;
}

const GIVING_UP: Record<Job["kind"], string> = {
  input: "The message stays unanswered, and the rest of its conversation goes ahead.",
  schedule: "This run is skipped, and its schedule goes on.",
  wake: "This later run, which the assistant had asked for, is dropped.",
  manual: "The run is given up.",
  call: "The call stays unanswered. A program that repeats its key gets this cancelled run.",
};

export function adviceOnJob(job: Job): Advice | null {
  if (!needsPerson(job)) return null;
  const cancel = job.request.webhook ? "Its events are dropped, and later ones go ahead." : GIVING_UP[job.kind];
  if (job.state === "failed") {
    return { happened: `${job.agent} gave no answer.`, retry: "It is tried again, under today's settings.", cancel };
  }
  return {
    happened: doubtAboutJob(job),
    retry: "It runs again from the start, so whatever it did may be done twice.",
    cancel,
  };
}

function doubtAboutJob({ agent, attempts, error }: Job): string {
  // It comes from before a restore, and this queue has never tried it.
  if (attempts === 0) return `It is not known whether ${agent} has done this already.`;
  const ending = wasKilled(error) ? "was cut off in the middle of its work" : "started, but did not finish";
  return `${agent} ${ending}. Its tools may already have acted.`;
}

export function adviceOnDelivery(delivery: Delivery): Advice | null {
  if (!needsPerson(delivery)) return null;
  const cancel = "It is not sent again. Its text stays in the queue for 35 days.";
  if (delivery.state === "failed") {
    return {
      happened: `A message could not be sent on ${delivery.channel}.`,
      retry: "The saved text is sent. No model runs.",
      cancel,
    };
  }
  return {
    happened: doubtAboutDelivery(delivery),
    retry: "The saved text is sent again, so its reader may see it twice. No model runs.",
    cancel,
  };
}

function doubtAboutDelivery({ channel, attempts }: Delivery): string {
  if (attempts === 0) return `It is not known whether this message has been sent on ${channel} already.`;
  return `A message was handed to ${channel}, which never confirmed it. It may have arrived.`;
}
