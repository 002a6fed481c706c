import { Failure, UsageFailure } from "../system/failure.ts";
import { nearest } from "../system/suggest.ts";
import { longerThan } from "../system/text.ts";
import { commit } from "./changes.ts";
import { retiring } from "./dream/apply.ts";
import { type Evidence, readEvidence } from "./evidence.ts";
import { checkLine } from "./feedback.ts";
import { isError } from "./findings.ts";
import { logChanges, logPathOf } from "./log.ts";
import { dayOf, vaultTime } from "./notes/fields.ts";
import { wholeSecond } from "./notes/log-text.ts";
import { linkTo, ruleSlug, targetOf } from "./notes/names.ts";
import type { Retired, Rule } from "./notes/rule.ts";
import { pinnedText } from "./notes/rule-text.ts";
import { scanRetired, scanRules, stemsIn, type Vault } from "./vault.ts";

// What can be done to one rule. Call the writers while locked.

/** Who acts, and when. */
export interface Actor {
  agent: string;
  now: number;
}

type EvidenceReport = Omit<Evidence, "time" | "agent">;
type RejectRequest = { reason?: string; evenIfPinned?: boolean };

/** The rule, active or retired, that an id, a slug or a wikilink names. */
export function findRule(vault: Vault, name: string): Rule | Retired {
  const target = targetOf(name);
  const ids = [target, `pref-${target}`, `ret-${ruleSlug(name)}`];
  const stems = stemsIn(vault, "preferences");
  const likely = stems.filter((stem) => ids.includes(stem.normalize()));
  const direct = scanRules(vault, likely);
  const [damage] = direct.findings.filter(isError);
  if (damage) throw new Failure(`Brain/${damage.path} ${damage.message}`);
  const isWanted = ({ id }: { id: string }) => ids.includes(id);
  const found =
    direct.items.find(isWanted) ?? scanRules(vault).items.find(isWanted) ?? scanRetired(vault).items.find(isWanted);
  if (found) return found;
  const near = nearest(`pref-${ruleSlug(name)}`, stems);
  const cause = `there is no rule ${target}`;
  throw new Failure(
    near ? `${cause}; did you mean ${near}?` : { code: "unknown-rule", cause, remedy: "bf brain brief lists them" },
  );
}

function findActive(vault: Vault, name: string): Rule {
  const rule = findRule(vault, name);
  if ("reason" in rule) throw new Failure(`that rule is retired (${rule.reason}); bf brain why ${rule.id} shows it`);
  return rule;
}

export function addEvidence(vault: Vault, name: string, report: EvidenceReport, { agent, now }: Actor) {
  const { result, note, outcome } = report;
  if (note && longerThan(note, 4096)) {
    throw new UsageFailure("the note is over the limit of 4096 characters; shorten it");
  }
  const artifact = checkLine("artifact", report.artifact, 512);
  const rule = findActive(vault, name);
  const payload = { preference: linkTo(rule), artifact, agent: checkLine("agent", agent, 128), result, note, outcome };
  commit(vault, logChanges(vault, [{ time: now, kind: "apply-evidence", payload }]));
  return {
    preference: rule.id,
    result,
    logged_at: vaultTime(wholeSecond(now)),
    log_path: `Brain/${logPathOf(dayOf(now))}`,
  };
}

export function pin(vault: Vault, name: string, pinned: boolean, { agent, now }: Actor) {
  const rule = findActive(vault, name);
  const changed = rule.pinned !== pinned;
  const event = { time: now, kind: pinned ? "pin" : "unpin", payload: { preference: linkTo(rule), agent } };
  if (changed) commit(vault, [{ write: rule.path, content: pinnedText(rule, pinned) }, ...logChanges(vault, [event])]);
  return { id: rule.id, pinned, changed };
}

/** Retires a rule for good: the reason, which is never empty, is what keeps its topic from coming back. */
export function reject(vault: Vault, name: string, request: RejectRequest, { agent, now }: Actor) {
  const rejection = checkLine("reason", request.reason?.trim() || "Rejected by the owner", 512);
  const rule = findActive(vault, name);
  if (rule.pinned && !request.evenIfPinned)
    throw new Failure(`${rule.id} is pinned; unpin it, or add --yes to reject it anyway`);
  const evidence = readEvidence(vault).get(ruleSlug(rule.id)) ?? [];
  const { id, changes } = retiring(vault, rule, { reason: "user-rejected", now, rejection }, evidence);
  const payload = {
    preference: linkTo({ ...rule, id }),
    agent,
    reason: rejection,
    was_pinned: rule.pinned ? "true" : undefined,
  };
  commit(vault, [...changes, ...logChanges(vault, [{ time: now, kind: "reject", payload }])]);
  return {
    id: rule.id,
    retired_id: id,
    principle: rule.principle,
    reason: rejection,
    warnings: rule.pinned ? [`${rule.id} was pinned`] : [],
  };
}
