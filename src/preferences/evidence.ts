import { readLog } from "./log.ts";
import { vaultTime } from "./notes/fields.ts";
import type { LogEvent } from "./notes/log-text.ts";
import { ruleSlug } from "./notes/names.ts";
import type { Vault } from "./vault.ts";

export const RESULTS = ["applied", "violated", "outdated"] as const;

/** One report of how a piece of work stood to a rule. */
export interface Evidence {
  time: number;
  result: (typeof RESULTS)[number];
  artifact: string;
  agent: string;
  note?: string;
  outcome?: string;
}

/** By rule slug, oldest first. A rule that was merged into another passes its evidence on. */
export function readEvidence(vault: Vault, since?: number): Map<string, Evidence[]> {
  const events = readLog(vault, { kinds: ["apply-evidence", "merge"], since });
  const merges = events.filter(({ kind }) => kind === "merge");
  const bySlug = new Map<string, Evidence[]>();
  for (const event of events) {
    const evidence = evidenceIn(event);
    if (!evidence) continue;
    const slug = merges.reduce(afterMerge, ruleSlug(String(event.payload.preference)));
    const reports = bySlug.get(slug) ?? [];
    reports.push(evidence);
    bySlug.set(slug, reports);
  }
  return bySlug;
}

function afterMerge(slug: string, { payload }: LogEvent): string {
  return ruleSlug(String(payload.drop)) === slug ? ruleSlug(String(payload.keep)) : slug;
}

function evidenceIn({ time, kind, payload }: LogEvent): Evidence | undefined {
  const result = RESULTS.find((one) => one === payload.result);
  if (kind !== "apply-evidence" || !result) return undefined;
  const text = (key: string) => payload[key]?.toString();
  const [artifact = "", agent = ""] = [text("artifact"), text("agent")];
  return { time, result, artifact, agent, note: text("note"), outcome: text("outcome") };
}

export function describeEvidence({ time, ...evidence }: Evidence) {
  return { timestamp: vaultTime(time), ...evidence };
}
