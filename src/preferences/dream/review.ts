import { DAY } from "../../system/time.ts";
import type { Evidence } from "../evidence.ts";
import type { Reason, Rule, RuleStats } from "../notes/rule.ts";
import type { Settings } from "../settings.ts";

// What a rule's evidence and the passing of time make of it.

const Z = 1.96;
const FAILURE_PENALTY = 0.8;

interface Review {
  stats: RuleStats;
  /** Why it should retire, if it should. A pin may still hold it. */
  reason?: Reason;
}

export function review(rule: Rule, evidence: Evidence[], settings: Settings, now: number): Review {
  const applications = evidence.filter(({ result }) => result === "applied");
  const applied = applications.length;
  const violated = evidence.filter(({ result }) => result === "violated").length;
  const lastEvidence = evidence.at(-1)?.time;
  const status = statusAfter(rule, applied, violated, settings);
  const confirmedAt = rule.status === "unconfirmed" && applied > 0 ? applications[0]?.time : rule.confirmedAt;
  const earned = rounded(wilsonBound(applied, applied + violated) * freshness(lastEvidence, settings, now));
  const confidence = rounded(earned * penalty(applications));
  const band = bandOf(confidence, settings);
  const stats = { status, confirmedAt, applied, violated, lastEvidence, confidence, band };

  if (evidence.some(({ result }) => result === "outdated")) return { stats, reason: "superseded-by-context" };
  if (rule.status === "quarantine" && violated > rule.violated) return { stats, reason: "quarantine-violated" };
  return { stats, reason: overdue(rule, stats, settings, now) };
}

function statusAfter({ status }: Rule, applied: number, violated: number, { confidence }: Settings): Rule["status"] {
  if (status === "quarantine") return applied > violated ? "confirmed" : "quarantine";
  if (status === "unconfirmed" && applied === 0) return "unconfirmed";
  return violated >= applied && applied > confidence.low_max_applied ? "quarantine" : "confirmed";
}

function overdue(rule: Rule, stats: RuleStats, settings: Settings, now: number): Reason | undefined {
  if (stats.status === "unconfirmed") return now > rule.trialEnd ? "expired-unconfirmed" : undefined;
  const lastSign = stats.lastEvidence ?? stats.confirmedAt ?? rule.created;
  return now - lastSign > staleAfter(settings) ? "stale-no-evidence" : undefined;
}

function staleAfter({ retire }: Settings): number {
  return retire.stale_evidence_days * DAY;
}

/** The lower end of the 95% Wilson interval for the share of applications. */
function wilsonBound(applied: number, total: number): number {
  if (total === 0) return 0;
  const share = applied / total;
  const spread = Z * Math.sqrt((share * (1 - share)) / total + Z ** 2 / (4 * total ** 2));
  return Math.max(0, (share + Z ** 2 / (2 * total) - spread) / (1 + Z ** 2 / total));
}

/** Falls from 1 to 0 as a rule goes stale. */
function freshness(lastEvidence: number | undefined, settings: Settings, now: number): number {
  if (lastEvidence === undefined) return 0;
  return Math.min(Math.max(1 - (now - lastEvidence) / staleAfter(settings), 0), 1);
}

function rounded(value: number): number {
  return Math.round(value * 10_000) / 10_000;
}

function penalty(applications: Evidence[]): number {
  const count = (wanted: string) => applications.filter(({ outcome }) => outcome === wanted).length;
  return count("failure") >= 2 && count("failure") > count("success") ? FAILURE_PENALTY : 1;
}

function bandOf(value: number, { confidence }: Settings): RuleStats["band"] {
  if (value >= confidence.high_min) return "high";
  return value >= confidence.medium_min ? "medium" : "low";
}

/** A value that merely drifts within its band is no reason to write anything. */
export function differs(before: RuleStats, after: RuleStats): boolean {
  const keys = ["status", "confirmedAt", "applied", "violated", "lastEvidence", "band"] as const;
  return keys.some((key) => before[key] !== after[key]);
}
