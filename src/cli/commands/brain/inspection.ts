import fs from "node:fs";
import { type BriefRequest, brief as compose } from "../../../preferences/brief.ts";
import { settleVault } from "../../../preferences/changes.ts";
import { doctor as examine, repair } from "../../../preferences/doctor.ts";
import * as queries from "../../../preferences/queries.ts";
import { requireOwner } from "../../../runtime/abilities/learning/brain-writes.ts";
import { Failure, UsageFailure } from "../../../system/failure.ts";
import { writeAtomic } from "../../../system/files.ts";
import { oneLine, shorten } from "../../../system/text.ts";
import { fail, localTime, paragraphs, print, say, table } from "../../output.ts";
import { type RuleOptions, ruleNamed } from "./rules.ts";
import { type VaultOptions, vaultOf, vaultToRead } from "./vault.ts";

type Why = ReturnType<typeof queries.why>;

/** A topic has a story before it has a rule. */
type RuleHistory = Omit<Why, "preference"> & { preference: Why["preference"] | null };

interface Formatted {
  format?: "markdown" | "json";
}

interface BriefOptions extends VaultOptions, BriefRequest, Formatted {
  topK?: number;
  lookbackDays?: number;
  maxTotalChars?: number;
}

/** `--format` decides between text and JSON, on a terminal or not. */
function printAs<T>(options: VaultOptions & Formatted, result: T, show: (result: T) => string) {
  if (options.format === "markdown") say(show(result));
  else print({ ...options, json: options.json || options.format === "json" }, result, show);
}

export function brief(options: BriefOptions) {
  const { topK: top_k, lookbackDays: lookback_days, maxTotalChars: max_total_chars } = options;
  const request = { ...options, top_k, lookback_days, max_total_chars };
  printAs(options, compose(vaultToRead(options), request, Date.now()), ({ text }) => text);
}

export function why(id: string | undefined, options: RuleOptions) {
  print(options, queries.why(vaultToRead(options), ruleNamed(id, options)), showHistory);
}

export function query(id: string | undefined, options: RuleOptions & Formatted & { topic?: string; since?: number }) {
  const preference = id ?? options.preference ?? options.pref ?? options.id ?? options.prefId;
  printAs(options, queries.query(vaultToRead(options), { ...options, preference }), showAnswer);
}

function showAnswer(answer: ReturnType<typeof queries.query>): string {
  if (answer.mode === "preference") return showHistory(answer);
  if (answer.mode === "topic") return showHistory({ ...answer, evidence: [] }) || "Nothing is known of that topic.";
  const summary = (body: object) => shorten(oneLine(Object.values(body).flat().join(" ")), 100);
  const rows = answer.events.map(({ timestamp, event_type, body }) => [
    localTime(timestamp),
    event_type,
    summary(body),
  ]);
  return table(rows) || "Nothing has happened since then.";
}

function showHistory({ preference, signals, evidence }: RuleHistory): string {
  const said = signals.map((one) => [
    localTime(one.created_at),
    one.signal,
    oneLine(one.raw ? `“${one.raw}”` : one.principle),
  ]);
  const used = evidence.map(({ timestamp, result, artifact }) => [localTime(timestamp), result, artifact]);
  return paragraphs(
    preference && `${preference.principle}\n${preference.id}: ${describeStatus(preference)}`,
    said.length > 0 && `What was said:\n${table(said)}`,
    used.length > 0 && `Where it was used:\n${table(used)}`,
  );
}

function describeStatus(rule: Why["preference"]): string {
  if (rule.status === "retired") return `retired (${rule.retired_reason})`;
  return `${rule.status}${rule.pinned ? ", pinned" : ""}, ${rule.confidence} confidence`;
}

export async function doctor(options: VaultOptions & { strict?: boolean; repair?: boolean; apply?: boolean }) {
  const { strict, apply = false } = options;
  if (apply && !options.repair) throw new UsageFailure("--apply needs --repair");
  const vault = vaultOf(options);
  if (apply) await requireOwner();
  settleVault(vault);
  const repairs = options.repair ? repair(vault, apply) : [];
  const result = { ...examine(vault, Date.now(), strict), repairs };
  const findings = [...result.errors, ...result.warnings].map(
    ({ severity, path, message }) => `${severity}: ${path} ${message}`,
  );
  const repaired = repairs.map((step) => `${apply ? "done" : "--apply would"}: ${step}`);
  print(options, result, () => [...repaired, ...findings].join("\n") || "Brain/ is sound.");
  if (!result.ok) fail();
}

export function exportRules(options: VaultOptions & { format: "json" | "llms-txt"; out?: string; force?: boolean }) {
  const { format, out, force } = options;
  const { text, broken } = queries.exportRules(vaultToRead(options), format, Date.now());
  if (out && !force && fs.existsSync(out)) throw new Failure(`${out} exists; add --force to replace it`);
  if (out) writeAtomic(out, `${text}\n`, { mode: 0o644 });
  else say(text);
  for (const { path, message } of broken) fail(`Brain/${path} is left out: it ${message}`);
}
