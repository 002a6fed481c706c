import fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { pause } from "../system/clock.ts";
import { Failure } from "../system/failure.ts";
import { flush, ignoreInGit, makeFolder, readIfPresent, unlessMissing, writeAtomic } from "../system/files.ts";
import { isObject, parseJson } from "../system/json.ts";
import { tryLock } from "../system/lock.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { exists, requireVault, type Vault } from "./vault.ts";

// Every write to a vault is all or nothing. New content is staged first. Then a journal of the steps is saved, which
// is the commit. Each step can be taken twice, so whoever finds a journal finishes it, and whoever finds staged files
// without one throws them away.

export const PENDING = ".bf-pending";
export const LOG_LOCK = "log.lock";
const JOURNAL = `${PENDING}/journal.json`;
const LAST_COMMIT = ".bf/brain.commit";
const LOG_LOCK_IS_STALE = 10 * SECOND;

type Write = { write: string; content: string | Uint8Array; mode?: number };
type Move = { move: string; to: string };
type Remove = { remove: string };
type Append = { append: string; text: string };

/** Paths are inside Brain/. */
export type Change = Write | Move | Remove | Append;

/** A write has become the move of a staged file, and an append knows the size that its file had. */
type Step = Move | Remove | (Append & { at: number });

export class VaultIsBusy extends Failure {}

/** Runs `work` as the vault's only writer, after finishing whatever a killed one left. */
export function whileLocked<T>(vault: Vault, work: () => T, waitMs = 2 * MINUTE): T {
  ignoreInGit(join(vault.root, ".bf"), "*");
  const lock = tryLock(join(vault.root, ".bf", "brain.lock"), waitMs);
  if (!lock) throw new VaultIsBusy("another bf is still writing to Brain/; try again when it has finished");
  try {
    finishPending(vault);
    return work();
  } finally {
    lock.release();
  }
}

/** For a reader, which must not see half of a change. */
export function settleVault(vault: Vault): void {
  if (exists(vault, PENDING)) whileLocked(vault, () => {});
}

export function readableVault(vault: Vault): Vault {
  settleVault(vault);
  return requireVault(vault);
}

/** Differs after each commit, so whoever let go of the lock can tell whether what it read still holds. */
export function lastCommit({ root }: Vault): string | undefined {
  return readIfPresent(join(root, LAST_COMMIT));
}

/** Call it while locked. */
export function commit(vault: Vault, changes: Change[]): void {
  if (changes.length === 0) return;
  requireInside(vault, changes);
  requireRoom(vault, changes);
  fs.writeFileSync(join(vault.root, LAST_COMMIT), `${process.pid} ${process.hrtime.bigint()}\n`);
  const steps = saveJournal(vault, changes);
  takeSteps(vault, steps, LOG_LOCK_IS_STALE);
  closeJournal(vault, steps);
}

function saveJournal(vault: Vault, changes: Change[]): Step[] {
  const pending = join(vault.folder, PENDING);
  makeFolder(pending);
  try {
    const steps = changes.map((change, index) => stage(vault, change, `${PENDING}/${index}`));
    // Flushed only once all are written, so that the disk can take them together.
    for (const name of fs.readdirSync(pending)) flush(`${pending}/${name}`);
    flush(vault.folder);
    writeAtomic(join(vault.folder, JOURNAL), JSON.stringify(steps));
    return steps;
  } catch (error) {
    clearPending(vault);
    throw error;
  }
}

function stage({ folder }: Vault, change: Change, staged: string): Step {
  if ("append" in change) return { ...change, at: sizeOf(`${folder}/${change.append}`) };
  if (!("write" in change)) return change;
  // A file that its owner made private stays so.
  const present = statOf(`${folder}/${change.write}`);
  const mode = change.mode ?? (present?.isFile() ? present.mode : 0o644);
  fs.writeFileSync(`${folder}/${staged}`, change.content, { mode: (mode & 0o777) | 0o400 });
  return { move: staged, to: change.write };
}

function finishPending(vault: Vault): void {
  if (!exists(vault, PENDING)) return;
  const steps = readJournal(vault);
  requireInside(vault, steps);
  const left = steps.filter((step) => !("move" in step && isMoved(vault, step)));
  // A lock on the log is most likely the killed writer's own, so it is not waited for.
  takeSteps(vault, left, 0);
  closeJournal(vault, steps);
}

function readJournal({ folder }: Vault): Step[] {
  const json = parseJson(readIfPresent(join(folder, JOURNAL)) ?? "[]");
  if (json.fault === undefined && Array.isArray(json.value) && json.value.every(isStep)) return json.value;
  throw new Failure(`Brain/${JOURNAL} is damaged; delete its folder, then run bf brain doctor`);
}

function isStep(step: unknown): step is Step {
  if (!isObject(step)) return false;
  const shape = Object.entries(step).map(([key, value]) => `${key}:${typeof value}`);
  return ["move:string,to:string", "remove:string", "append:string,text:string,at:number"].includes(shape.join());
}

/** Since the kill, another program may have reused a moved note's name. That note must not replace the moved one. */
function isMoved(vault: Vault, { move, to }: Move): boolean {
  return !exists(vault, move) || (!move.startsWith(`${PENDING}/`) && exists(vault, to));
}

function takeSteps(vault: Vault, steps: Step[], staleAfter: number): void {
  const at = (path: string) => `${vault.folder}/${path}`;
  const appends = steps.filter((step) => "append" in step);
  const moves = steps.filter((step) => "move" in step);
  for (const step of steps) if ("remove" in step) removeFile(at(step.remove));
  for (const folder of foldersOf([...moves, ...appends])) fs.mkdirSync(at(folder), { recursive: true });
  for (const { move, to } of moves) unlessMissing(() => fs.renameSync(at(move), at(to)));
  if (appends.length > 0) {
    lockLog(at(LOG_LOCK), staleAfter);
    for (const step of appends) appendOnce(at(step.append), step);
    fs.rmSync(at(LOG_LOCK), { recursive: true, force: true });
  }
}

function closeJournal(vault: Vault, steps: Step[]): void {
  for (const folder of foldersOf(steps)) unlessMissing(() => flush(join(vault.folder, folder)));
  clearPending(vault);
}

function clearPending({ folder }: Vault): void {
  // The journal goes first: without all of its staged files, it would be half a change.
  fs.rmSync(join(folder, JOURNAL), { force: true });
  fs.rmSync(join(folder, PENDING), { recursive: true, force: true });
}

/** A folder there is one that a later step has made. */
function removeFile(path: string): void {
  if (statOf(path)?.isDirectory() === false) fs.unlinkSync(path);
}

function appendOnce(file: string, { text, at }: { text: string; at: number }): void {
  const whole = Buffer.from(text);
  const since = sizeOf(file) > at ? fs.readFileSync(file).subarray(at) : Buffer.alloc(0);
  const isTorn = whole.subarray(0, since.length).equals(since);
  if (!since.includes(whole)) fs.appendFileSync(file, isTorn ? whole.subarray(since.length) : whole);
  flush(file);
}

/** Open Second Brain replaces a log whole, under a lock that is a folder. An append meanwhile would be lost. */
function lockLog(lock: string, staleAfter: number): void {
  const giveUp = performance.now() + staleAfter;
  const isStale = () => Math.abs(Date.now() - (statOf(lock)?.mtimeMs ?? Date.now())) >= staleAfter;
  while (!fs.mkdirSync(lock, { recursive: true })) {
    if (isStale() || performance.now() >= giveUp) fs.rmSync(lock, { recursive: true, force: true });
    else pause(20);
  }
}

function pathsOf(change: Change): string[] {
  if ("move" in change) return [change.move, change.to];
  if ("write" in change) return [change.write];
  return ["remove" in change ? change.remove : change.append];
}

/** The folders that the changes touch, and all above them up to Brain/ itself. */
function foldersOf(changes: Change[]): Set<string> {
  const folders = new Set<string>();
  for (const change of changes) for (const path of pathsOf(change)) folders.add(dirname(path));
  for (const folder of folders) folders.add(dirname(folder));
  return folders;
}

/** Neither a name nor a link may lead a write out of Brain/. */
function requireInside({ folder }: Vault, changes: Change[]): void {
  const top = realPlace(folder) + sep;
  const leadsOut = (path: string) => !(realPlace(join(folder, path)) + sep).startsWith(top);
  const appended = changes.filter((change) => "append" in change).map(({ append }) => append);
  const misnamed = changes.flatMap(pathsOf).find((path) => !isPlainPath(path));
  const stray = misnamed ?? [...foldersOf(changes), ...appended].find(leadsOut);
  if (stray !== undefined) throw new Failure(`Brain/${stray} leads outside Brain/, so nothing was written`);
}

/** A step that can never be taken would leave a journal that nobody can finish. */
function requireRoom({ folder }: Vault, changes: Change[]): void {
  const removed = new Set(changes.filter((change) => "remove" in change).map(({ remove }) => remove));
  const written = changes.filter((change) => "write" in change || "append" in change).flatMap(pathsOf);
  const isFolder = (path: string) => statOf(`${folder}/${path}`)?.isDirectory();
  const staysAFile = (path: string) => !removed.has(path) && statOf(`${folder}/${path}`)?.isFile();
  const obstacle = written.find(isFolder) ?? [...foldersOf(changes), LOG_LOCK].find(staysAFile);
  if (obstacle) throw new Failure(`Brain/${obstacle} is in the way, so nothing was written; move it away`);
}

export function isPlainPath(path: string): boolean {
  return !/(^|\/)\.{0,2}(\/|$)|\0/.test(path);
}

/** Where a path leads, or would once created. A link to nowhere gives no place. */
function realPlace(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  if (statOf(path)?.isSymbolicLink()) return "";
  return join(realPlace(dirname(path)), path.slice(dirname(path).length));
}

function statOf(path: string): fs.Stats | undefined {
  return unlessMissing(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}

function sizeOf(file: string): number {
  return unlessMissing(() => fs.statSync(file))?.size ?? 0;
}
