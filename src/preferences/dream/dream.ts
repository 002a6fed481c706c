import { logPathOf } from "../log.ts";
import { dayOf, vaultTime } from "../notes/fields.ts";
import { wholeSecond } from "../notes/log-text.ts";
import { ruleSlug } from "../notes/names.ts";
import { archivePath, freeRunId, runWithSnapshot } from "../snapshots/snapshots.ts";
import type { Vault } from "../vault.ts";
import { changesOf, confirmedBy, type DreamRun } from "./apply.ts";
import { changesAnything, planDream } from "./plan.ts";
import { readState } from "./state.ts";

interface DreamRequest {
  now: number;
  dryRun?: boolean;
  agent?: string;
}

export type DreamReport = ReturnType<typeof reportOf>;

/** Reads, plans and applies. With nothing to change it writes nothing, not even a log entry. */
export function dream(vault: Vault, request: DreamRequest): Promise<DreamReport> {
  const now = wholeSecond(request.now);
  return runWithSnapshot(vault, () => {
    const state = readState(vault);
    const runId = freeRunId(vault, `dream-${dayOf(now)}-${vaultTime(now).slice(11, 19).replaceAll(":", "")}`);
    const run = { vault, state, plan: planDream(state, now), now, runId };
    const report = reportOf(run, request);
    if (!report.changed || request.dryRun) return { report };
    const keep = state.settings.snapshots.retention_count;
    return { report, run: { runId, now, keep, changes: changesOf(run) } };
  });
}

function reportOf({ state, plan, now, runId }: DreamRun, { dryRun = false, agent }: DreamRequest) {
  const changed = changesAnything(plan);
  const wrote = changed && !dryRun;
  const warnings = state.findings.map(({ path, message }) => `Brain/${path} ${message}`);
  const primary = state.settings.primary_agent;
  if (primary && agent && agent !== primary) warnings.push(`${primary} is this vault's primary agent, not ${agent}`);
  return {
    run_id: runId,
    changed,
    dry_run: dryRun,
    new_unconfirmed: plan.created.map(({ id }) => id),
    principles: Object.fromEntries(plan.created.map(({ id, lead }) => [id, lead.principle])),
    confirmed: confirmedBy(plan).map(({ id }) => id),
    retired: plan.retired.map(({ rule, reason }) => ({ id: `ret-${ruleSlug(rule.id)}`, reason })),
    contradictions: plan.contradictions,
    moved_to_processed: plan.consumed.map(({ id }) => id),
    suppressed: plan.suppressed.map(({ signal }) => signal.id),
    warnings,
    snapshot_path: wrote ? `Brain/${archivePath(runId)}` : null,
    log_path: wrote ? `Brain/${logPathOf(dayOf(now))}` : null,
  };
}
