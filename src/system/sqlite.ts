import fs from "node:fs";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { pause } from "./clock.ts";
import { type Driver, loadDriver } from "./sqlite-driver.ts";

/** SQLite cuts text at a NUL, so users' text is bound as JSON or as bytes. */
type Value = string | number | null | Uint8Array;

let driver: Driver | undefined;

/** One SQLite connection, with its statements cached. A query's row type is the caller's word. */
export class Database {
  readonly file: string;
  readonly #inode: number | undefined;
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  #inTransaction = false;

  constructor(file: string, busyTimeout = 10_000) {
    driver ??= loadDriver();
    const { DatabaseSync } = driver;
    this.file = file;
    this.#connection = this.#naming(() => new DatabaseSync(file));
    this.#inode = fs.statSync(file, { throwIfNoEntry: false })?.ino;
    // Without `fullfsync`, a flush on macOS stops at the drive's cache. Other systems ignore it.
    this.exec(`PRAGMA busy_timeout = ${busyTimeout}; PRAGMA fullfsync = ON`);
  }

  /** Whether its file was removed, emptied or replaced, so that what it writes will not be found again. */
  get isDetached(): boolean {
    const stat = fs.statSync(this.file, { throwIfNoEntry: false });
    return !stat || stat.size <= 1 || stat.ino !== this.#inode;
  }

  exec(sql: string): void {
    this.#naming(() => this.#connection.exec(sql));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    // Reading to the end resets the statement; a half-read one would pin an old view of the file.
    return this.all<Row>(sql, ...values)[0];
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#naming(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** The first column of the first row. */
  value<T extends Value>(sql: string, ...values: Value[]): T | undefined {
    return Object.values(this.get<Record<string, T>>(sql, ...values) ?? {})[0];
  }

  column<T extends Value>(sql: string, ...values: Value[]): T[] {
    return this.all<Record<string, T>>(sql, ...values).map((row) => Object.values(row)[0] as T);
  }

  run(sql: string, ...values: Value[]): { changes: number; rowId: number } {
    const { changes, lastInsertRowid } = this.#naming(() => this.#prepare(sql).run(...values));
    return { changes: Number(changes), rowId: Number(lastInsertRowid) };
  }

  /** Commits all of `work` or none of it. Inside another transaction it joins that one. */
  transaction<T>(work: () => T): T {
    if (this.#inTransaction) return work();
    this.exec("BEGIN IMMEDIATE");
    this.#inTransaction = true;
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // A full disk has already rolled back.
      if (this.#connection.isTransaction) this.exec("ROLLBACK");
      throw error;
    } finally {
      this.#inTransaction = false;
    }
  }

  /** Switches to a write-ahead log. SQLite does not wait for a rival that makes the same switch, so we do. */
  useWriteAheadLog(): void {
    for (let triesLeft = 200; ; triesLeft--) {
      try {
        this.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!isBusy(error) || triesLeft === 0) throw error;
        pause(10);
      }
    }
  }

  close(): void {
    // The add-on really closes only once its statements are collected. Until then it must pin no view and no cache.
    if (this.#connection.isTransaction) this.exec("ROLLBACK");
    try {
      this.exec("PRAGMA shrink_memory");
    } catch {
      // A damaged file must still be closed.
    }
    this.#connection.close();
  }

  /** SQLite's errors do not say which file they are about. */
  #naming<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof Error ? Object.assign(error, { database: this.file }) : error;
    }
  }

  #prepare(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && /database is locked/.test(error.message);
}

/** Whether the same statement may work later, when there is space or a rival has finished. */
export function isPassing(error: unknown): boolean {
  return isBusy(error) || (error instanceof Error && /disk is full|disk I\/O error|unable to open/.test(error.message));
}
