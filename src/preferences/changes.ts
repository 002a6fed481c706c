import fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { pause } from "../system/clock.ts";
import { errorCode, Failure } from "../system/failure.ts";
import { flush, ignoreInGit, readIfPresent, unlessMissing, writeAtomic } from "../system/files.ts";
import { isObject, parseJson } from "../system/json.ts";
import { tryLock } from "../system/lock.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { exists, type Vault } from "./vault.ts";

// Every write to a vault is all or nothing. New content is staged first. Then a journal of the steps is saved, which
// is the commit. Each step can be taken twice, so whoever finds a journal finishes it, and whoever finds staged files
// without one throws them away.

export const PENDING = ".bf-pending";
export const LOG_LOCK = "log.lock";
const JOURNAL = `${PENDING}/journal.json`;
const LOG_LOCK_IS_STALE = 10 * SECOND;

/** Paths are inside Brain/. */
export type Change =
  | { write: string; content: string | Uint8Array }
  | { move: string; to: string }
  | { remove: string }
  | { append: string; text: string };

type Step = { move: string; to: string } | { remove: string } | { append: string; text: string; at: number };

export class VaultIsBusy extends Failure {}

/** Runs `work` as the vault's only writer, after finishing whatever a killed one left. */
export function whileLocked<T>(vault: Vault, work: () => T, patience = 2 * MINUTE): T {
  ignoreInGit(join(vault.root, ".bf"), "*");
  const lock = tryLock(join(vault.root, ".bf", "brain.lock"), patience);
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

/** Call it while locked. */
export function commit(vault: Vault, changes: Change[]): void {
  if (changes.length === 0) return;
  requireInside(vault, changes);
  fs.mkdirSync(join(vault.folder, PENDING), { recursive: true });
  let steps: Step[];
  try {
    steps = changes.map((change, index) => stage(vault, change, `${PENDING}/${index}`));
    writeAtomic(join(vault.folder, JOURNAL), JSON.stringify(steps));
  } catch (error) {
    clearPending(vault);
    throw error;
  }
  takeSteps(vault, steps, LOG_LOCK_IS_STALE);
}

function stage({ folder }: Vault, change: Change, staged: string): Step {
  if ("append" in change) return { ...change, at: sizeOf(join(folder, change.append)) };
  if (!("write" in change)) return change;
  // A file that its owner made private stays so.
  const mode = fs.lstatSync(join(folder, change.write), { throwIfNoEntry: false })?.mode ?? 0o644;
  fs.writeFileSync(join(folder, staged), change.content, { flush: true, mode: mode & 0o666 });
  return { move: staged, to: change.write };
}

function finishPending(vault: Vault): void {
  if (!exists(vault, PENDING)) return;
  const json = parseJson(readIfPresent(join(vault.folder, JOURNAL)) ?? "[]");
  if (json.fault !== undefined || !Array.isArray(json.value) || !json.value.every(isObject)) {
    throw new Failure(`Brain/${JOURNAL} is damaged; delete its folder, then run bf brain doctor`);
  }
  const steps = json.value as Step[];
  requireInside(vault, steps);
  // A lock on the log can only be that of the killed writer.
  takeSteps(vault, steps, 0);
}

function takeSteps(vault: Vault, steps: Step[], staleAfter: number): void {
  const at = (path: string) => join(vault.folder, path);
  const folders = new Set(steps.flatMap(pathsOf).map((path) => dirname(at(path))));
  for (const step of steps)
    if ("remove" in step && !isFolder(at(step.remove))) fs.rmSync(at(step.remove), { force: true });
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
  for (const step of steps) if ("move" in step) moveOnce(at(step.move), at(step.to));
  const appends = steps.filter((step) => "append" in step);
  if (appends.length > 0) lockLog(at(LOG_LOCK), staleAfter);
  for (const step of appends) appendOnce(at(step.append), step);
  if (appends.length > 0) fs.rmSync(at(LOG_LOCK), { recursive: true, force: true });
  for (const folder of folders) flush(folder);
  clearPending(vault);
}

function clearPending({ folder }: Vault): void {
  fs.rmSync(join(folder, JOURNAL), { force: true });
  fs.rmSync(join(folder, PENDING), { recursive: true, force: true });
}

function moveOnce(from: string, to: string): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
}

function appendOnce(file: string, { text, at }: { text: string; at: number }): void {
  const whole = Buffer.from(text);
  const since = sizeOf(file) > at ? fs.readFileSync(file).subarray(at) : Buffer.alloc(0);
  if (since.includes(whole)) return;
  const isTorn = whole.subarray(0, since.length).equals(since);
  fs.appendFileSync(file, isTorn ? whole.subarray(since.length) : whole, { flush: true });
}

/** Open Second Brain replaces a log whole, under a lock that is a folder. An append meanwhile would be lost. */
function lockLog(lock: string, staleAfter: number): void {
  const giveUp = performance.now() + staleAfter;
  const age = () => Math.abs(Date.now() - (fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0));
  while (!fs.mkdirSync(lock, { recursive: true }) && age() < staleAfter && performance.now() < giveUp) pause(20);
}

function pathsOf(step: Change | Step): string[] {
  if ("move" in step) return [step.move, step.to];
  if ("write" in step) return [step.write];
  return ["remove" in step ? step.remove : step.append];
}

/** Neither a name nor a link may lead a write out of Brain/. */
function requireInside({ folder }: Vault, steps: (Change | Step)[]): void {
  const paths = steps.flatMap(pathsOf);
  const appended = steps.flatMap((step) => ("append" in step ? [step.append] : []));
  const top = realPlace(folder) + sep;
  const leadsOut = (path: string) => !(realPlace(join(folder, path)) + sep).startsWith(top);
  const stray =
    paths.find((path) => !isPlainPath(path)) ?? [...new Set(paths.map(dirname)), ...appended].find(leadsOut);
  if (stray !== undefined) throw new Failure(`Brain/${stray} leads outside Brain/, so nothing was written`);
}

export function isPlainPath(path: unknown): boolean {
  return typeof path === "string" && !/(^|\/)\.{0,2}(\/|$)|\0/.test(path);
}

/** Where a path leads, or would once created. A link to nowhere gives no place. */
function realPlace(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return isLink(path) ? "" : join(realPlace(dirname(path)), path.slice(dirname(path).length));
}

function isLink(path: string): boolean {
  return unlessMissing(() => fs.lstatSync(path))?.isSymbolicLink() ?? false;
}

function isFolder(path: string): boolean {
  return unlessMissing(() => fs.lstatSync(path))?.isDirectory() ?? false;
}

function sizeOf(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
