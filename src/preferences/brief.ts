import { UsageFailure } from "../system/failure.ts";
import { oneLine, plural, shorten } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { readLog } from "./log.ts";
import { dayOf } from "./notes/fields.ts";
import type { LogEvent } from "./notes/log-text.ts";
import type { Rule } from "./notes/rule.ts";
import { type Pending, preferenceSummary } from "./summary.ts";
import type { Vault } from "./vault.ts";

/** How many days each view looks back. */
export const VIEWS = { morning: 7, today: 1, daily: 1, weekly: 7, monthly: 30, digest: 1, operator: 30 };

export interface BriefRequest {
  view: keyof typeof VIEWS;
  /** A time in the last day that it covers. */
  date?: number;
  since?: number;
  until?: number;
  lookback_days?: number;
  top_k?: number;
  max_total_chars?: number;
}

/** The rules to follow, the topics that are still open, and what happened lately. A digest is only the last. */
export function brief(vault: Vault, request: BriefRequest, now: number) {
  const { view, date = now, top_k = 20, lookback_days = VIEWS[view], max_total_chars = 8000 } = request;
  const endOfDay = date - (date % DAY) + DAY;
  const { until = endOfDay, since = until - lookback_days * DAY } = request;
  if (since >= until) throw new UsageFailure("since must be earlier than until, which is the end of today by default");
  const { rules, pending } = preferenceSummary(vault, now);
  const shown = rules.filter(({ status }) => view === "operator" || status !== "quarantine");
  const activity = activityOf(readLog(vault, { since }).filter(({ time }) => time < until));
  const ruleSections = [
    section("Rules", [...shown.slice(0, top_k).map(ruleLine), ...moreLine(shown.length - top_k)]),
    section("Not yet rules", [...pending.slice(0, top_k).map(pendingLine), ...moreLine(pending.length - top_k)]),
  ];
  const activitySection = section(`Since ${dayOf(since)}`, activity);
  const sections = [...(view === "digest" ? [] : ruleSections), activitySection].filter(Boolean);
  const text = shorten(sections.join("\n\n") || "Nothing has been learned yet.", max_total_chars);
  return {
    view,
    empty: sections.length === 0,
    text,
    ...(view === "digest" && { format: "markdown", content: text }),
    preferences: shown.slice(0, top_k).map(({ id, topic, status, principle, pinned, band }) => ({
      id,
      topic,
      status,
      principle,
      pinned,
      confidence: band,
    })),
    open_questions: pending
      .slice(0, top_k)
      .map(({ topic, principle, signals, isContested }) => ({ topic, principle, signals, contested: isContested })),
  };
}

function section(title: string, lines: string[]): string {
  return lines.length > 0 ? `## ${title}\n\n${lines.map((line) => `- ${oneLine(line)}`).join("\n")}` : "";
}

function moreLine(count: number): string[] {
  return count > 0 ? [`and ${count} more`] : [];
}

function ruleLine({ id, principle, status, pinned, scope }: Rule): string {
  return `${principle} (${[id, status, pinned && "pinned", scope && `for ${scope}`].filter(Boolean).join(", ")})`;
}

function pendingLine({ topic, principle, signals, isContested }: Pending): string {
  return `${principle} (${topic}, ${plural(signals, "signal")}${isContested ? ", contested" : ""})`;
}

function activityOf(events: LogEvent[]): string[] {
  const ofKind = (wanted: string) => events.filter(({ kind }) => kind === wanted);
  const dreamt = (key: string) => ofKind("dream").flatMap(({ payload }) => payload[key] ?? []);
  const results = (wanted: string) =>
    ofKind("apply-evidence").filter(({ payload }) => payload.result === wanted).length;
  const counts = [
    plural(ofKind("feedback").length, "signal"),
    plural(results("applied"), "application"),
    plural(results("violated"), "violation"),
  ];
  return [
    ...(events.length > 0 ? [counts.join(", ")] : []),
    ...dreamt("new_unconfirmed").map((link) => `New: ${link}`),
    ...dreamt("confirmed").map((link) => `Confirmed: ${link}`),
    ...dreamt("retired").map((link) => `Retired: ${link}`),
    ...ofKind("reject").map(({ payload }) => `Rejected: ${payload.preference}`),
  ];
}
