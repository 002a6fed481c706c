import fs from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { describe, Failure } from "../../system/failure.ts";
import { parseShape } from "../../system/shape.ts";
import { suggest } from "../../system/suggest.ts";
import { plural } from "../../system/text.ts";
import { type Change, commit, isPlainPath, whileLocked } from "../changes.ts";
import { type LogFiles, logAppends } from "../log.ts";
import { settingsOrDefaults } from "../settings.ts";
import { exists, SETTINGS_FILE, type Vault } from "../vault.ts";
import { loadCompressor, unpack } from "./archive.ts";
import {
  archivePath,
  type Digest,
  digestOf,
  isSnapshotted,
  listSnapshots,
  type Manifest,
  manifestPath,
  stampedRunId,
  walk,
  withSnapshot,
} from "./snapshots.ts";

const digest = z.object({ sha256: z.string(), size: z.number() });
const manifestSchema = z.object({
  files: z.record(z.string(), digest),
  changed_by_run: z.record(z.string(), digest.nullable()).optional(),
});

export interface RollbackRequest {
  runId: string;
  now: number;
  force?: boolean;
  dryRun?: boolean;
}

type Digests = Map<string, Digest | null>;

/** Puts Brain/ back as it was before a run. What it replaces goes into a snapshot of its own. */
export async function rollback(vault: Vault, request: RollbackRequest) {
  const { runId, now, force = false, dryRun = false } = request;
  const compress = await loadCompressor();
  return whileLocked(vault, () => {
    const { files, changes, drift, warnings } = planRollback(vault, runId);
    const counts = { restored_files: files.size, changed_files: changes.length };
    const report = { run_id: runId, dry_run: dryRun, ...counts, drift, warnings };
    if (dryRun) return { ...report, undo_run_id: null };
    if (drift.length > 0 && !force) throw driftFailure(runId, drift);

    const payload = { run_id: runId, restored_files: `${files.size}`, drift_overridden: drift[0] && "true" };
    const appends = logAppends(restoredLog(files), [{ time: now, kind: "rollback", payload }]);
    const undoId = stampedRunId(vault, "rollback", now);
    const keep = settingsOrDefaults(vault).snapshots.retention_count;
    commit(vault, withSnapshot(vault, { runId: undoId, now, keep, compress }, withEvent(changes, files, appends)));
    return { ...report, undo_run_id: undoId };
  });
}

/** Drift is whatever differs from how the run left the vault. */
function planRollback(vault: Vault, runId: string) {
  const { files, manifest } = openSnapshot(vault, runId);
  const present: Digests = new Map();
  for (const { path, content } of walk(vault)) if (content) present.set(path, digestOf(content));
  const changes = differences(present, digestsOf(files)).map((path): Change => {
    const content = files.get(path);
    return content ? { write: path, content } : { remove: path };
  });
  if (!manifest)
    return { files, changes, drift: [], warnings: [`${runId} has no manifest, so drift cannot be ruled out`] };
  const asLeft = new Map(Object.entries({ ...manifest.files, ...manifest.changed_by_run }));
  return { files, changes, drift: differences(present, asLeft).filter(isSnapshotted), warnings: [] };
}

/** The log as it will be once these files are back. */
function restoredLog(files: Map<string, Buffer>): LogFiles {
  return { whole: (path) => files.get(path), lastByte: (path) => files.get(path)?.at(-1) };
}

/** Turns appends to restored files into writes, so that each file has one change. */
function withEvent(
  changes: Change[],
  files: Map<string, Buffer>,
  appends: { append: string; text: string }[],
): Change[] {
  const isAppendedTo = (change: Change) => appends.some(({ append }) => Object.values(change)[0] === append);
  const writes = appends.map(({ append, text }) => ({
    write: append,
    content: Buffer.concat([files.get(append) ?? Buffer.alloc(0), Buffer.from(text)]),
  }));
  return [...changes.filter((change) => !isAppendedTo(change)), ...writes];
}

/** Reads and checks all of a snapshot, before anything is replaced. */
function openSnapshot(vault: Vault, runId: string): { files: Map<string, Buffer>; manifest?: Manifest } {
  const known = listSnapshots(vault).map(({ run_id }) => run_id);
  if (!known.includes(runId)) {
    throw new Failure(
      `there is no snapshot ${runId}; ${known.length > 0 ? suggest(runId, known) : "none has been taken"}`,
    );
  }
  try {
    const files = filesOf(fs.readFileSync(join(vault.folder, archivePath(runId))));
    const manifest = readManifest(vault, runId);
    if (manifest && differences(digestsOf(files), new Map(Object.entries(manifest.files))).some(isSnapshotted)) {
      throw new Failure("does not match its manifest");
    }
    return { files, manifest };
  } catch (error) {
    throw new Failure(`the snapshot ${runId} is damaged: it ${describe(error)}; nothing was changed`);
  }
}

function filesOf(archive: Buffer): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const { path, content } of unpack(archive)) {
    if (!isPlainPath(path) || !/^Brain(\/|$)/.test(path)) throw new Failure("holds a path outside Brain/");
    const inside = path.slice("Brain/".length);
    if (content && isSnapshotted(inside)) files.set(inside, content);
  }
  if (!files.has(SETTINGS_FILE)) throw new Failure(`holds no ${SETTINGS_FILE}`);
  return files;
}

function readManifest(vault: Vault, runId: string): Manifest | undefined {
  if (!exists(vault, manifestPath(runId))) return undefined;
  const manifest = parseShape(manifestSchema, fs.readFileSync(join(vault.folder, manifestPath(runId))));
  if (manifest.fault !== undefined) throw new Failure(`has a manifest that is ${manifest.fault}`);
  return manifest.value;
}

function digestsOf(files: Map<string, Buffer>): Digests {
  return new Map([...files].map(([path, content]) => [path, digestOf(content)]));
}

function differences(a: Digests, b: Digests): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path)?.sha256 !== b.get(path)?.sha256).sort();
}

function driftFailure(runId: string, drift: string[]): Failure {
  const what = `${plural(drift.length, "file")} changed since ${runId}, such as Brain/${drift[0]}`;
  return new Failure(`Brain/ has drifted: ${what}; add --force-rollback to undo that too`);
}
