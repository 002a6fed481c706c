import fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { describe, Failure } from "../../system/failure.ts";
import { parseShape } from "../../system/shape.ts";
import { suggest } from "../../system/suggest.ts";
import { plural } from "../../system/text.ts";
import { logAppends } from "../log.ts";
import type { LogEvent } from "../notes/log-text.ts";
import { settingsOrDefaults } from "../settings.ts";
import { exists, SETTINGS_FILE, type Vault } from "../vault.ts";
import type { Change } from "../writes/change.ts";
import { type ArchivedFile, unpack } from "./archive.ts";
import {
  archivePath,
  type Digest,
  digestOf,
  isSnapshotted,
  listSnapshots,
  type Manifest,
  manifestPath,
  runWithSnapshot,
  stampedRunId,
  walk,
} from "./snapshots.ts";

const digest = z.object({ sha256: z.string(), size: z.number() });
const manifestSchema = z.object({
  files: z.record(z.string(), digest),
  changed_by_run: z.record(z.string(), digest.nullable()).optional(),
});

interface RollbackRequest {
  runId: string;
  now: number;
  force?: boolean;
  dryRun?: boolean;
}

type Digests = Map<string, Digest | null>;
type Files = Map<string, ArchivedFile>;

/** Puts Brain/ back as it was before a run. What it replaces goes into a snapshot of its own. */
export function rollback(vault: Vault, { runId, now, force = false, dryRun = false }: RollbackRequest) {
  return runWithSnapshot(vault, () => {
    const { files, manifest } = openSnapshot(vault, runId);
    const present = presentDigests(vault);
    const drift = manifest ? driftFrom(manifest, present) : [];
    const undoId = stampedRunId(vault, "rollback", now);
    const report = {
      run_id: runId,
      dry_run: dryRun,
      restored_files: files.size,
      changed_files: differences(present, digestsOf(files)).length,
      drift,
      warnings: manifest ? [] : [`${runId} has no manifest, so changes made since then may be undone too`],
      undo_run_id: dryRun ? null : undoId,
    };
    if (dryRun) return { report };
    if (drift.length > 0 && !force) throw driftFailure(runId, drift);

    const payload = { run_id: runId, restored_files: `${files.size}`, drift_overridden: drift[0] && "true" };
    const changes = changesTowards(withEvent(files, { time: now, kind: "rollback", payload }), present);
    const keep = settingsOrDefaults(vault).snapshots.retention_count;
    return { report, run: { runId: undoId, now, keep, changes } };
  });
}

function presentDigests(vault: Vault): Digests {
  const present: Digests = new Map();
  for (const { path, content } of walk(vault)) if (content) present.set(path, digestOf(content));
  return present;
}

/** Drift is whatever differs from how the run left the vault. */
function driftFrom({ files, changed_by_run }: Manifest, present: Digests): string[] {
  return differences(present, new Map(Object.entries({ ...files, ...changed_by_run })));
}

function changesTowards(files: Files, present: Digests): Change[] {
  return differences(present, digestsOf(files)).map((path) => {
    const file = files.get(path);
    return file ? { write: path, ...file } : { remove: path };
  });
}

/** The same files, with one more event in their log. */
function withEvent(files: Files, event: LogEvent): Files {
  const whole = (path: string) => files.get(path)?.content;
  const logged = new Map(files);
  for (const { append, text } of logAppends({ whole, lastByte: (path) => whole(path)?.at(-1) }, [event])) {
    const { content = Buffer.alloc(0), mode = 0o644 } = files.get(append) ?? {};
    logged.set(append, { content: Buffer.concat([content, Buffer.from(text)]), mode });
  }
  return logged;
}

/** Reads and checks all of a snapshot, before anything is replaced. */
function openSnapshot(vault: Vault, runId: string): { files: Files; manifest?: Manifest } {
  const known = listSnapshots(vault).map(({ run_id }) => run_id);
  if (!known.includes(runId)) {
    const hint = known.length > 0 ? suggest(runId, known) : "none has been taken";
    throw new Failure(`there is no snapshot ${runId}; ${hint}`);
  }
  try {
    const unpacked = unpack(fs.readFileSync(join(vault.folder, archivePath(runId))), "Brain");
    const files = new Map([...unpacked].filter(([path]) => isSnapshotted(path)));
    const manifest = readManifest(vault, runId);
    requireSound(files, manifest);
    return { files, manifest };
  } catch (error) {
    throw new Failure(`the snapshot ${runId} is damaged: it ${describe(error)}; nothing was changed`);
  }
}

function requireSound(files: Files, manifest?: Manifest): void {
  if (!manifest && !files.has(SETTINGS_FILE)) throw new Failure(`contains no ${SETTINGS_FILE}`);
  if (manifest && differences(digestsOf(files), new Map(Object.entries(manifest.files))).length > 0) {
    throw new Failure("does not match its manifest");
  }
  const folders = new Set([...files.keys()].map(dirname));
  for (const folder of folders) folders.add(dirname(folder));
  if (files.has("") || [...folders].some((folder) => files.has(folder))) {
    throw new Failure("contains a file in place of a folder");
  }
}

function readManifest(vault: Vault, runId: string): Manifest | undefined {
  if (!exists(vault, manifestPath(runId))) return undefined;
  const manifest = parseShape(manifestSchema, fs.readFileSync(join(vault.folder, manifestPath(runId))));
  if (manifest.fault !== undefined) throw new Failure(`has a manifest that is ${manifest.fault}`);
  return manifest.value;
}

function digestsOf(files: Files): Digests {
  return new Map([...files].map(([path, { content }]) => [path, digestOf(content)]));
}

function differences(a: Digests, b: Digests): string[] {
  const paths = new Set([...a.keys(), ...b.keys()]);
  return [...paths].filter((path) => isSnapshotted(path) && a.get(path)?.sha256 !== b.get(path)?.sha256).sort();
}

function driftFailure(runId: string, drift: string[]): Failure {
  const what = `${plural(drift.length, "file")} changed since ${runId}, such as Brain/${drift[0]}`;
  return new Failure(`${what}; add --force-rollback to undo those changes too`);
}
