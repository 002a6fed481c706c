import { findBrainRoot } from "../../../config/brain.ts";
import { knownBrain } from "../../../config/state-folder.ts";
import type { Feedback } from "../../../preferences/feedback.ts";
import { findJob, type Job } from "../../../queue/jobs.ts";
import { openQueue } from "../../../queue/open.ts";
import { Failure } from "../../../system/failure.ts";
import { noteInLog } from "../../../system/log.ts";
import { shorten } from "../../../system/text.ts";
import { linkAndKeyOf, messagesOf, whyRefused } from "./lessons.ts";

// Inside a run, `bf` speaks for a model and not for the owner.

/** The running job with this id, if it answers an owner. Otherwise the refusal is logged and thrown. */
export function requireOwnersJob(id: string): { job: Job; messages: string[] } {
  const brain = knownBrain(findBrainRoot());
  const store = brain && openQueue(brain.stateDir);
  const found = store && findJob(store, id);
  const messages = store && found ? messagesOf(store, found) : [];
  store?.close();
  const job = found?.state === "running" ? found : undefined;
  if (job?.request.isFromOwner) return { job, messages };
  return refuse(job, "this run does not answer an owner");
}

/** Ties feedback from inside a run to that run's message, which stands whole as the quote when it gives none. */
export function vouchFor(id: string, feedback: Feedback): Feedback {
  const { job, messages } = requireOwnersJob(id);
  const quote = feedback.raw || messages.at(-1) || "";
  const reason = whyRefused(job, messages, quote);
  if (reason) refuse(job, reason);
  if (feedback.isConfirmed) refuse(job, "a run gives signals, and cannot confirm a rule outright");
  const { link, key } = linkAndKeyOf(job);
  const source = [link, ...(feedback.source ?? [])];
  return { ...feedback, raw: shorten(quote, 4096), key, source, slug: undefined, time: undefined };
}

function refuse(job: Job | undefined, reason: string): never {
  if (job) noteInLog(findBrainRoot(), job.agent, `a write to Brain/ was refused: ${reason}`);
  throw new Failure(`Brain/ was not changed, since ${reason}; only the owner's own words can teach it`);
}
