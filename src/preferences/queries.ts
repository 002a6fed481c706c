import { basename } from "node:path";
import { UsageFailure } from "../system/failure.ts";
import { oneLine } from "../system/text.ts";
import { signalsById } from "./dream/state.ts";
import { describeEvidence, readEvidence } from "./evidence.ts";
import { isError } from "./findings.ts";
import { readLog } from "./log.ts";
import { vaultTime } from "./notes/fields.ts";
import { describeLogEvent, type LogEvent } from "./notes/log-text.ts";
import { ruleSlug, targetOf } from "./notes/names.ts";
import { describeRetired, describeRule, type Retired, type Rule, STATUSES } from "./notes/rule.ts";
import { describeSignal, oldestFirst } from "./notes/signal.ts";
import { findRule } from "./rules.ts";
import { INBOX, PROCESSED, scanRetired, scanRules, scanSignals, type Vault } from "./vault.ts";

function describeEither(rule: Rule | Retired) {
  return "reason" in rule ? describeRetired(rule) : describeRule(rule);
}

/** A rule, the owner's words behind it, and where it was applied. */
export function why(vault: Vault, name: string) {
  const rule = findRule(vault, name);
  return {
    preference: describeEither(rule),
    signals: signalsById(vault, rule.evidencedBy).sort(oldestFirst).map(describeSignal),
    evidence: (readEvidence(vault).get(ruleSlug(rule.id)) ?? []).map(describeEvidence),
  };
}

type Query = { preference?: string; topic?: string; since?: number };

export function query(vault: Vault, { preference, topic, since }: Query) {
  if ([preference, topic, since].filter((given) => given !== undefined).length !== 1) {
    throw new UsageFailure("give exactly one of preference, topic and since");
  }
  if (preference !== undefined) return { mode: "preference", ...why(vault, preference) } as const;
  if (topic !== undefined) return { mode: "topic", ...aboutTopic(vault, topic.normalize()) } as const;
  return { mode: "since", events: readLog(vault, { since }).map(describeLogEvent) } as const;
}

function aboutTopic(vault: Vault, topic: string) {
  const onTopic = <Item extends { topic: string }>(items: Item[]) => items.filter((item) => item.topic === topic);
  const signals = onTopic([INBOX, PROCESSED].flatMap((folder) => scanSignals(vault, folder).items)).sort(oldestFirst);
  const retired = onTopic(scanRetired(vault).items).sort((a, b) => b.retiredAt - a.retiredAt);
  const rules = [...onTopic(scanRules(vault).items), ...retired];
  const ids = new Set([
    ...signals.map(({ id }) => id),
    ...rules.flatMap(({ id }) => ["pref-", "ret-"].map((kind) => kind + ruleSlug(id))),
  ]);
  const concernsIt = ({ payload }: LogEvent) =>
    payload.topic === topic ||
    Object.values(payload)
      .flat()
      .some((value) => ids.has(targetOf(value ?? "")));
  return {
    signals: signals.map(describeSignal),
    preference: rules[0] ? describeEither(rules[0]) : null,
    all_log_events: readLog(vault).filter(concernsIt).map(describeLogEvent),
  };
}

/** The active rules in a form for backup or sharing, and the files that had to be left out. */
export function exportRules(vault: Vault, format: "json" | "llms-txt", now: number) {
  const { items: rules, findings } = scanRules(vault);
  const name = basename(vault.root);
  const whole = { schema: 1, generated_at: vaultTime(now), vault_basename: name, preferences: rules.map(describeRule) };
  return {
    text: format === "json" ? JSON.stringify(whole) : asLlmsText(name, rules),
    broken: findings.filter(isError),
  };
}

function asLlmsText(name: string, rules: Rule[]): string {
  const row = ({ id, topic, scope, principle }: Rule) =>
    oneLine(`- ${id} (topic: ${topic}${scope ? `, scope: ${scope}` : ""}): ${principle}`);
  const sections = STATUSES.flatMap((status) => {
    const rows = rules.filter((rule) => rule.status === status).map(row);
    return rows.length > 0 ? [`## ${status[0]?.toUpperCase()}${status.slice(1)}`, rows.join("\n")] : [];
  });
  return [
    `# ${name} — Brain preferences`,
    "> What this vault's owner likes, as learned from their feedback.",
    ...sections,
  ].join("\n\n");
}
