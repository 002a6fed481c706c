// The computer under a simulated watch: its clocks, its disk, and its crashes.
// Once it has crashed, every write throws and nothing that was awaited comes back, so the dead process has no effect.
import fs from "node:fs";
import { dirname } from "node:path";
import { setImmediate as turnOfTheLoop } from "node:timers/promises";
import { FileCache } from "./file-cache.js";
import { QueueLog } from "./queue-log.js";

export class Machine {
  static current;
  wall = Date.parse("2026-03-02T07:55:00Z");
  elapsed = 0;
  isDead = false;
  isDiskFull = false;
  hasSlowFlushes = true;
  /** How many more crash points it gets past. */
  crashIn = Number.POSITIVE_INFINITY;
  /** Stand in for file times, which the real clock would make differ from run to run. */
  versions = new Map();
  databases = new Set();
  /** `{path, node, isOutside}` by open descriptor. */
  descriptors = new Map();
  /** While set, calls to `fs` are not intercepted. */
  isUntracked = false;
  #dice;
  #quickFlushes = 0;
  #timers = new Set();
  #isExempt = false;

  constructor({ dice, folder, queueFile }) {
    Machine.current = this;
    this.#dice = dice;
    this.files = new FileCache(folder);
    this.log = new QueueLog(queueFile, dice);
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

  crashWithin(points) {
    this.crashIn = Math.min(this.crashIn, points - 1);
  }

  /** A moment at which the process may be killed, or the power go. */
  crashPoint() {
    if (!this.#isExempt && !this.survives()) throw new Error("the machine has crashed");
  }

  /** A crash point for code that has no caller to throw to. */
  survives() {
    this.isDead ||= --this.crashIn < 0;
    return !this.isDead;
  }

  write(work) {
    this.crashPoint();
    if (this.isDiskFull && !this.#isExempt) throw new Error("database or disk is full");
    const result = this.untracked(work);
    this.crashPoint();
    return result;
  }

  flushNow(descriptor) {
    if (this.isDead && !this.#isExempt) throw new Error("the machine has crashed");
    this.#beginFlush(descriptor)();
  }

  /** Most end within this step of the simulation, and some in a later one. */
  async flushLater(descriptor, done) {
    // The simulation waits for each dream to end while its clock stands still, so a dream's flush must end too.
    const isOfDream = this.descriptors.get(descriptor)?.path.includes("/.bf-pending/");
    const abandon = () => isOfDream && done(new Error("the machine has crashed"));
    if (this.isDead) return abandon();
    const end = this.#beginFlush(descriptor);
    if (!isOfDream && this.hasSlowFlushes && this.#dice.chance(0.15)) {
      await this.clock.sleep(this.#dice.upTo(500));
    } else {
      this.#quickFlushes++;
      for (let turns = this.#dice.upTo(2); turns > 0; turns--) await turnOfTheLoop();
      this.#quickFlushes--;
    }
    if (!this.survives()) return abandon();
    end();
    done(null);
  }

  #beginFlush(descriptor) {
    const { path, node } = this.descriptors.get(descriptor);
    if (path === this.log.file) return this.log.beginFlush();
    return node ? this.files.beginFlush(node) : () => {};
  }

  untracked(work) {
    const before = this.isUntracked;
    this.isUntracked = true;
    try {
      return work();
    } finally {
      this.isUntracked = before;
    }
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
    for (let quiet = 0; quiet < 4; quiet = this.#quickFlushes > 0 ? 0 : quiet + 1) await turnOfTheLoop();
  }

  /** Closes what the last process left open, as the kernel would. */
  reset() {
    for (const database of this.databases) this.outside(() => database.close());
    for (const [descriptor, { isOutside }] of this.descriptors) if (!isOutside) fs.closeSync(descriptor);
    this.#timers.clear();
    this.isDead = false;
    this.crashIn = Number.POSITIVE_INFINITY;
  }

  /** Loses what was not flushed: all of it, or all after some point. Call it after `reset`. */
  cutPower(reopenQueue) {
    const survivors = () => (this.#dice.chance(0.5) ? () => 0 : (count) => this.#dice.upTo(count + 1) - 1);
    this.untracked(() => {
      this.log.cutPower(survivors(), reopenQueue);
      this.files.cutPower(survivors());
    });
  }

  opened(descriptor, path) {
    this.descriptors.set(descriptor, { path, node: this.files.find(path), isOutside: this.#isExempt });
  }

  own(database) {
    if (!this.#isExempt) this.databases.add(database);
  }

  touch(path) {
    for (const changed of [path, dirname(path)]) this.versions.set(changed, (this.versions.get(changed) ?? 0) + 1);
  }
}
