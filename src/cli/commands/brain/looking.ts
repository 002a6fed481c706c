import fs from "node:fs";
import { type BriefRequest, brief as compose } from "../../../preferences/brief.ts";
import { settleVault } from "../../../preferences/changes.ts";
import { doctor as examine, repair } from "../../../preferences/doctor.ts";
import * as queries from "../../../preferences/queries.ts";
import { requireOwner } from "../../../runtime/brain-writes.ts";
import { Failure } from "../../../system/failure.ts";
import { writeAtomic } from "../../../system/files.ts";
import { oneLine, shorten } from "../../../system/text.ts";
import { fail, localTime, paragraphs, print, say, table } from "../../output.ts";
import { type RuleOptions, ruleNamed } from "./rules.ts";
import { type VaultOptions, vaultOf, vaultToRead } from "./vault.ts";

type Story = ReturnType<typeof queries.why>;

export function brief(
  options: VaultOptions & BriefRequest & { topK?: number; lookbackDays?: number; maxTotalChars?: number },
) {
  const request = {
    ...options,
    top_k: options.topK,
    lookback_days: options.lookbackDays,
    max_total_chars: options.maxTotalChars,
  };
  print(options, compose(vaultToRead(options), request, Date.now()), ({ text }) => text);
}

export function why(id: string | undefined, options: RuleOptions) {
  print(options, queries.why(vaultToRead(options), ruleNamed(id, options)), showStory);
}

export function query(argument: string | undefined, options: RuleOptions & { topic?: string; since?: number }) {
  const preference = argument ?? options.preference ?? options.pref ?? options.id ?? options.prefId;
  print(options, queries.query(vaultToRead(options), { ...options, preference }), (result) => {
    if (result.mode === "preference") return showStory(result);
    if (result.mode === "topic") return showStory({ ...result, evidence: [] }) || "Nothing is known of that topic.";
    const summary = (body: object) => shorten(oneLine(Object.values(body).flat().join(" ")), 100);
    return table(
      result.events.map(({ timestamp, event_type, body }) => [localTime(timestamp), event_type, summary(body)]),
    );
  });
}

function showStory({
  preference,
  signals,
  evidence,
}: Omit<Story, "preference"> & { preference: Story["preference"] | null }): string {
  const said = signals.map((one) => [
    localTime(one.created_at),
    one.signal,
    oneLine(one.raw ? `“${one.raw}”` : one.principle),
  ]);
  const used = evidence.map(({ timestamp, result, artifact }) => [localTime(timestamp), result, artifact]);
  return paragraphs(
    preference && `${preference.principle}\n${preference.id}: ${standingOf(preference)}`,
    said.length > 0 && `What was said:\n${table(said)}`,
    used.length > 0 && `Where it was used:\n${table(used)}`,
  );
}

function standingOf(rule: Story["preference"]): string {
  if (rule.status === "retired") return `retired (${rule.retired_reason})`;
  return `${rule.status}${rule.pinned ? ", pinned" : ""}, ${rule.confidence} confidence`;
}

export async function doctor(options: VaultOptions & { strict?: boolean; repair?: boolean; apply?: boolean }) {
  const { strict, apply = false } = options;
  const vault = vaultOf(options);
  if (options.repair && apply) await requireOwner();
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
