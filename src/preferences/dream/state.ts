import { DAY } from "../../system/time.ts";
import { type Evidence, readEvidence } from "../evidence.ts";
import { isError, type VaultFinding } from "../findings.ts";
import { isSafeId, ruleSlug, slugOf } from "../notes/names.ts";
import type { Retired, Rule } from "../notes/rule.ts";
import { majorityOf, oldestFirst, opposite, type Sign, type Signal } from "../notes/signal.ts";
import { loadSettings, type Settings } from "../settings.ts";
import { exists, INBOX, PROCESSED, scanRetired, scanRules, scanSignals, stemsIn, type Vault } from "../vault.ts";

/** All that a dream's plan depends on. */
export interface State {
  settings: Settings;
  /** The inbox's signals by topic, oldest first. */
  topics: Map<string, Signal[]>;
  rules: Rule[];
  retired: Retired[];
  evidence: Map<string, Evidence[]>;
  /** By id, for the rules whose topic has signals waiting. */
  signs: Map<string, Sign>;
  /** The slugs that a file already has, sound or not. */
  slugs: string[];
  /** The slugs of the rules, active or retired, whose files cannot be read. Their topics wait until they can. */
  damaged: string[];
  /** Whether names that differ only in case are one file here. */
  foldsCase: boolean;
  findings: VaultFinding[];
}

export function readState(vault: Vault): State {
  const settings = loadSettings(vault);
  const [inbox, rules, retired] = [scanSignals(vault, INBOX), scanRules(vault), scanRetired(vault)];
  const topics = groupByTopic(inbox.items.toSorted(oldestFirst));
  const contested = rules.items.filter(({ topic }) => topics.has(topic));
  const unreadable = [...rules.findings, ...retired.findings].filter(isError);
  const names = [...stemsIn(vault, "preferences"), ...stemsIn(vault, "retired"), ...rules.items.map(({ id }) => id)];
  return {
    settings,
    topics,
    rules: rules.items,
    retired: retired.items,
    evidence: readEvidence(vault),
    signs: signsOf(vault, contested, topics),
    slugs: names.map(ruleSlug),
    damaged: unreadable.map(({ path }) => ruleSlug(path)),
    foldsCase: exists(vault, "_BRAIN.YAML"),
    findings: [...inbox.findings, ...rules.findings, ...retired.findings],
  };
}

/** Older signals stay in the inbox, uncounted. */
export function recent(signals: Signal[], { dream }: Settings, now: number): Signal[] {
  return signals.filter(({ created }) => created >= now - dream.contradiction_window_days * DAY);
}

export function groupByTopic<Item extends { topic: string }>(items: Item[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(item.topic) ?? [];
    group.push(item);
    groups.set(item.topic, group);
  }
  return groups;
}

/** A rule stores no sign. It is that of its own signals, or else of its topic's, or else against the inbox. */
export function signsOf(vault: Vault, rules: Rule[], waiting: Map<string, Signal[]>): Map<string, Sign> {
  let processed: Map<string, Signal[]> | undefined;
  function signOf({ evidencedBy, topic }: Rule): Sign {
    const own = signalsById(vault, evidencedBy);
    if (own.length > 0) return majorityOf(own);
    processed ??= groupByTopic(scanSignals(vault, PROCESSED).items);
    const earlier = processed.get(topic);
    if (earlier) return majorityOf(earlier);
    const inInbox = waiting.get(topic) ?? [];
    return majorityOf(inInbox.map(({ sign }) => ({ sign: opposite(sign) })));
  }
  return new Map(rules.map((rule) => [rule.id, signOf(rule)]));
}

export function signalsById(vault: Vault, ids: string[]): Signal[] {
  return ids.filter(isSafeId).flatMap((id) => {
    const folder = [PROCESSED, INBOX].find((one) => exists(vault, `${one}/${id}.md`));
    return folder ? scanSignals(vault, folder, [id]).items : [];
  });
}

/** Whether a file that cannot be read may be this topic's rule. */
export function isHeld({ damaged }: State, topic: string): boolean {
  const slug = slugOf(topic);
  return damaged.some((one) => one.startsWith(slug) && /^(-\d+|-rebut)*$/.test(one.slice(slug.length)));
}
