import type { Agent } from "../config/agent.ts";
import type { Answer } from "../harnesses/answer.ts";
import { guidanceOf } from "../preferences/guidance.ts";
import type { Lessons } from "../preferences/lessons.ts";
import { ruleSlug } from "../preferences/notes/names.ts";
import { whyUntrusted } from "../preferences/trust.ts";
import { vaultAt } from "../preferences/vault.ts";
import { loadBody } from "../queue/bodies.ts";
import type { Job } from "../queue/jobs.ts";
import type { Queue } from "../queue/open.ts";
import { runRecordId } from "../records/run-records.ts";
import { sha256 } from "../system/ids.ts";
import type { Runtime } from "./runtime.ts";

const MOST_SIGNALS = 8;

/** False under a harness, a sensor or any other child of ours, whose text may be anyone's. */
export function isOwnersTerminal(): boolean {
  return !process.env.BF_JOB && !process.env.BF_PROGRAM;
}

export function guidanceFor({ brain, clock }: Runtime, { learn }: Agent) {
  return learn ? guidanceOf(vaultAt(brain.root), clock.now()) : undefined;
}

/** What ties a signal to the run that gave it, and to the message that the run answered. */
export function originOf({ id, agent, request }: Job): Pick<Lessons, "link" | "key"> {
  const { channel, message } = request;
  const occasion = message ? [channel, message.conversation, message.id] : [id];
  return { link: `[[${agent}:${runRecordId(id, request)}]]`, key: sha256(JSON.stringify(occasion)).slice(0, 24) };
}

/** The trust rule: why a run's signal does not count, if it does not. */
export function whyRefused({ request }: Job, quote: string): string | undefined {
  if (!request.isFromOwner) return "the run does not answer an owner";
  return whyUntrusted(quote, request.message?.text ?? request.input ?? "");
}

/** Splits what an answer reports into the lessons that count, and the reasons for those that do not. */
export function lessonsOf(queue: Queue, job: Job, { feedback = [], applied = [] }: Answer, now: number) {
  const refusals: string[] = [];
  function unless(reason: string | undefined): boolean {
    if (reason) refusals.push(reason);
    return !reason;
  }
  const shown = new Map((loadBody(queue, job, "rules") ?? []).map((id) => [ruleSlug(id), id]));
  function whyNoEvidence({ preference, result }: Lessons["applied"][number]) {
    if (!shown.has(ruleSlug(preference))) return "its rule was not in the prompt";
    return result === "violated" && !job.request.isFromOwner
      ? "only a run that answers an owner reports a violation"
      : undefined;
  }
  const lessons: Lessons = {
    agent: job.agent,
    time: now,
    ...originOf(job),
    feedback: feedback.slice(0, MOST_SIGNALS).filter(({ quote }) => unless(whyRefused(job, quote))),
    applied: applied.filter((item) => unless(whyNoEvidence(item))).slice(0, shown.size),
  };
  return { lessons, refusals: [...new Set(refusals)] };
}
