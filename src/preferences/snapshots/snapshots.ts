import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { sha256 } from "../../system/ids.ts";
import { commit, commitDraft, flushDraft, stageDraft, whileLocked } from "../changes.ts";
import { vaultTime } from "../notes/fields.ts";
import { compare, freeName } from "../notes/names.ts";
import { exists, type Vault } from "../vault.ts";
import { type Change, LOG_LOCK, PENDING } from "../writes/change.ts";
import type { ArchiveEntry, Pack } from "./archive.ts";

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

/** Changes that a snapshot makes undoable. */
interface Run {
  runId: string;
  now: number;
  /** How many snapshots stay, this one included. */
  keep: number;
  changes: Change[];
}

interface Proposal<Result> {
  report: Result;
  /** None when there is nothing to write. */
  run?: Run;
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
    if (entry.isFile()) yield { path, ...readWithMode(`${vault.folder}/${path}`) };
    if (entry.isDirectory()) {
      yield { path };
      yield* walk(vault, `${path}/`);
    }
  }
}

function readWithMode(file: string) {
  const descriptor = fs.openSync(file, "r");
  try {
    const { size, mode } = fs.fstatSync(descriptor);
    const content = Buffer.allocUnsafe(size);
    return { content: content.subarray(0, fs.readSync(descriptor, content)), mode: mode & 0o777 };
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Commits what `propose` asks for, after a snapshot. The compressor is loaded only if there is something to write.
 * The lock cannot be held across that wait, so `propose` is asked again if anyone else took it meanwhile.
 */
export async function runWithSnapshot<Result>(vault: Vault, propose: () => Proposal<Result>): Promise<Result> {
  const first = whileLocked(vault, () => {
    const { report, run } = propose();
    return { report, run, draft: run && stageDraft(vault, run.changes) };
  });
  const { run, draft } = first;
  if (!run || !draft) return first.report;
  const [, pack] = await Promise.all([flushDraft(vault, draft), loadPacker()]);
  const withSnapshot = (of: Run, changes: Change[]) => [
    ...snapshotOf(vault, of, pack),
    ...changes,
    ...pruning(vault, of.keep - 1),
  ];
  if (commitDraft(vault, draft, (changes) => withSnapshot(run, changes))) return first.report;
  return whileLocked(vault, () => {
    const second = propose();
    if (second.run) commit(vault, withSnapshot(second.run, second.run.changes));
    return second.report;
  });
}

async function loadPacker(): Promise<Pack> {
  return (await import("./archive.ts")).loadPacker();
}

function snapshotOf(vault: Vault, { runId, now, changes }: Run, pack: Pack): Change[] {
  const before = new Map<string, Digest>();
  function* entries(): Generator<ArchiveEntry> {
    yield { path: "Brain" };
    for (const { path, content, mode } of walk(vault)) {
      if (content) before.set(path, digestOf(content));
      yield { path: `Brain/${path}`, content, mode };
    }
  }
  const archive = pack(entries(), now);
  const manifest = {
    schema_version: 1,
    generated_at: vaultTime(now),
    brain_root: "Brain",
    files: sorted(before),
    changed_by_run: sorted(outcomeOf(vault, changes, before)),
  };
  return [
    // Private, since some of the files in it may be.
    { write: archivePath(runId), content: archive, mode: 0o600 },
    { write: manifestPath(runId), content: `${JSON.stringify(manifest, null, 2)}\n` },
  ];
}

function pruning(vault: Vault, keep: number): Change[] {
  const expired = listSnapshots(vault).slice(keep);
  return expired.flatMap(({ run_id }) => [{ remove: archivePath(run_id) }, { remove: manifestPath(run_id) }]);
}

function sorted<T>(byPath: Map<string, T>): Record<string, T | undefined> {
  const record = Object.create(null);
  for (const path of [...byPath.keys()].sort()) record[path] = byPath.get(path);
  return record;
}

function outcomeOf(vault: Vault, changes: Change[], before: Map<string, Digest>): Map<string, Digest | null> {
  const after = new Map<string, Digest | null>();
  for (const change of changes) {
    if ("write" in change) after.set(change.write, digestOf(change.content));
    else if ("remove" in change) after.set(change.remove, null);
    else if ("move" in change) after.set(change.move, null).set(change.to, before.get(change.move) ?? null);
    else {
      const present = before.has(change.append) ? [fs.readFileSync(join(vault.folder, change.append))] : [];
      after.set(change.append, digestOf(Buffer.concat([...present, Buffer.from(change.text)])));
    }
  }
  return after;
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
