import type { Agent } from "../../../config/agent.ts";
import { guidanceOf } from "../../../preferences/guidance.ts";
import type { Lessons, Remark, RuleUse } from "../../../preferences/lessons.ts";
import { ruleSlug } from "../../../preferences/notes/names.ts";
import { whyUntrusted } from "../../../preferences/trust.ts";
import { vaultAt } from "../../../preferences/vault.ts";
import { loadBody } from "../../../queue/bodies.ts";
import { followersOf } from "../../../queue/followers.ts";
import type { Job } from "../../../queue/jobs.ts";
import type { Reader } from "../../../queue/store.ts";
import { runRecordId } from "../../../records/run-records.ts";
import { currentJob } from "../../../system/current-job.ts";
import { sha256 } from "../../../system/ids.ts";
import type { Needs } from "../../jobs/context.ts";

const MOST_SIGNALS = 8;

/** False under a harness, a sensor or any other child of ours, whose text may be anyone's. */
export function isOwnersTerminal(): boolean {
  return !currentJob() && !process.env.BF_PROGRAM;
}

export function guidanceFor({ brain, clock }: Needs<"brain" | "clock">, { learn, abilities }: Agent) {
  return learn ? guidanceOf(vaultAt(brain.root), clock.now(), abilities?.includes("memory")) : undefined;
}

/** What ties a signal to the run that gave it, and to the message that the run answered. */
export function linkAndKeyOf({ id, agent, request }: Job): Pick<Lessons, "link" | "key"> {
  const { channel, message } = request;
  const occasion = message ? [channel, message.conversation, message.id] : [id];
  return { link: `[[${agent}:${runRecordId(id, request)}]]`, key: sha256(JSON.stringify(occasion)).slice(0, 24) };
}

/** What a run answers: its own message, and those that joined its turn. One sender wrote them all. */
export function messagesOf(store: Reader, job: Job): string[] {
  const jobs = [job, ...followersOf(store, job).map((follower) => follower.job)];
  return jobs.map(({ request }) => request.message?.text ?? request.input ?? "");
}

/** The trust rule: why a run's signal does not count, if it does not. */
export function whyRefused(job: Job, messages: string[], quote: string): string | undefined {
  if (!job.request.isFromOwner) return "the run does not answer an owner";
  const reasons = messages.map((message) => whyUntrusted(quote, message));
  return reasons.includes(undefined) ? undefined : reasons[0];
}

/** Splits what an answer reports into the lessons that count, and the reasons for those that do not. */
export function lessonsOf(
  store: Reader,
  job: Job,
  { feedback, applied }: Pick<Lessons, "feedback" | "applied">,
  now: number,
) {
  const shown = (loadBody(store, job, "rules") ?? []).map(ruleSlug);
  const messages = messagesOf(store, job);
  const remarks = sift(feedback, (remark, index) => whyNoSignal(job, messages, remark, index));
  const reports = sift(applied, (report) => whyNoEvidence(job, report, shown));
  const lessons: Lessons = {
    agent: job.agent,
    time: now,
    ...linkAndKeyOf(job),
    feedback: remarks.kept,
    applied: oneForEachRule(reports.kept),
  };
  return { lessons, refusals: [...new Set([...remarks.reasons, ...reports.reasons])] };
}

function whyNoSignal(job: Job, messages: string[], { quote }: Remark, index: number): string | undefined {
  return index < MOST_SIGNALS ? whyRefused(job, messages, quote) : `a reply gives at most ${MOST_SIGNALS} signals`;
}

function whyNoEvidence({ request }: Job, { preference, result }: RuleUse, shown: string[]): string | undefined {
  if (!shown.includes(ruleSlug(preference))) return "its rule was not in the prompt";
  if (result === "violated" && !request.isFromOwner) return "only a run that answers an owner reports a violation";
  return undefined;
}

/** The owner's word that a rule was broken outweighs the model's that it now follows it. */
function oneForEachRule(reports: RuleUse[]): RuleUse[] {
  const byRule = new Map<string, RuleUse>();
  for (const report of reports) {
    const slug = ruleSlug(report.preference);
    if (byRule.get(slug)?.result !== "violated") byRule.set(slug, report);
  }
  return [...byRule.values()];
}

function sift<Item>(items: Item[], whyNot: (item: Item, index: number) => string | undefined) {
  const verdicts = items.map(whyNot);
  return {
    kept: items.filter((_, index) => verdicts[index] === undefined),
    reasons: verdicts.filter((reason) => reason !== undefined),
  };
}
