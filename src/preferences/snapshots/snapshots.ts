import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { sha256 } from "../../system/ids.ts";
import { type Change, LOG_LOCK, PENDING } from "../changes.ts";
import { vaultTime } from "../notes/fields.ts";
import { compare, freeName } from "../notes/names.ts";
import { exists, type Vault } from "../vault.ts";
import { type ArchiveEntry, type Compress, pack } from "./archive.ts";

const SNAPSHOTS = ".snapshots";
const ARCHIVE = ".tar.zst";

export interface Digest {
  sha256: string;
  size: number;
}

export interface Manifest {
  files: Record<string, Digest>;
  /** Ours alone: what the run itself then made of each file, or null where it removed one. */
  changed_by_run?: Record<string, Digest | null>;
}

export interface SnapshotRequest {
  runId: string;
  now: number;
  /** How many snapshots stay, this one included. */
  keep: number;
  compress: Compress;
}

export const archivePath = (runId: string) => `${SNAPSHOTS}/${runId}${ARCHIVE}`;
export const manifestPath = (runId: string) => `${SNAPSHOTS}/${runId}.manifest.json`;

export function freeRunId(vault: Vault, wanted: string): string {
  return freeName(wanted, (id) => exists(vault, archivePath(id)));
}

/** `upgrade-2026-09-27T080000`. */
export function stampedRunId(vault: Vault, kind: string, now: number): string {
  return freeRunId(vault, `${kind}-${vaultTime(now).slice(0, 19).replaceAll(":", "")}`);
}

export function digestOf(content: string | Uint8Array): Digest {
  return { sha256: sha256(content), size: Buffer.byteLength(content) };
}

export function isSnapshotted(path: string): boolean {
  return ![SNAPSHOTS, PENDING, LOG_LOCK].includes(path.split("/", 1)[0] ?? "");
}

/** All that a snapshot holds, read a file at a time. Links are left out. */
export function* walk(vault: Vault, folder = ""): Generator<ArchiveEntry> {
  const entries = fs.readdirSync(join(vault.folder, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => compare(a.name, b.name))) {
    const path = folder + entry.name;
    if (!isSnapshotted(path)) continue;
    if (entry.isFile()) yield { path, content: fs.readFileSync(`${vault.folder}/${path}`) };
    if (entry.isDirectory()) {
      yield { path };
      yield* walk(vault, `${path}/`);
    }
  }
}

/** The changes, with a snapshot of the vault before them and the removal of the oldest ones, as one commit. */
export function withSnapshot(
  vault: Vault,
  { runId, now, keep, compress }: SnapshotRequest,
  changes: Change[],
): Change[] {
  const before = new Map<string, Digest>();
  function* entries(): Generator<ArchiveEntry> {
    yield { path: "Brain" };
    for (const { path, content } of walk(vault)) {
      if (content) before.set(path, digestOf(content));
      yield { path: `Brain/${path}`, content };
    }
  }
  const archive = pack(entries(), now, compress);
  const manifest = {
    schema_version: 1,
    generated_at: vaultTime(now),
    brain_root: "Brain",
    files: sorted(before),
    changed_by_run: sorted(new Map(changes.flatMap((change) => outcomeOf(vault, change, before)))),
  };
  const expired = listSnapshots(vault).slice(keep - 1);
  return [
    { write: archivePath(runId), content: archive },
    { write: manifestPath(runId), content: `${JSON.stringify(manifest, null, 2)}\n` },
    ...changes,
    ...expired.flatMap(({ run_id }) => [{ remove: archivePath(run_id) }, { remove: manifestPath(run_id) }]),
  ];
}

function sorted<T>(byPath: Map<string, T>): Record<string, T> {
  return Object.fromEntries([...byPath].sort(([a], [b]) => compare(a, b)));
}

function outcomeOf(vault: Vault, change: Change, before: Map<string, Digest>): [string, Digest | null][] {
  if ("write" in change) return [[change.write, digestOf(change.content)]];
  if ("remove" in change) return [[change.remove, null]];
  if ("move" in change)
    return [
      [change.move, null],
      [change.to, before.get(change.move) ?? null],
    ];
  const present = before.has(change.append) ? [fs.readFileSync(join(vault.folder, change.append))] : [];
  return [[change.append, digestOf(Buffer.concat([...present, Buffer.from(change.text)]))]];
}

/** Newest first. */
export function listSnapshots(vault: Vault) {
  const names = listFolder(join(vault.folder, SNAPSHOTS)).filter((name) => name.endsWith(ARCHIVE));
  return names
    .map((name) => ({ id: name.slice(0, -ARCHIVE.length), stat: fs.lstatSync(join(vault.folder, SNAPSHOTS, name)) }))
    .sort((a, b) => b.stat.mtimeMs - a.stat.mtimeMs || compare(b.id, a.id))
    .map(({ id, stat }) => ({
      run_id: id,
      path: `Brain/${archivePath(id)}`,
      created_at: vaultTime(Math.floor(stat.mtimeMs)),
      size_bytes: stat.size,
      manifest_path: exists(vault, manifestPath(id)) ? `Brain/${manifestPath(id)}` : null,
    }));
}
