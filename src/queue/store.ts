import fs from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import type { Clock } from "../system/clock.ts";
import { flush } from "../system/files.ts";
import type { Database } from "../system/sqlite.ts";
import { CONNECTION } from "./connection.ts";

/** What this folder's queries read through: a store, or a transaction. */
export interface Reader {
  readonly [CONNECTION]: Database;
}

/** What its writes take, so that none can be made outside a commit. */
export interface Tx extends Reader {
  /** The time of everything that it writes. */
  readonly now: number;
}

/** An open queue. A commit survives a kill at once, and a power cut once `durable` has resolved. */
export class Store implements Reader {
  readonly [CONNECTION]: Database;
  readonly #clock: Pick<Clock, "now">;
  /** The descriptor of SQLite's log. No lock is held on that file, so closing it frees none. */
  #log: number | undefined;
  #hasUnflushed = false;
  #hasFailedFlush = false;
  #flushing: Promise<void> = Promise.resolve();
  /** A flush that has not begun, and so will cover every commit so far. */
  #nextFlush: Promise<void> | undefined;

  constructor(database: Database, clock: Pick<Clock, "now">) {
    this[CONNECTION] = database;
    this.#clock = clock;
  }

  /** Commits all of `work` or none of it. Inside another commit it joins that one. */
  commit<T>(work: (tx: Tx) => T): T {
    const database = this[CONNECTION];
    this.#hasUnflushed = true;
    return database.transaction(() => work({ [CONNECTION]: database, now: this.#clock.now() }));
  }

  /**
   * Resolves once every commit so far, of any process, is on disk. Await it before anything outside relies on one:
   * an acknowledgement, a harness's start, a send. All who wait at the same time share one flush.
   */
  durable(): Promise<void> {
    if (this.#nextFlush) return this.#nextFlush;
    // Waiting for the end of this turn of the event loop lets the commits that follow at once share it too.
    this.#nextFlush = this.#flushing.then(() => setImmediate()).then(() => this.#flush());
    this.#flushing = this.#nextFlush.catch(() => {});
    return this.#nextFlush;
  }

  /** Whether this process has committed since its last flush began. */
  get hasUnflushed(): boolean {
    return this.#hasUnflushed;
  }

  /** Whether its file was removed or replaced, so that what it commits will not be found again. */
  get isDetached(): boolean {
    return this[CONNECTION].isDetached;
  }

  /** Flushes what is left, and frees the queue for another release to migrate. */
  close(): void {
    if (this.#hasUnflushed) fs.fdatasyncSync(this.#openLog());
    this.#hasUnflushed = false;
    this[CONNECTION].close();
    const log = this.#log;
    if (log !== undefined) void this.#flushing.then(() => fs.closeSync(log));
  }

  async #flush(): Promise<void> {
    this.#nextFlush = undefined;
    this.#hasUnflushed = false;
    try {
      if (this.#hasFailedFlush) this.#checkpoint();
      await promisify(fs.fdatasync)(this.#openLog());
      this.#hasFailedFlush = false;
    } catch (error) {
      this.#hasUnflushed = true;
      this.#hasFailedFlush = true;
      throw error;
    }
  }

  /** The system may count the pages of a failed flush as written, so they are safe only once they are written again. */
  #checkpoint(): void {
    const isBusy = this[CONNECTION].value("PRAGMA wal_checkpoint(TRUNCATE)") !== 0;
    if (isBusy) throw new Error("the disk failed to save the queue, and another bf keeps it from being saved again");
  }

  #openLog(): number {
    if (this.#log !== undefined) return this.#log;
    const { file } = this[CONNECTION];
    flush(dirname(file));
    this.#log = fs.openSync(`${file}-wal`, "r+");
    return this.#log;
  }
}
