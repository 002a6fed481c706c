import { deliveriesHolding } from "../../queue/deliveries.ts";
import { withoutTerminalRemedy } from "../../queue/faults.ts";
import { leaderOf } from "../../queue/followers.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import type { Job } from "../../queue/jobs.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Reader } from "../../queue/store.ts";
import { awaitsTranscript } from "../../queue/transcripts.ts";
import { formatTime } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { titleOfJob } from "./job-words.ts";

type Dependencies = Needs<"store" | "config" | "steering"> & Partial<Needs<"problems">>;

/** Why a queued job has not started. */
export interface Hold {
  /** A sentence without its full stop. */
  reason: string;
  /** The job or the send that holds it. */
  by?: { id: string; title: string };
  /** When it is next tried. */
  until?: string;
  /** It will not start until a person acts. */
  needsYou?: boolean;
}

/** Undefined for a job that is not queued. */
export function holdOf({ store, config, problems, steering }: Dependencies, job: Job): Hold | undefined {
  if (job.state !== "queued") return undefined;
  const fault = problems?.list().find(({ kind }) => kind === "config");
  if (fault) return { reason: `Nothing runs until this is fixed: ${fault.message}`, needsYou: true };
  if (openQuestionOf(store, job)) return { reason: "It waits for your answer to its question", needsYou: true };
  if (config().assistants.get(job.agent)?.enabled === false) {
    return { reason: `It waits until ${job.agent} is enabled again in bf.yaml`, needsYou: true };
  }
  if (steering?.isPaused())
    return { reason: "It waits because bf watch is paused. You can resume that in the Inbox", needsYou: true };
  if (steering?.leavesOut(job.agent)) {
    return { reason: `It waits because bf watch was started for other work, and not for ${job.agent}`, needsYou: true };
  }
  return holdByJob(store, job) ?? holdBySend(store, job) ?? ownHold(store, job);
}

function holdByJob(store: Reader, job: Job): Hold | undefined {
  const blocker = blockerOf(store, job);
  if (!blocker) return undefined;
  const by = { id: blocker.id, title: titleOfJob(blocker) };
  const earlier = `an earlier ${blocker.request.message ? "message" : "run"}`;
  if (leaderOf(store, job) !== job) return { reason: `It will be answered together with ${earlier}`, by };
  if (needsPerson(blocker)) return { reason: `It waits until you retry or cancel ${earlier}`, by, needsYou: true };
  if (openQuestionOf(store, blocker)) {
    return { reason: `It waits until you answer the question about ${earlier}`, by, needsYou: true };
  }
  return holdBySend(store, job) ?? { reason: `It waits for ${earlier}`, by };
}

function holdBySend(store: Reader, job: Job): Hold | undefined {
  const [send] = deliveriesHolding(store, job.orderKey);
  if (!send) return undefined;
  const by = { id: send.id, title: `The answer on ${send.channel}` };
  if (!needsPerson(send)) return { reason: "It waits until an earlier answer has been sent", by };
  return {
    reason: "It waits until you retry or cancel an earlier answer, which may not have arrived",
    by,
    needsYou: true,
  };
}

function ownHold(store: Reader, job: Job): Hold {
  if (awaitsTranscript(store, job)) return { reason: "It waits until its voice note has been transcribed" };
  if (job.due === 0) return { reason: "It is next in line" };
  const until = formatTime(job.due);
  if (job.error) return { reason: `It is delayed: ${withoutTerminalRemedy(job.error)}`, until };
  return { reason: job.request.webhook ? "It waits for further events" : "It is delayed", until };
}
