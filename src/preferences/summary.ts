import { DAY } from "../system/time.ts";
import { groupByTopic, recent } from "./dream/state.ts";
import { dayOf } from "./notes/fields.ts";
import { compare } from "./notes/names.ts";
import type { Rule } from "./notes/rule.ts";
import { majorityOf, oldestFirst, type Sign, type Signal } from "./notes/signal.ts";
import { settingsOrDefaults } from "./settings.ts";
import { INBOX, scanRules, scanSignals, stemsIn, type Vault } from "./vault.ts";

/** A topic with signals and no rule yet. Its principle is the one that a promotion would take. */
export interface Pending {
  topic: string;
  principle: string;
  sign: Sign;
  signals: number;
  isContested: boolean;
}

/** The rules, weightiest first, and the topics that may become rules, nearest first. */
export function preferenceSummary(vault: Vault, now: number) {
  const settings = settingsOrDefaults(vault);
  const rules = scanRules(vault).items.sort((a, b) => weightOf(b) - weightOf(a) || compare(a.id, b.id));
  // Old signals stay in the inbox for ever. Their names spare opening them.
  const firstStem = `sig-${dayOf(now - (settings.dream.contradiction_window_days + 1) * DAY)}`;
  const stems = stemsIn(vault, INBOX).filter((stem) => stem >= firstStem || !/^sig-\d{4}-/.test(stem));
  const waiting = groupByTopic(recent(scanSignals(vault, INBOX, stems).items, settings, now).sort(oldestFirst));
  const ruled = new Set(rules.map(({ topic }) => topic));
  const pending = [...waiting].flatMap(([topic, signals]) => (ruled.has(topic) ? [] : pendingOf(signals)));
  return { rules, waiting, pending: pending.sort((a, b) => b.signals - a.signals || compare(a.topic, b.topic)) };
}

function weightOf({ pinned, status, confidence }: Rule): number {
  return 4 * Number(pinned) + 2 * Number(status === "confirmed") + confidence;
}

function pendingOf(signals: Signal[]): Pending[] {
  const majority = majorityOf(signals);
  const lead = signals.find(({ sign }) => sign === majority);
  if (!lead) return [];
  const isContested = signals.some(({ sign }) => sign !== majority);
  return [{ topic: lead.topic, principle: lead.principle, sign: majority, signals: signals.length, isContested }];
}
