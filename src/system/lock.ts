import fs from "node:fs";
import { dirname } from "node:path";
import { requireWritable } from "./files.ts";
import { Database, isBusy } from "./sqlite.ts";

interface Lock {
  release(): void;
}

/**
 * Takes an exclusive lock, or gives undefined when another still holds it after `waitMs`.
 * It is an open SQLite transaction, so the kernel frees it when its owner dies and it can never go stale.
 */
export function tryLock(file: string, waitMs = 0): Lock | undefined {
  fs.mkdirSync(dirname(file), { recursive: true });
  // On a file that it can only read, SQLite would grant the lock to everyone.
  requireWritable(file);
  const database = new Database(file, waitMs);
  try {
    database.exec("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    if (!/not a database/.test(String(error))) throw error;
    // A lock's file holds nothing, and nobody can hold one that is damaged.
    fs.truncateSync(file);
    return tryLock(file, waitMs);
  }
}
