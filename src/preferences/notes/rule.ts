import { sha256 } from "../../system/ids.ts";
import { Fields, vaultTime } from "./fields.ts";
import type { Note } from "./frontmatter.ts";
import { targetOf } from "./names.ts";
import type { Signal } from "./signal.ts";

export const STATUSES = ["confirmed", "unconfirmed", "quarantine"] as const;
const BANDS = ["low", "medium", "high"] as const;
const REASONS = [
  "expired-unconfirmed",
  "stale-no-evidence",
  "rebutted",
  "user-rejected",
  "quarantine-violated",
  "superseded-by-context",
  "merged-into",
] as const;

export type Reason = (typeof REASONS)[number];

/** What a dream computes about a rule. */
export interface RuleStats {
  status: (typeof STATUSES)[number];
  confirmedAt?: number;
  applied: number;
  violated: number;
  lastEvidence?: number;
  band: (typeof BANDS)[number];
  confidence: number;
}

interface RuleBase extends Pick<Signal, "id" | "path" | "created" | "topic" | "principle" | "scope"> {
  note: Note;
  /** The ids of its signals. */
  evidencedBy: string[];
}

/** An active preference. */
export interface Rule extends RuleBase, RuleStats {
  trialEnd: number;
  pinned: boolean;
  revision: number;
  /** Its principle or scope was changed by hand since a dream last wrote its hash. */
  isEdited: boolean;
}

export interface Retired extends RuleBase {
  retiredAt: number;
  reason: Reason;
  /** Why the owner rejected it. While this stands, its topic cannot come back. */
  rejection?: string;
}

function readBase(fields: Fields, note: Note, path: string): RuleBase {
  return {
    id: fields.text("id").normalize(),
    path,
    note,
    created: fields.time("created_at"),
    topic: fields.text("topic").normalize(),
    principle: fields.text("principle"),
    scope: fields.optional("scope"),
    evidencedBy: fields.list("_evidenced_by").map(targetOf),
  };
}

export function readRule(note: Note, path: string): Rule {
  const fields = new Fields(note);
  const status = fields.oneOf("_status", STATUSES);
  fields.oneOf("kind", ["brain-preference"]);
  const base = readBase(fields, note, path);
  const hash = fields.optional("_content_hash");
  return {
    ...base,
    status,
    trialEnd: fields.time("unconfirmed_until"),
    confirmedAt: fields.optionalTime("_confirmed_at"),
    applied: fields.number("_applied_count"),
    violated: fields.number("_violated_count"),
    lastEvidence: fields.optionalTime("_last_evidence_at"),
    band: fields.oneOf("_confidence", BANDS, "low"),
    confidence: fields.number("_confidence_value"),
    pinned: ["true", "yes"].includes(fields.oneOf("pinned", ["true", "false", "yes", "no"], "false")),
    revision: fields.number("_revision"),
    isEdited: hash !== undefined && hash !== contentHash(base),
  };
}

export function readRetired(note: Note, path: string): Retired {
  const fields = new Fields(note);
  fields.oneOf("_status", ["retired"], "retired");
  fields.oneOf("kind", ["brain-retired"]);
  return {
    ...readBase(fields, note, path),
    retiredAt: fields.time("retired_at"),
    reason: fields.oneOf("retired_reason", REASONS),
    rejection: fields.optional("user_rejected_reason"),
  };
}

export function contentHash({ principle, scope = "" }: Pick<RuleBase, "principle" | "scope">): string {
  return sha256(`${principle}\n${scope}`);
}

export function timeOrNull(time: number | undefined): string | null {
  return time === undefined ? null : vaultTime(time);
}

/** A rule as `export` and `query` give it. */
export function describeRule(rule: Rule) {
  const { id, topic, scope = null, status, principle, pinned, note } = rule;
  const fields = new Fields(note);
  const aliases = fields.list("aliases");
  return {
    id,
    topic,
    scope,
    status,
    principle,
    applied_count: rule.applied,
    violated_count: rule.violated,
    confidence: rule.band,
    confidence_value: rule.confidence,
    pinned,
    last_evidence_at: timeOrNull(rule.lastEvidence),
    created_at: vaultTime(rule.created),
    confirmed_at: timeOrNull(rule.confirmedAt),
    aliases: aliases.length > 0 ? aliases : null,
    tags: fields.list("tags"),
    evidenced_by: fields.list("_evidenced_by"),
    body: note.body.trim(),
  };
}

export function describeRetired({ id, topic, scope, principle, created, retiredAt, reason, rejection }: Retired) {
  return {
    id,
    topic,
    scope: scope ?? null,
    status: "retired" as const,
    principle,
    created_at: vaultTime(created),
    retired_at: vaultTime(retiredAt),
    retired_reason: reason,
    user_rejected_reason: rejection ?? null,
  };
}
