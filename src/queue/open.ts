import fs from "node:fs";
import { join } from "node:path";
import { type QueuePast, readQueuePast, saveQueuePast } from "../config/queue-past.ts";
import { type Clock, systemClock } from "../system/clock.ts";
import { damageTo, describe, Failure, isShortage } from "../system/failure.ts";
import { flush, requireWritable, unlessMissing } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { Database, isBusy } from "../system/sqlite.ts";
import { sql } from "./connection.ts";
import { doubtEarlierMessages } from "./loss.ts";
import { migrations } from "./migrations.ts";
import { type Reader, Store } from "./store.ts";

export function queueFile(stateDir: string): string {
  return join(stateDir, "queue.db");
}

export function openQueue(stateDir: string, clock: Pick<Clock, "now"> = systemClock): Store {
  const file = queueFile(stateDir);
  try {
    requireWritable(stateDir, file, ...sidecarsOf(file));
    if (isBlank(file)) create(stateDir);
    if (readQueuePast(stateDir) !== "here") tryNotingQueue(stateDir);
    return new Store(connect(file), clock);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`cannot open the queue: ${describe(error)}`);
  }
}

function connect(file: string): Database {
  const queue = new Database(file);
  try {
    prepare(queue, file);
    return queue;
  } catch (error) {
    queue.close();
    throw error;
  }
}

function sidecarsOf(file: string): string[] {
  return [`${file}-wal`, `${file}-shm`];
}

/** SQLite takes a file of one byte for an empty one too. */
function isBlank(file: string): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) <= 1;
}

/** Built aside and moved into place, so that a queue which is there and empty can only have been cut. */
function create(stateDir: string): void {
  const file = queueFile(stateDir);
  const lock = tryLock(join(stateDir, "queue.lock"), 10_000);
  if (!lock) throw new Failure(`another bf is stuck creating ${file}; end it and try again`);
  try {
    if (!isBlank(file)) return;
    const draft = `${file}.new`;
    writeFirst(draft, readQueuePast(stateDir));
    // What is left of a lost queue must not be read as the new one's log.
    for (const sidecar of sidecarsOf(file)) unlessMissing(() => fs.renameSync(sidecar, `${sidecar}.lost`));
    fs.renameSync(draft, file);
    flush(stateDir);
  } finally {
    lock.release();
  }
}

function writeFirst(file: string, past: QueuePast | undefined): void {
  fs.rmSync(file, { force: true });
  const queue = new Database(file);
  try {
    queue.exec("PRAGMA journal_mode = MEMORY");
    new Store(queue, systemClock).commit((tx) => {
      migrate(queue);
      if (past) doubtEarlierMessages(tx, tx.now, { isLoss: past === "here" });
    });
  } finally {
    queue.close();
  }
}

function tryNotingQueue(stateDir: string): void {
  try {
    saveQueuePast(stateDir, "here");
  } catch (error) {
    // A full disk is no reason to refuse the queue, and the next start tries again.
    if (!isShortage(error)) throw error;
  }
}

/** Reads the whole queue, and throws when any of it is damaged. */
export function checkQueue(store: Reader): void {
  const queue = sql(store);
  if (queue.value("PRAGMA quick_check(1)") !== "ok") throw new Failure(damageTo(queue.file));
}

/** Changes when another process has committed. */
export function dataVersion(store: Reader): number | undefined {
  return sql(store).value("PRAGMA data_version");
}

/** Closes a queue that no other process has open, leaving no log beside it. */
export function closeIntoOneFile(store: Store): void {
  sql(store).exec("PRAGMA journal_mode = DELETE");
  sql(store).close();
}

/** Whether another process has the queue open. Only the sole connection can leave WAL mode. */
export function isInUse(stateDir: string): boolean {
  const queue = new Database(queueFile(stateDir), 0);
  try {
    queue.exec("PRAGMA journal_mode = DELETE");
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    queue.close();
  }
}

function prepare(queue: Database, file: string): void {
  const format = formatOf(queue);
  if (format > migrations.length) {
    throw new Failure(`the queue ${file} was written by a newer release of Brainframe; upgrade to open it`);
  }
  queue.useWriteAheadLog();
  // NORMAL flushes around a checkpoint, and leaves each commit to `Store.durable`.
  queue.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  if (format === 0) queue.transaction(() => migrate(queue));
  else if (format < migrations.length) upgrade(queue, `${file}.format-${format}`);
}

function upgrade(queue: Database, backup: string): void {
  // Leaving WAL mode works only for the sole connection, which proves that no older process is at work.
  try {
    queue.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE");
  } catch {
    throw new Failure("the queue needs an upgrade, but an older bf still has it open; stop that one first");
  }
  fs.rmSync(backup, { force: true });
  queue.run("VACUUM INTO ?", backup);
  queue.transaction(() => migrate(queue));
  queue.exec("PRAGMA locking_mode = NORMAL");
  queue.useWriteAheadLog();
}

function migrate(queue: Database): void {
  for (const migration of migrations.slice(formatOf(queue))) queue.exec(migration);
  queue.exec(`PRAGMA user_version = ${migrations.length}`);
}

function formatOf(queue: Database): number {
  return queue.value<number>("PRAGMA user_version") ?? 0;
}
