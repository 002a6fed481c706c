import { Fields, vaultTime } from "./fields.ts";
import { formatNote, type Note, newNote } from "./frontmatter.ts";
import { compare } from "./names.ts";

export const SIGNS = ["positive", "negative"] as const;
export type Sign = (typeof SIGNS)[number];

/** One sign of the owner's taste. */
export interface Signal {
  id: string;
  /** Inside Brain/. */
  path: string;
  created: number;
  topic: string;
  sign: Sign;
  agent: string;
  principle: string;
  scope?: string;
  source: string[];
  /** The owner's own words. */
  raw?: string;
  /** The idempotency key, by which a repeat is known. */
  key?: string;
}

export function readSignal(note: Note, path: string): Signal {
  const fields = new Fields(note);
  fields.oneOf("kind", ["brain-signal"]);
  const signKey = fields.optional("sign") && !fields.optional("signal") ? "sign" : "signal";
  return {
    id: fields.text("id").normalize(),
    path,
    created: fields.time("created_at"),
    topic: fields.text("topic").normalize(),
    sign: fields.oneOf(signKey, SIGNS),
    agent: fields.text("agent"),
    principle: fields.text("principle"),
    scope: fields.optional("scope"),
    source: fields.list("source"),
    raw: /^## Raw[ \t]*\n(.*)/ms.exec(note.body)?.[1]?.trim(),
    key: fields.optional("idempotency_key"),
  };
}

export function formatSignal({ id, created, topic, sign, agent, principle, scope, source, raw, key }: Signal): string {
  const fields = {
    kind: "brain-signal",
    id,
    created_at: vaultTime(created),
    tags: tagsOf("signal", topic, scope),
    topic,
    signal: sign,
    agent,
    principle,
    scope,
    source: source.length > 0 ? source : undefined,
    idempotency_key: key,
  };
  return formatNote(newNote(fields, raw && `## Raw\n\n${raw}`));
}

export function tagsOf(kind: string, topic: string, scope?: string): string[] {
  return ["brain", `brain/${kind}`, `brain/topic/${topic}`, ...(scope ? [`brain/scope/${scope}`] : [])];
}

export function oldestFirst(a: Signal, b: Signal): number {
  return a.created - b.created || compare(a.id, b.id);
}

/** Positives less negatives. */
export function balanceOf(signals: Pick<Signal, "sign">[]): number {
  return signals.reduce((sum, { sign }) => sum + (sign === "positive" ? 1 : -1), 0);
}

/** A tie is positive. */
export function majorityOf(signals: Pick<Signal, "sign">[]): Sign {
  return balanceOf(signals) >= 0 ? "positive" : "negative";
}

export function opposite(sign: Sign): Sign {
  return sign === "positive" ? "negative" : "positive";
}

export function describeSignal({ id, created, topic, sign, agent, principle, scope, source, raw }: Signal) {
  const optional = { scope: scope ?? null, raw: raw ?? null };
  return { id, created_at: vaultTime(created), topic, signal: sign, agent, principle, source, ...optional };
}
