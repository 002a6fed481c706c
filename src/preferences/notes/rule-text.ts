import { oneLine } from "../../system/text.ts";
import type { Evidence } from "../evidence.ts";
import { dayOf, Fields, vaultTime } from "./fields.ts";
import { formatNote, type Note, newNote, renameKey, withFields } from "./frontmatter.ts";
import { ruleSlug } from "./names.ts";
import { contentHash, type Reason, type Rule, type RuleStats, readRule, timeOrNull } from "./rule.ts";
import { type Signal, tagsOf } from "./signal.ts";

// How a rule's file is written. Only the keys and the lines that we generate are ever replaced.

const COMPUTED = [
  "status",
  "confirmed_at",
  "evidenced_by",
  "applied_count",
  "violated_count",
  "last_evidence_at",
  "confidence",
  "confidence_value",
];
const ORIGIN_LINE = /^[-*] \[\[sig-[^\]]*\]\]\s*$/;
const EVIDENCE_LINE = /^[-*] .* — \d{4}-\d\d-\d\dT[\d:.]+Z \(/;

interface Promotion {
  id: string;
  /** The signal that gives it its topic, principle and scope. */
  lead: Signal;
  evidencedBy: string[];
  now: number;
  trialEnd: number;
  supersedes?: string;
  isConfirmed?: boolean;
}

export function newRule({ id, lead, evidencedBy, now, trialEnd, supersedes, isConfirmed }: Promotion): Rule {
  const { topic, principle, scope } = lead;
  const links = evidencedBy.map((signal) => `[[${signal}]]`);
  const fields = {
    kind: "brain-preference",
    id,
    created_at: vaultTime(now),
    _confirmed_at: isConfirmed ? vaultTime(now) : null,
    unconfirmed_until: vaultTime(trialEnd),
    tags: tagsOf("preference", topic, scope),
    topic,
    _status: isConfirmed ? "confirmed" : "unconfirmed",
    principle,
    _evidenced_by: links,
    _applied_count: 0,
    _violated_count: 0,
    _last_evidence_at: null,
    _confidence: "low",
    _confidence_value: 0,
    pinned: false,
    _revision: 1,
    _content_hash: isConfirmed ? contentHash(lead) : undefined,
    scope,
    supersedes,
  };
  const origin = links.map((link) => `- ${link}`);
  const body = withSection("", "Origin", ORIGIN_LINE, origin);
  return readRule(newNote(fields, body), `preferences/${id}.md`);
}

export function refreshedText(rule: Rule, stats: RuleStats, evidence: Evidence[]): string {
  const note = withFields(modernised(rule.note), {
    _confirmed_at: timeOrNull(stats.confirmedAt),
    _status: stats.status,
    _applied_count: stats.applied,
    _violated_count: stats.violated,
    _last_evidence_at: timeOrNull(stats.lastEvidence),
    _confidence: stats.band,
    _confidence_value: stats.confidence,
    _revision: rule.revision + 1,
    _content_hash: stats.status === "confirmed" ? contentHash(rule) : undefined,
  });
  return formatNote({ ...note, body: withEvidence(note.body, evidence) });
}

export function pinnedText(rule: Rule, pinned: boolean): string {
  return formatNote(withFields(modernised(rule.note), { pinned }));
}

export interface Retirement {
  id: string;
  reason: Reason;
  now: number;
  rejection?: string;
}

export function retiredText(rule: Rule, { id, reason, now, rejection }: Retirement, evidence: Evidence[]): string {
  const fields = new Fields(rule.note);
  const by = `[[Brain/log/${dayOf(now)}]]`;
  const note = withFields(modernised(rule.note), {
    kind: "brain-retired",
    id,
    unconfirmed_until: undefined,
    _confirmed_at: undefined,
    tags: fields.list("tags").map((tag) => (tag === "brain/preference" ? "brain/retired" : tag)),
    _status: "retired",
    retired_at: vaultTime(now),
    retired_reason: reason,
    retired_by: by,
    user_rejected_reason: rejection,
    aliases: [...new Set([...fields.list("aliases"), `pref-${ruleSlug(rule.id)}`])],
  });
  const facts = [`Reason: \`${reason}\``, `Retired at: ${vaultTime(now)}`, `Retired by: ${by}`];
  if (rejection) facts.push(`User reason: ${oneLine(rejection)}`);
  const body = withEvidence(withSection(note.body, "Origin", ORIGIN_LINE, []), evidence);
  return formatNote({ ...note, body: `${body}\n\n## Retired\n\n${facts.join("\n")}` });
}

/** Open Second Brain takes a computed key without its underscore for damage. */
function modernised(note: Note): Note {
  return COMPUTED.reduce((result, key) => renameKey(result, key, `_${key}`), note);
}

function withEvidence(body: string, evidence: Evidence[]): string {
  const newest = (wanted: Evidence["result"], count: number) =>
    evidence
      .filter(({ result }) => result === wanted)
      .slice(-count)
      .reverse()
      .map(evidenceLine);
  const withApplications = withSection(body, "Recent applications", EVIDENCE_LINE, newest("applied", 5));
  return withSection(withApplications, "Recent violations", EVIDENCE_LINE, newest("violated", 3));
}

function evidenceLine({ artifact, time, agent, result, note }: Evidence): string {
  const mark = result === "violated" ? " [violated]" : "";
  return oneLine(`- ${artifact} — ${vaultTime(time)} (${agent})${mark}${note ? ` — ${note}` : ""}`);
}

/** Replaces the generated lines under a heading. What a person wrote there follows them, and an empty section goes. */
function withSection(body: string, title: string, generated: RegExp, lines: string[]): string {
  const heading = `## ${title}`;
  const sections = body.split(/^(?=#{1,2} )/m);
  const index = sections.findIndex((section) => section.split("\n", 1)[0]?.trim() === heading);
  const [, ...present] = sections[index]?.split("\n") ?? [];
  const handWritten = present.filter((line) => !generated.test(line)).join("\n");
  const parts = [lines.join("\n"), handWritten.replace(/^\s*\n/, "").trimEnd()].filter(Boolean);
  const section = parts.length > 0 ? `${[heading, ...parts].join("\n\n")}\n\n` : "";
  const whole = index === -1 ? `${body.trimEnd()}\n\n${section}` : sections.with(index, section).join("");
  return whole.trimEnd();
}
