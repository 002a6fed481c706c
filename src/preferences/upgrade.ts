import { logChanges } from "./log.ts";
import type { Actor } from "./rules.ts";
import { MANUAL, missingFiles, shipped } from "./scaffold.ts";
import { loadSettings } from "./settings.ts";
import { runWithSnapshot, stampedRunId } from "./snapshots/snapshots.ts";
import { exists, readText, SETTINGS_FILE, type Vault } from "./vault.ts";
import type { Write } from "./writes/change.ts";

interface UpgradeReport {
  files: { path: string; action: string }[];
  pending: boolean;
  run_id: string | null;
}

/** Brings the files that a release owns up to this one, after a snapshot. Without `apply` it only says what it would. */
export function upgrade(vault: Vault, apply: boolean, { agent, now }: Actor) {
  return runWithSnapshot<UpgradeReport>(vault, () => {
    const keep = loadSettings(vault).snapshots.retention_count;
    const changes = [...settingsUpgrade(vault), ...manualUpgrade(vault), ...missingFiles(vault)];
    const files = changes.map(({ write }) => ({
      path: `Brain/${write}`,
      action: exists(vault, write) ? "update" : "create",
    }));
    if (!apply || changes.length === 0) return { report: { files, pending: changes.length > 0, run_id: null } };

    const runId = stampedRunId(vault, "upgrade", now);
    const payload = { run_id: runId, agent, snapshot: runId, files: files.map(({ path }) => path) };
    const logged = [...changes, ...logChanges(vault, [{ time: now, kind: "upgrade", payload }])];
    return { report: { files, pending: false, run_id: runId }, run: { runId, now, keep, changes: logged } };
  });
}

/** Only adds the blocks that the file lacks, so the owner's values and comments stay. */
function settingsUpgrade(vault: Vault): Write[] {
  const present = readText(vault, SETTINGS_FILE);
  // Text can be added only to a file that is one block mapping to its end.
  if (!/^schema_version/m.test(present) || /^\.\.\./m.test(present)) return [];
  const keys = topKeysOf(present);
  const blocks = shipped(SETTINGS_FILE).trimEnd().split("\n\n");
  const missing = blocks.filter((block) => topKeysOf(block).some((key) => !keys.includes(key)));
  if (missing.length === 0) return [];
  return [{ write: SETTINGS_FILE, content: `${[present.trimEnd(), ...missing].join("\n\n")}\n` }];
}

function topKeysOf(yaml: string): string[] {
  return yaml.match(/(?<=^["']?)\w+/gm) ?? [];
}

function manualUpgrade(vault: Vault): Write[] {
  const isOutdated = exists(vault, MANUAL) && readText(vault, MANUAL) !== shipped(MANUAL);
  return isOutdated ? [{ write: MANUAL, content: shipped(MANUAL) }] : [];
}
