import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import {
  flush,
  flushIfPresent,
  ignoreInGit,
  makeFolder,
  readIfPresent,
  unlessMissing,
  writeAtomic,
} from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { parseJson } from "../system/json.ts";
import { tryLock } from "../system/lock.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { exists, requireVault, type Vault } from "./vault.ts";
import { type Change, foldersOf, isStaged, type Move, PENDING, type Write } from "./writes/change.ts";
import { requireInside, requireRoom, statOf } from "./writes/obstacles.ts";
import { isMoved, isStep, type Step, sizeOf, takeSteps } from "./writes/steps.ts";

// Every write to a vault is all or nothing. New content is staged first. Then a journal of the steps is saved, which
// is the commit. Each step can be taken twice, so whoever finds a journal finishes it, and whoever finds staged files
// without one throws them away.

const JOURNAL = `${PENDING}/journal.json`;
const DRAFT_ID = `${PENDING}/draft-id`;
const LOCK_WAIT = 2 * MINUTE;
const LOG_LOCK_IS_STALE = 10 * SECOND;
const FLUSHES_AT_ONCE = 16;

/**
 * Changes whose new content is already staged, so that many files can be flushed side by side. The lock cannot be held
 * across that wait, and anyone who takes it meanwhile throws the draft away.
 */
interface Draft {
  id: string;
  changes: Change[];
}

export class VaultIsBusy extends Failure {}

/** Runs `work` as the vault's only writer, after finishing whatever a killed one left. */
export function whileLocked<T>(vault: Vault, work: () => T, waitMs = LOCK_WAIT): T {
  return withLock(vault, waitMs, () => {
    finishPending(vault);
    return work();
  });
}

function withLock<T>({ root }: Vault, waitMs: number, work: () => T): T {
  ignoreInGit(join(root, ".bf"), "*");
  const lock = tryLock(join(root, ".bf", "brain.lock"), waitMs);
  if (!lock) throw new VaultIsBusy("another bf is still writing to Brain/; try again when it has finished");
  try {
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

/** Call it while locked. */
export function commit(vault: Vault, changes: Change[]): void {
  if (changes.length === 0) return;
  const steps = clearingOnFailure(vault, () => saveJournal(vault, changes));
  takeSteps(vault, steps, LOG_LOCK_IS_STALE);
  closeJournal(vault, steps);
}

/** Call it while locked. */
export function stageDraft(vault: Vault, changes: Change[]): Draft {
  return clearingOnFailure(vault, () => {
    const id = newId();
    makeFolder(join(vault.folder, PENDING));
    fs.writeFileSync(join(vault.folder, DRAFT_ID), id);
    const staged = changes.map((change, index) =>
      "write" in change ? stage(vault, change, `draft-${index}`) : change,
    );
    return { id, changes: staged };
  });
}

export async function flushDraft({ folder }: Vault, { changes }: Draft): Promise<void> {
  const left = changes.filter((change) => "move" in change).filter(isStaged);
  async function flushInTurn(): Promise<void> {
    for (let next = left.pop(); next; next = left.pop()) await flushIfPresent(`${folder}/${next.move}`);
  }
  await Promise.all(Array.from({ length: FLUSHES_AT_ONCE }, flushInTurn));
}

/** Commits a flushed draft, with what `complete` adds to its changes. False when the draft has been thrown away. */
export function commitDraft(vault: Vault, draft: Draft, complete: (changes: Change[]) => Change[]): boolean {
  return withLock(vault, LOCK_WAIT, () => {
    if (readIfPresent(join(vault.folder, DRAFT_ID)) !== draft.id) return false;
    const changes = clearingOnFailure(vault, () => complete(draft.changes));
    commit(vault, changes);
    return true;
  });
}

function clearingOnFailure<T>(vault: Vault, prepare: () => T): T {
  try {
    return prepare();
  } catch (error) {
    clearPending(vault);
    throw error;
  }
}

function saveJournal(vault: Vault, changes: Change[]): Step[] {
  const { folder } = vault;
  requireInside(vault, changes);
  requireRoom(vault, changes);
  makeFolder(join(folder, PENDING));
  const steps = changes.map((change, index): Step => {
    if ("append" in change) return { ...change, at: sizeOf(`${folder}/${change.append}`) };
    return "write" in change ? stage(vault, change, `${index}`) : change;
  });
  // Flushed only once all are written, so that the disk can take them together.
  for (const [index, change] of changes.entries()) if ("write" in change) flush(`${folder}/${PENDING}/${index}`);
  flush(folder);
  writeAtomic(join(folder, JOURNAL), JSON.stringify(steps));
  return steps;
}

function stage({ folder }: Vault, change: Write, name: string): Move {
  const staged = `${PENDING}/${name}`;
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

function closeJournal(vault: Vault, steps: Step[]): void {
  for (const folder of foldersOf(steps)) unlessMissing(() => flush(join(vault.folder, folder)));
  clearPending(vault);
}

function clearPending({ folder }: Vault): void {
  // These go first: without all of its staged files, a journal or a draft would be half a change.
  for (const file of [DRAFT_ID, JOURNAL]) fs.rmSync(join(folder, file), { force: true });
  fs.rmSync(join(folder, PENDING), { recursive: true, force: true });
}
