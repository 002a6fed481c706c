import { dirname } from "node:path";
import { describe } from "../system/failure.ts";
import { isSameName } from "../system/spelling.ts";
import { DAY } from "../system/time.ts";
import { commit, whileLocked } from "./changes.ts";
import { linkFindings } from "./damage.ts";
import { error, isError, type VaultFinding, warning } from "./findings.ts";
import { logCopies, readLog } from "./log.ts";
import { Fields } from "./notes/fields.ts";
import { ruleSlug } from "./notes/names.ts";
import type { Retired, Rule } from "./notes/rule.ts";
import { missingFiles } from "./scaffold.ts";
import { settingsFindings, settingsOrDefaults } from "./settings.ts";
import { similarPairs } from "./similar-topics.ts";
import { exists, INBOX, PROCESSED, scanRetired, scanRules, scanSignals, stemsIn, type Vault } from "./vault.ts";

/** Names all that is wrong in a vault. It changes nothing. */
export function doctor(vault: Vault, now: number, strict = false) {
  const [inbox, processed, rules, retired] = scanAll(vault);
  const slugs = new Set([...stemsIn(vault, "preferences"), ...stemsIn(vault, "retired")].map(ruleSlug));
  for (const { id } of [...rules.items, ...retired.items]) slugs.add(ruleSlug(id));
  const signals = new Set([...stemsIn(vault, INBOX), ...stemsIn(vault, PROCESSED), ...inbox.items.map(({ id }) => id)]);
  const findings = [
    ...settingsFindings(vault),
    ...[inbox, processed, rules, retired].flatMap((scan) => scan.findings),
    ...linkFindings(vault),
    ...rules.items.flatMap(editFindings),
    ...[...rules.items, ...retired.items].flatMap((rule) => brokenLinks(rule, signals, slugs)),
    ...idlePins(vault, rules.items, now),
    ...logFindings(vault, slugs),
    ...logCopies(vault),
    ...similarTopicFindings([...inbox.items, ...rules.items]),
  ].map((finding) => ({ ...finding, path: `Brain/${finding.path}` }));
  const errors = findings.filter(isError);
  const warnings = findings.filter(({ severity }) => severity === "warning");
  return { ok: errors.length === 0 && !(strict && warnings.length > 0), errors, warnings };
}

function scanAll(vault: Vault) {
  return [scanSignals(vault, INBOX), scanSignals(vault, PROCESSED), scanRules(vault), scanRetired(vault)] as const;
}

function editFindings({ isEdited, path }: Rule): VaultFinding[] {
  return isEdited ? [warning("content-hash-drift", path, "was reworded by hand; the next dream records that")] : [];
}

function brokenLinks({ note, path, evidencedBy }: Rule | Retired, signals: Set<string>, slugs: Set<string>) {
  const superseded = new Fields(note).list("supersedes").filter((link) => !slugs.has(ruleSlug(link)));
  const broken = [...evidencedBy.filter((id) => !signals.has(id)), ...superseded];
  return broken.map((link) => warning("broken-wikilink", path, `links to ${link}, which is gone`));
}

function idlePins(vault: Vault, rules: Rule[], now: number): VaultFinding[] {
  const days = settingsOrDefaults(vault).retire.stale_evidence_days;
  const idle = rules.filter((rule) => rule.pinned && now - (rule.lastEvidence ?? rule.created) > days * DAY);
  const message = `is pinned, but was not applied for ${days} days`;
  return idle.map(({ path }) => warning("pinned-without-recent-evidence", path, message));
}

function similarTopicFindings(notes: { topic: string; path: string }[]): VaultFinding[] {
  const paths = new Map(notes.map(({ topic, path }) => [topic, path]));
  return similarPairs([...paths.keys()]).map(([one, other]) => {
    const message = `has the topic ${other}, much like ${one}; only equal topics count together`;
    return warning("near-duplicate-topic", paths.get(other) ?? "", message);
  });
}

function logFindings(vault: Vault, slugs: Set<string>): VaultFinding[] {
  const faults: VaultFinding[] = [];
  try {
    const events = readLog(vault, { onFault: (finding) => faults.push(finding) });
    const evidence = events.filter(({ kind }) => kind === "apply-evidence");
    const cited = new Set(evidence.map(({ payload }) => ruleSlug(String(payload.preference))));
    const orphans = [...cited].filter((slug) => !slugs.has(slug));
    const orphaned = (slug: string) =>
      warning("orphan-evidence", "log", `has evidence for pref-${slug}, which is gone`);
    return [...faults, ...orphans.map(orphaned)];
  } catch (cause) {
    return [error("log-malformed", "log", `cannot be read: ${describe(cause)}`)];
  }
}

/** Mends what needs no judgement: missing files of ours, and notes whose names have left their ids. No note is rewritten. */
export function repair(vault: Vault, apply: boolean): string[] {
  return whileLocked(vault, () => {
    const renames = scanAll(vault)
      .flatMap((scan): { id: string; path: string }[] => scan.items)
      .map(({ id, path }) => ({ move: path, to: `${dirname(path)}/${id}.md` }))
      .filter(({ move, to }) => !isSameName(move, to) && !exists(vault, to));
    const missing = missingFiles(vault);
    if (apply) commit(vault, [...renames, ...missing]);
    return [
      ...renames.map(({ move, to }) => `rename Brain/${move} to Brain/${to}`),
      ...missing.map(({ write }) => `create Brain/${write}`),
    ];
  });
}
