// The computer under a simulated watch: its clocks, its disk, and a power switch.
// Once it has crashed, every write throws and nothing that was awaited comes back, so the dead process has no effect.
import fs from "node:fs";
import { dirname } from "node:path";
import { setImmediate as turnOfTheLoop } from "node:timers/promises";
import { Database } from "../../src/system/sqlite.ts";

const FILE_WRITES = ["writeFileSync", "appendFileSync", "renameSync", "rmSync", "cpSync"];

let current;

export class Machine {
  wall = Date.parse("2026-03-02T07:55:00Z");
  elapsed = 0;
  isDead = false;
  isDiskFull = false;
  /** How many more writes succeed. */
  fuse = Number.POSITIVE_INFINITY;
  /** Stand in for file times, which the real clock would make differ from run to run. */
  versions = new Map();
  databases = new Set();
  #timers = new Set();
  #isExempt = false;

  constructor() {
    current = this;
  }

  clock = {
    now: () => this.wall,
    sleep: (ms, signal) =>
      new Promise((resolve) => {
        if (this.isDead) return;
        const wake = () => {
          signal?.removeEventListener("abort", wake);
          if (this.#timers.delete(timer) && !this.isDead) resolve();
        };
        const timer = { at: this.elapsed + ms, wake };
        this.#timers.add(timer);
        signal?.addEventListener("abort", wake);
        if (signal?.aborted) wake();
      }),
  };

  /** A moment at which the power may go. */
  crashPoint() {
    if (this.#isExempt) return;
    this.isDead ||= --this.fuse < 0;
    if (this.isDead) throw new Error("the machine has crashed");
  }

  requireSpace() {
    if (this.isDiskFull && !this.#isExempt) throw new Error("database or disk is full");
  }

  /** For what the simulation itself writes and reads. */
  outside(work) {
    const before = this.#isExempt;
    this.#isExempt = true;
    try {
      return work();
    } finally {
      this.#isExempt = before;
    }
  }

  /** Lets time pass at one stroke, as it does for a busy or sleeping computer. */
  async pass(ms) {
    this.wall += ms;
    this.elapsed += ms;
    for (const timer of [...this.#timers].filter(({ at }) => at <= this.elapsed)) timer.wake();
    await this.settle();
  }

  async settle() {
    for (let turns = 0; turns < 4; turns++) await turnOfTheLoop();
  }

  /** Closes what the last process left open, as the kernel would. */
  reset() {
    for (const database of this.databases) this.outside(() => database.close());
    this.#timers.clear();
    this.isDead = false;
    this.fuse = Number.POSITIVE_INFINITY;
  }

  own(database) {
    if (!this.#isExempt) this.databases.add(database);
  }

  touch(path) {
    for (const changed of [path, dirname(path)]) this.versions.set(changed, (this.versions.get(changed) ?? 0) + 1);
  }
}

function around(object, name, wrapper) {
  const original = object[name];
  object[name] = function (...args) {
    return wrapper.call(this, () => original.apply(this, args), ...args);
  };
}

function atCrashPoint(write) {
  current.crashPoint();
  current.requireSpace();
  const result = current.outside(write);
  current.crashPoint();
  return result;
}

function interceptFiles() {
  for (const name of FILE_WRITES) {
    around(fs, name, (write, first, second) => {
      for (const path of name === "renameSync" ? [first, second] : [first]) current.touch(String(path));
      return atCrashPoint(write);
    });
  }
  around(fs, "statSync", (stat, path) => {
    const version = current.versions.get(path) ?? 0;
    const found = stat();
    return found && Object.assign(found, { mtimeMs: version, ctimeMs: version });
  });
  // A killed process loses nothing that it has written, so flushing would only cost time.
  fs.fsyncSync = () => {};
  fs.watch = () => ({ on() {} });
}

function interceptDatabases() {
  const inTransaction = new WeakSet();
  around(Database.prototype, "exec", function (exec, sql) {
    if (sql.startsWith("PRAGMA busy_timeout")) current.own(this);
    if (sql.startsWith("BEGIN")) inTransaction.add(this);
    if (sql === "COMMIT" || sql === "ROLLBACK") inTransaction.delete(this);
    return sql === "COMMIT" ? atCrashPoint(exec) : exec();
  });
  around(Database.prototype, "run", function (run) {
    return inTransaction.has(this) ? run() : atCrashPoint(run);
  });
  around(Database.prototype, "close", function (close) {
    current.databases.delete(this);
    close();
  });
}

/** Call it once, in a process that does nothing else. */
export function takeOverThisProcess() {
  interceptFiles();
  interceptDatabases();
  Date.now = () => current.wall;
  performance.now = () => current.elapsed;
}
