import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../../system/failure.ts";
import { flush, unlessMissing } from "../../system/files.ts";
import { Database } from "../../system/sqlite.ts";
import { MIB } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import type { Runtime } from "../runtime.ts";

// A backup is one SQLite file: the queue, with a table of the state files beside it. Secrets are left out.

/** The folders of the state folder that a backup holds. */
export const STATE_FOLDERS = ["state", "stores", "tasks", "mail-threads"];

const MAX_FILE = 256 * MIB;
const SQLITE_HEADER = "SQLite format 3\0";

export function backUp({ brain, queue, clock }: Runtime, path: string) {
  const file = resolve(path);
  if (fs.existsSync(file)) throw new Failure(`${file} exists; choose another name`);
  fs.mkdirSync(dirname(file), { recursive: true });
  const scratch = fs.mkdtempSync(join(dirname(file), ".bf-backup-"));
  try {
    // Files come first. A cursor that is older than the queue repeats a little, while a newer one would skip.
    const files = join(scratch, "files.db");
    const count = gatherFiles(brain.stateDir, files, scratch);
    const whole = join(scratch, "whole.db");
    queue.run("VACUUM INTO ?", whole);
    addFiles(whole, files, clock.now());
    fs.chmodSync(whole, 0o600);
    flush(whole);
    fs.renameSync(whole, file);
    flush(dirname(file));
    return { file, created: formatTime(clock.now()), files: count, bytes: fs.statSync(file).size };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function gatherFiles(stateDir: string, into: string, scratch: string): number {
  const database = new Database(into);
  database.exec("CREATE TABLE backup_files (path TEXT PRIMARY KEY, mode INTEGER, content BLOB)");
  const paths = STATE_FOLDERS.flatMap((folder) => filesBelow(stateDir, folder));
  database.transaction(() => {
    for (const path of paths) {
      // Its program may have removed it since.
      unlessMissing(() => {
        const { mode } = fs.statSync(join(stateDir, path));
        database.run(
          "INSERT INTO backup_files VALUES (?, ?, ?)",
          path,
          mode & 0o777,
          contentOf(join(stateDir, path), scratch),
        );
      });
    }
  });
  database.close();
  return paths.length;
}

function filesBelow(stateDir: string, folder: string): string[] {
  const entries = unlessMissing(() => fs.readdirSync(join(stateDir, folder), { withFileTypes: true })) ?? [];
  const names = new Set(entries.map(({ name }) => name));
  const isSidecar = (name: string) => /-(wal|shm|journal)$/.test(name) && names.has(name.replace(/-\w+$/, ""));
  return entries.flatMap((entry) => {
    if (entry.isDirectory()) return filesBelow(stateDir, `${folder}/${entry.name}`);
    return entry.isFile() && !isSidecar(entry.name) ? [`${folder}/${entry.name}`] : [];
  });
}

/** A database may be in the middle of a write, so SQLite copies it. */
function contentOf(file: string, scratch: string): Buffer {
  if (fs.statSync(file).size > MAX_FILE)
    throw new Failure(`${file} is over the limit of 256 MiB for one state file; move it away`);
  const content = fs.readFileSync(file);
  if (content.toString("latin1", 0, SQLITE_HEADER.length) !== SQLITE_HEADER) return content;
  const copy = join(scratch, "copy.db");
  fs.rmSync(copy, { force: true });
  const database = new Database(file);
  database.run("VACUUM INTO ?", copy);
  database.close();
  return fs.readFileSync(copy);
}

function addFiles(whole: string, files: string, now: number): void {
  const database = new Database(whole);
  database.run("ATTACH ? AS gathered", files);
  database.exec(`CREATE TABLE backup_files AS SELECT * FROM gathered.backup_files;
    CREATE TABLE backup AS SELECT ${now} AS created; DETACH gathered`);
  database.close();
}
