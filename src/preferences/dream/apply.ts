import { DAY, SECOND } from "../../system/time.ts";
import type { Evidence } from "../evidence.ts";
import { isError } from "../findings.ts";
import { logChanges } from "../log.ts";
import { formatNote, parseNote, withFields } from "../notes/frontmatter.ts";
import type { LogEvent } from "../notes/log-text.ts";
import { freeName, linkTo, ruleSlug } from "../notes/names.ts";
import type { Rule } from "../notes/rule.ts";
import { newRule, type Retirement, refreshedText, retiredText } from "../notes/rule-text.ts";
import type { Signal } from "../notes/signal.ts";
import { exists, PROCESSED, readText, type Vault } from "../vault.ts";
import type { Change } from "../writes/change.ts";
import type { Plan } from "./plan.ts";
import { differs, review } from "./review.ts";
import type { State } from "./state.ts";

export interface DreamRun {
  vault: Vault;
  state: State;
  plan: Plan;
  now: number;
  runId: string;
}

/** A plan as changes to files. */
export function changesOf(run: DreamRun): Change[] {
  const { vault, state, plan, now } = run;
  const evidenceOf = ({ id }: Rule) => state.evidence.get(ruleSlug(id)) ?? [];
  const stems = processedStems(vault, plan.consumed);
  const trialEnd = now + state.settings.dream.unconfirmed_window_days * DAY;

  const creations = plan.created.map(({ signals, ...promotion }): Change => {
    const rule = newRule({
      ...promotion,
      evidencedBy: signals.map((signal) => stems.get(signal) ?? signal.id),
      now,
      trialEnd,
    });
    // The log may hold evidence for a deleted rule of the same name, which the next dream would otherwise count.
    const { stats } = review(rule, evidenceOf(rule), state.settings, now);
    const content = differs(rule, stats) ? refreshedText(rule, stats, evidenceOf(rule)) : formatNote(rule.note);
    return { write: rule.path, content };
  });
  return [
    ...creations,
    ...plan.refreshed.map(({ rule, stats }) => ({
      write: rule.path,
      content: refreshedText(rule, stats, evidenceOf(rule)),
    })),
    ...plan.retired.flatMap(({ rule, reason }) => retiring(vault, rule, { reason, now }, evidenceOf(rule)).changes),
    ...[...stems].flatMap(([signal, stem]) => consuming(vault, signal, stem)),
    ...logChanges(vault, eventsOf(run)),
  ];
}

export function retiring(vault: Vault, rule: Rule, retirement: Omit<Retirement, "id">, evidence: Evidence[]) {
  const id = freeName(`ret-${ruleSlug(rule.id)}`, (one) => exists(vault, `retired/${one}.md`));
  const content = retiredText(rule, { ...retirement, id }, evidence);
  const changes: Change[] = [{ write: `retired/${id}.md`, content }, { remove: rule.path }];
  return { id, changes };
}

/** Open Second Brain can give a new signal the name of a processed one, which must not be overwritten. */
function processedStems(vault: Vault, signals: Signal[]): Map<Signal, string> {
  const claimed = new Set(signals.map(({ id }) => id));
  const isThere = (stem: string) => exists(vault, `${PROCESSED}/${stem}.md`);
  function stemOf({ id }: Signal): string {
    const stem = isThere(id)
      ? freeName(id, (one) => claimed.has(one) || isThere(one) || exists(vault, `inbox/${one}.md`))
      : id;
    claimed.add(stem);
    return stem;
  }
  return new Map(signals.map((signal) => [signal, stemOf(signal)]));
}

function consuming(vault: Vault, { id, path }: Signal, stem: string): Change[] {
  const to = `${PROCESSED}/${stem}.md`;
  if (stem === id) return [{ move: path, to }];
  return [
    { write: to, content: formatNote(withFields(parseNote(readText(vault, path)), { id: stem })) },
    { remove: path },
  ];
}

export function confirmedBy({ refreshed }: Plan): Rule[] {
  return refreshed
    .filter(({ rule, stats }) => rule.status === "unconfirmed" && stats.status !== "unconfirmed")
    .map(({ rule }) => rule);
}

function eventsOf({ state, plan, now, runId }: DreamRun): LogEvent[] {
  const link = ({ id }: Signal) => `[[${id}]]`;
  const event = (kind: string, payload: LogEvent["payload"]) => ({ kind, payload });
  const shifted = plan.refreshed.filter(({ rule, stats }) => rule.band !== stats.band);
  const events = [
    ...state.findings.filter(isError).map(({ path }) => event("skip-corrupted-frontmatter", { path: `Brain/${path}` })),
    ...plan.redundant.map(({ rule, signal }) =>
      event("noted-redundant", { preference: linkTo(rule), signal: link(signal) }),
    ),
    ...plan.suppressed.map(({ rejected, signal }) =>
      event("signal-suppressed", {
        signal: link(signal),
        retired: linkTo(rejected),
        topic: signal.topic,
        reason: rejected.rejection,
      }),
    ),
    ...plan.blocked.map(({ rule, reason }) => event("retire", { preference: linkTo(rule), reason, blocked: "pinned" })),
    event("dream", {
      run_id: runId,
      new_unconfirmed: plan.created.map(({ id, lead }) => linkTo({ ...lead, id })),
      confirmed: confirmedBy(plan).map(linkTo),
      retired: plan.retired.map(
        ({ rule, reason }) => `${linkTo({ ...rule, id: `ret-${ruleSlug(rule.id)}` })} (${reason})`,
      ),
      moved_to_processed: plan.consumed.map(({ id }) => id),
      contradictions: plan.contradictions,
      suppressed: plan.suppressed.map(({ rejected, signal }) => `${link(signal)} ← ${linkTo(rejected)}`),
      confidence_shifts: shifted.map(({ rule, stats }) => `${linkTo(rule)} ${rule.band} → ${stats.band}`),
    }),
  ];
  // A second apart, as Open Second Brain stamps them, but never past the dream's own day.
  const lastSecond = now - (now % DAY) + DAY - SECOND;
  return events.map((one, index) => ({ ...one, time: Math.min(now + index * SECOND, lastSecond) }));
}
