// Which commits to the queue have reached the disk. Real checkpoints are off, so the write-ahead log only grows, a
// commit is known by the log's length after it, and a power cut is a shorter log.
import fs from "node:fs";

/** Far more often than SQLite, which makes one every thousand pages, so that a short life has some. */
const CHECKPOINTS_PER_COMMIT = 0.05;

export class QueueLog {
  #dice;
  /** The length of the log after each commit. */
  #commits = [];
  #flushed = 0;
  #hasUnflushedCheckpoint = false;

  constructor(database, dice) {
    this.database = database;
    this.file = `${database}-wal`;
    this.#dice = dice;
  }

  /** `synchronous` is the setting of the connection. A commit that wrote nothing flushes nothing. */
  committed(synchronous) {
    const length = fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    if (length === this.#length) return;
    this.#commits.push(length);
    if (synchronous === "FULL" || synchronous === "EXTRA") this.#flushed = length;
    // A checkpoint moves commits from the log to the database, and under OFF does not flush them there.
    if (synchronous === "OFF") this.#hasUnflushedCheckpoint ||= this.#dice.chance(CHECKPOINTS_PER_COMMIT);
  }

  /** Gives the function that ends the flush, which covers only what is committed by now. */
  beginFlush() {
    const length = this.#length;
    return () => {
      this.#flushed = Math.max(this.#flushed, length);
    };
  }

  /** Sets the real files back. `reconnect` must replace every connection. */
  cutPower(survivors, reconnect) {
    const safe = this.#hasUnflushedCheckpoint ? 0 : this.#flushed;
    const lengths = [safe, ...this.#commits.filter((length) => length > safe)];
    const length = lengths[survivors(lengths.length - 1)];
    if (length < this.#length) this.#replaceFiles(length, reconnect);
    this.#commits = this.#commits.filter((kept) => kept <= length);
    this.#flushed = length;
    this.#hasUnflushedCheckpoint = false;
  }

  get #length() {
    return this.#commits.at(-1) ?? 0;
  }

  /** With new files, since the driver lets go of the old ones only when their statements are collected. */
  #replaceFiles(length, reconnect) {
    const files = [this.database, this.file];
    for (const file of files) fs.copyFileSync(file, `${file}.cut`);
    fs.truncateSync(`${this.file}.cut`, length);
    for (const file of files) fs.renameSync(`${file}.cut`, file);
    fs.rmSync(`${this.database}-shm`);
    reconnect();
  }
}
