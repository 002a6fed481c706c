import fs from "node:fs";
import { join } from "node:path";
import { describe, Failure } from "../system/failure.ts";
import { Database, isBusy } from "../system/sqlite.ts";
import { migrations } from "./migrations.ts";

export type Queue = Database;

export function queueFile(stateDir: string): string {
  return join(stateDir, "queue.db");
}

export function openQueue(stateDir: string): Queue {
  const file = queueFile(stateDir);
  let queue: Queue | undefined;
  try {
    queue = new Database(file);
    prepare(queue, file);
    return queue;
  } catch (error) {
    queue?.close();
    throw error instanceof Failure ? error : new Failure(`cannot open the queue ${file}: ${explain(error)}`);
  }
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

function prepare(queue: Queue, file: string): void {
  const format = formatOf(queue);
  if (format > migrations.length) {
    throw new Failure(`the queue ${file} was written by a newer release of Brainframe; upgrade to open it`);
  }
  queue.useWriteAheadLog();
  queue.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  if (format === 0) queue.transaction(() => migrate(queue));
  else if (format < migrations.length) upgrade(queue, `${file}.format-${format}`);
}

function upgrade(queue: Queue, backup: string): void {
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

function migrate(queue: Queue): void {
  for (const migration of migrations.slice(formatOf(queue))) queue.exec(migration);
  queue.exec(`PRAGMA user_version = ${migrations.length}`);
}

function formatOf(queue: Queue): number {
  return queue.value<number>("PRAGMA user_version") ?? 0;
}

function explain(error: unknown): string {
  const reason = describe(error);
  return /not a database|malformed/.test(reason) ? "it is damaged; keep the file and restore a backup" : reason;
}
