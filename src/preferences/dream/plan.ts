import { DAY } from "../../system/time.ts";
import { compare, freeName, linkTo, ruleSlug, slugOf } from "../notes/names.ts";
import type { Reason, Retired, Rule, RuleStats } from "../notes/rule.ts";
import { balanceOf, majorityOf, type Signal } from "../notes/signal.ts";
import { differs, review } from "./review.ts";
import { groupByTopic, isHeld, recent, type State } from "./state.ts";

/** What a dream would change. */
export interface Plan {
  created: { id: string; lead: Signal; signals: Signal[]; supersedes?: string }[];
  refreshed: { rule: Rule; stats: RuleStats }[];
  retired: { rule: Rule; reason: Reason }[];
  /** The retirements that a pin prevents. */
  blocked: { rule: Rule; reason: Reason }[];
  redundant: { rule: Rule; signal: Signal }[];
  suppressed: { rejected: Retired; signal: Signal }[];
  /** All the signals that leave the inbox. */
  consumed: Signal[];
  contradictions: string[];
}

interface Planning {
  state: State;
  now: number;
  plan: Plan;
  claimSlug(wanted: string): string;
}

/** A pure function of its arguments: first the inbox, topic by topic, then each rule's evidence and age. */
export function planDream(state: State, now: number): Plan {
  const plan: Plan = {
    created: [],
    refreshed: [],
    retired: [],
    blocked: [],
    redundant: [],
    suppressed: [],
    consumed: [],
    contradictions: [],
  };
  const planning = { state, now, plan, claimSlug: slugClaimer(state) };
  const [active, retired] = [groupByTopic(state.rules), groupByTopic(state.retired)];
  for (const [topic, signals] of [...state.topics].sort(([a], [b]) => compare(a, b))) {
    const [rule] = active.get(topic) ?? [];
    if (rule) weighAgainstRule(planning, rule, recent(signals, state.settings, now));
    if (!rule && !isHeld(state, topic)) weighNewTopic(planning, signals, retired.get(topic) ?? []);
  }
  const rebutted = new Set(plan.retired.map(({ rule }) => rule));
  for (const rule of state.rules) if (!rebutted.has(rule)) reviewRule(planning, rule);
  suppressLeftovers(planning, retired);
  return plan;
}

export function changesAnything({ created, retired, consumed, refreshed }: Plan): boolean {
  if (created.length + retired.length + consumed.length > 0) return true;
  return refreshed.some(({ rule, stats }) => rule.isEdited || differs(rule, stats));
}

function slugClaimer({ slugs, foldsCase }: State) {
  const key = (slug: string) => (foldsCase ? slug.normalize().toLowerCase() : slug);
  const taken = new Set(slugs.map(key));
  return (wanted: string) => {
    const slug = freeName(wanted, (one) => taken.has(key(one)));
    taken.add(key(slug));
    return slug;
  };
}

function weighNewTopic(planning: Planning, all: Signal[], retired: Retired[]): void {
  const { state, now, plan, claimSlug } = planning;
  const unsuppressed = all.filter((signal) => !suppress(plan, signal, retired));
  const signals = recent(unsuppressed, state.settings, now);
  const winningSign = majorityOf(signals);
  const majority = signals.filter(({ sign }) => sign === winningSign);
  const [lead] = majority;
  if (!lead) return;
  const margin = Math.abs(balanceOf(signals));
  if (margin < state.settings.dream.candidate_threshold) {
    if (majority.length < signals.length) plan.contradictions.push(lead.topic);
    return;
  }
  if (!passesGuardrails(planning, majority, margin)) return;
  const latest = retired.toSorted((a, b) => a.retiredAt - b.retiredAt).at(-1);
  const id = `pref-${claimSlug(slugOf(lead.topic))}`;
  plan.created.push({ id, lead, signals, supersedes: latest && linkTo(latest) });
  for (const signal of signals) plan.consumed.push(signal);
}

/** A rule that retires uncovers an older rejection of its topic, which the next dream would otherwise act on. */
function suppressLeftovers({ state, plan }: Planning, retired: Map<string, Retired[]>): void {
  const ended = new Set(plan.retired.filter(({ reason }) => reason !== "rebutted").map(({ rule }) => rule.topic));
  const consumed = new Set(plan.consumed);
  for (const topic of ended) {
    const leftovers = (state.topics.get(topic) ?? []).filter((signal) => !consumed.has(signal));
    for (const signal of leftovers) suppress(plan, signal, retired.get(topic) ?? []);
  }
}

function suppress(plan: Plan, signal: Signal, retired: Retired[]): boolean {
  const rejected = retired.find(({ rejection, scope }) => rejection && (scope === undefined || scope === signal.scope));
  if (!rejected) return false;
  plan.suppressed.push({ rejected, signal });
  plan.consumed.push(signal);
  return true;
}

function passesGuardrails({ state, now }: Planning, majority: Signal[], margin: number): boolean {
  const { promotion_min_signals, promotion_min_distinct_agents, promotion_min_age_days } = state.settings.guardrails;
  const age = Math.max(0, now - (majority[0]?.created ?? now));
  const agents = new Set(majority.map(({ agent }) => agent)).size;
  return (
    margin >= promotion_min_signals && agents >= promotion_min_distinct_agents && age >= promotion_min_age_days * DAY
  );
}

function weighAgainstRule(planning: Planning, rule: Rule, signals: Signal[]): void {
  const { state, plan, claimSlug } = planning;
  const agrees = ({ sign }: Signal) => sign === state.signs.get(rule.id);
  for (const signal of signals.filter(agrees)) {
    plan.redundant.push({ rule, signal });
    plan.consumed.push(signal);
  }
  const opposing = signals.filter((signal) => !agrees(signal));
  const [lead] = opposing;
  if (!lead) return;
  const isSpared = rule.status === "confirmed" && isTooThinToRetire(state, rule, reviewOf(planning, rule).stats);
  if (opposing.length < state.settings.dream.candidate_threshold || isSpared) {
    plan.contradictions.push(rule.topic);
    return;
  }
  for (const signal of opposing) plan.consumed.push(signal);
  plan[rule.pinned ? "blocked" : "retired"].push({ rule, reason: "rebutted" });
  if (rule.pinned) return;
  const slug = ruleSlug(rule.id);
  const supersedes = linkTo({ ...rule, id: `ret-${slug}` });
  plan.created.push({ id: `pref-${claimSlug(`${slugOf(slug)}-rebut`)}`, lead, signals: opposing, supersedes });
}

function reviewOf({ state, now }: Planning, rule: Rule) {
  return review(rule, state.evidence.get(ruleSlug(rule.id)) ?? [], state.settings, now);
}

function reviewRule(planning: Planning, rule: Rule): void {
  const { state, plan } = planning;
  const { stats, reason } = reviewOf(planning, rule);
  const isPinned = rule.pinned && reason !== "superseded-by-context";
  if (reason && !isPinned && !isTooThinToRetire(state, rule, stats)) {
    plan.retired.push({ rule, reason });
    return;
  }
  if (reason && isPinned) plan.blocked.push({ rule, reason });
  const isOutdated = rule.isEdited || differs(rule, stats) || stats.confidence !== rule.confidence;
  if (isOutdated) plan.refreshed.push({ rule, stats });
}

function isTooThinToRetire({ settings }: State, { pinned }: Rule, { status, applied, violated }: RuleStats): boolean {
  return status === "confirmed" && !pinned && applied + violated < settings.retire.confirmed_evidence_min_threshold;
}
