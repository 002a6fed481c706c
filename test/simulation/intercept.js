// Leads this process's clocks, ids, writes and flushes to the machine under simulation.
import crypto from "node:crypto";
import fs from "node:fs";
import { Database } from "../../src/system/sqlite.ts";
import { Machine } from "./machine.js";

/** What each call has done to the files, once it returns. */
const FILE_WRITES = {
  writeFileSync: wrote,
  appendFileSync: wrote,
  writeSync: (machine, descriptor) => machine.descriptors.has(descriptor) && wrote(machine, descriptor),
  renameSync: ({ files }, from, to) => files.renamed(from, to),
  rmSync: ({ files }, path) => files.removed(path),
  unlinkSync: ({ files }, path) => files.removed(path),
  cpSync: ({ files }, _from, to) => files.copied(to),
};

function wrote({ files, descriptors }, target, _content, options) {
  const path = descriptors.get(target)?.path ?? target;
  files.wrote(path);
  if (options?.flush) files.beginFlush(files.find(path))();
}

/** What a wrapped call itself calls, such as the `openSync` within `writeFileSync`, goes straight through. */
function around(object, name, wrapper) {
  const original = object[name];
  object[name] = function (...args) {
    const machine = Machine.current;
    const call = () => original.apply(this, args);
    if (object === fs && machine.isUntracked) return call();
    return wrapper.call(this, machine, call, ...args);
  };
}

function interceptWrites() {
  for (const [name, note] of Object.entries(FILE_WRITES)) {
    around(fs, name, (machine, write, ...args) =>
      machine.write(() => {
        for (const path of args.slice(0, name === "renameSync" ? 2 : 1)) machine.touch(String(path));
        const result = write();
        note(machine, ...args);
        return result;
      }),
    );
  }
  around(fs, "rmSync", (_machine, remove, path, options) => (options?.force && !fs.existsSync(path)) || remove());
  around(fs, "mkdirSync", (machine, make, path) => {
    const first = make();
    machine.files.madeFolder(path);
    return first;
  });
  around(fs, "statSync", (machine, stat, path) => {
    const version = machine.versions.get(path) ?? 0;
    const found = stat();
    return found && Object.assign(found, { mtimeMs: version, ctimeMs: version });
  });
  fs.watch = () => ({ on() {} });
}

function interceptFlushes() {
  around(fs, "openSync", (machine, open, path, flags) => {
    const descriptor = open();
    if (path !== machine.log.file && /^[wa]/.test(flags)) machine.untracked(() => machine.files.wrote(path));
    machine.opened(descriptor, path);
    return descriptor;
  });
  around(fs, "closeSync", (machine, close, descriptor) => machine.descriptors.delete(descriptor) && close());
  for (const name of ["fsync", "fdatasync"]) {
    around(fs, `${name}Sync`, (machine, _flush, descriptor) => machine.flushNow(descriptor));
    around(fs, name, (machine, _flush, descriptor, done) => void machine.flushLater(descriptor, done));
  }
}

function connected(machine, database) {
  machine.own(database);
  if (database.file === machine.log.database) database.exec("PRAGMA wal_autocheckpoint = 0");
}

function interceptDatabases() {
  const inTransaction = new WeakSet();
  const synchronous = new WeakMap();
  const commit = (machine, database, work) =>
    machine.write(() => {
      const result = work();
      if (database.file === machine.log.database) machine.log.committed(synchronous.get(database) ?? "FULL");
      return result;
    });
  around(Database.prototype, "exec", function (machine, exec, sql) {
    if (sql.startsWith("PRAGMA busy_timeout")) connected(machine, this);
    const [, level] = /synchronous\s*=\s*(\w+)/i.exec(sql) ?? [];
    if (level) synchronous.set(this, ["OFF", "NORMAL", "FULL", "EXTRA"][level] ?? level.toUpperCase());
    if (sql.startsWith("BEGIN")) inTransaction.add(this);
    if (sql === "COMMIT" || sql === "ROLLBACK") inTransaction.delete(this);
    return sql === "COMMIT" ? commit(machine, this, exec) : exec();
  });
  around(Database.prototype, "run", function (machine, run) {
    return inTransaction.has(this) ? run() : commit(machine, this, run);
  });
  around(Database.prototype, "close", function (machine, close) {
    machine.databases.delete(this);
    close();
  });
}

/** A real timer would outlive a crash, and wake the dead process in some later seed. */
function interceptClocks() {
  Date.now = () => Machine.current.wall;
  performance.now = () => Machine.current.elapsed;
  globalThis.setTimeout = (callback, ms) => {
    const timer = { isCleared: false, unref: () => timer };
    Machine.current.clock.sleep(ms).then(() => timer.isCleared || callback());
    return timer;
  };
  globalThis.clearTimeout = (timer) => Object.assign(timer ?? {}, { isCleared: true });
  // The only interval is the heartbeat, which nothing here reads.
  globalThis.setInterval = () => ({ unref() {} });
}

/** Rows that are listed by their ids would otherwise come in another order at each replay. */
function interceptIds() {
  const counts = new WeakMap();
  crypto.randomUUID = () => {
    const count = (counts.get(Machine.current) ?? 0) + 1;
    counts.set(Machine.current, count);
    return crypto.createHash("md5").update(`${count}`).digest("hex");
  };
}

/** Call it once, in a process that does nothing else. */
export function interceptThisProcess() {
  interceptWrites();
  interceptFlushes();
  interceptDatabases();
  interceptClocks();
  interceptIds();
}
