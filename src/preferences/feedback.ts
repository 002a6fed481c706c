import { UsageFailure } from "../system/failure.ts";
import { longerThan } from "../system/text.ts";
import { commit } from "./changes.ts";
import { logChanges } from "./log.ts";
import { dayOf } from "./notes/fields.ts";
import { formatNote } from "./notes/frontmatter.ts";
import type { LogEvent } from "./notes/log-text.ts";
import { checkSlug, freeName, linkTo, slugOf } from "./notes/names.ts";
import { newRule } from "./notes/rule-text.ts";
import { formatSignal, type Sign, type Signal } from "./notes/signal.ts";
import { similarTopics, slugsInUse } from "./similar-topics.ts";
import { exists, INBOX, PROCESSED, scanRules, scanSignals, stemsIn, type Vault } from "./vault.ts";
import type { Change } from "./writes/change.ts";

export interface Feedback {
  topic: string;
  sign: Sign;
  principle: string;
  agent: string;
  scope?: string;
  source?: string[];
  raw?: string;
  slug?: string;
  /** When it was said, if not just now. */
  time?: number;
  /** A second signal with the same topic and key is the first one again. */
  key?: string;
  /** Makes it a confirmed rule at once. */
  isConfirmed?: boolean;
}

/** Trims a field, and refuses one that is too long or would not stay on its line. */
export function checkLine(what: string, text: string, limit: number): string {
  const trimmed = text.trim();
  if (trimmed === "") throw new UsageFailure(`the ${what} is empty`);
  if (/[\p{Cc}\p{Cs}\u2028\u2029]/u.test(trimmed))
    throw new UsageFailure(`the ${what} must be one line of text, without newlines, tabs or control characters`);
  if (longerThan(trimmed, limit))
    throw new UsageFailure(`the ${what} is over the limit of ${limit} characters; shorten it`);
  return trimmed;
}

function checked(feedback: Feedback, now: number): Omit<Signal, "id" | "path"> {
  const { sign, scope, source = [], raw, time = now, key } = feedback;
  if (raw && longerThan(raw, 4096))
    throw new UsageFailure("the raw quotation is over the limit of 4096 characters; shorten it");
  if (source.length > 64) throw new UsageFailure("there are more than 64 sources; name fewer");
  return {
    created: time,
    topic: checkSlug("topic", feedback.topic.trim().normalize()),
    sign,
    agent: checkLine("agent", feedback.agent, 128),
    principle: checkLine("principle", feedback.principle, 512),
    scope: scope ? checkLine("scope", scope, 128) : undefined,
    source: source.map((link) => checkLine("source", link, 512)),
    raw: raw?.trim(),
    key: key ? checkLine("idempotency key", key, 256) : undefined,
  };
}

/** Saves a signal. Call it while locked. */
export function addFeedback(vault: Vault, feedback: Feedback, now: number) {
  const fields = checked(feedback, now);
  const slug = slugOf(checkSlug("slug", feedback.slug?.normalize() ?? fields.topic));
  const earlier = fields.key === undefined ? undefined : findByKey(vault, slug, fields);
  const isTaken = (id: string) => exists(vault, `${INBOX}/${id}.md`) || exists(vault, `${PROCESSED}/${id}.md`);
  const id = freeName(`sig-${dayOf(fields.created)}-${slug}`, isTaken);
  const signal = earlier ?? { ...fields, id, path: `${INBOX}/${id}.md` };
  const similar = similarTopics(fields.topic, slugsInUse(vault));
  const rule = feedback.isConfirmed && !earlier ? confirmedRule(vault, signal, now) : undefined;

  if (!earlier) {
    const { topic, sign, agent } = signal;
    const events: LogEvent[] = [{ time: now, kind: "feedback", payload: { signal: `[[${id}]]`, topic, sign, agent } }];
    const changes: Change[] = [{ write: signal.path, content: formatSignal(signal) }];
    if (rule) events.push({ time: now, kind: "force-confirmed", payload: { preference: linkTo(rule), agent } });
    if (rule) changes.push({ write: rule.path, content: formatNote(rule.note) });
    commit(vault, [...changes, ...logChanges(vault, events)]);
  }
  return {
    signal_id: signal.id,
    signal_path: `Brain/${signal.path}`,
    agent: signal.agent,
    duplicate: earlier !== undefined,
    preference_id: rule?.id ?? null,
    warnings: similar.map(
      (other) => `the topic ${signal.topic} is much like ${other}, but only equal topics count together`,
    ),
  };
}

function findByKey(vault: Vault, slug: string, { topic, key }: Pick<Signal, "topic" | "key">): Signal | undefined {
  const candidates = [INBOX, PROCESSED].flatMap((folder) => {
    const stems = stemsIn(vault, folder).filter((stem) => stem.normalize().startsWith(slug, "sig-YYYY-MM-DD-".length));
    return scanSignals(vault, folder, stems).items;
  });
  return candidates.find((signal) => signal.topic === topic && signal.key === key);
}

function confirmedRule(vault: Vault, lead: Signal, now: number) {
  const active = scanRules(vault).items.find(({ topic }) => topic === lead.topic);
  if (active)
    throw new UsageFailure(`${active.id} is already the rule for that topic; reject it first, or give plain feedback`);
  const isTaken = (slug: string) =>
    exists(vault, `preferences/pref-${slug}.md`) || exists(vault, `retired/ret-${slug}.md`);
  const id = `pref-${freeName(slugOf(lead.topic), isTaken)}`;
  return newRule({ id, lead, evidencedBy: [lead.id], now, trialEnd: now, isConfirmed: true });
}
