import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../../../system/failure.ts";
import { flush, unlessMissing } from "../../../system/files.ts";
import { Database } from "../../../system/sqlite.ts";
import { formatTime } from "../../../system/time.ts";
import type { Runtime } from "../runtime.ts";
import { addBrainFiles } from "./brain-files.ts";
import { filesBelow, readForBackup } from "./files.ts";

// A backup is one SQLite file: the queue, with tables of the state files and of the brain's records and attachments
// beside it. Secrets are left out.

/** The folders of the state folder that a backup holds. */
export const STATE_FOLDERS = ["state", "stores", "tasks", "mail-threads"];

const SQLITE_HEADER = "SQLite format 3\0";

export function backUp({ brain, queue, clock }: Runtime, path: string) {
  const file = resolve(path);
  if (fs.existsSync(file)) throw new Failure(`${file} exists; choose another name`);
  fs.mkdirSync(dirname(file), { recursive: true });
  const scratch = fs.mkdtempSync(join(dirname(file), ".bf-backup-"));
  try {
    // Files come first. A cursor that is older than the queue repeats a little, while a newer one would skip.
    const files = join(scratch, "files.db");
    const state = filesBelow(brain.stateDir, STATE_FOLDERS);
    gatherFiles(brain.stateDir, state.files, files, scratch);
    const whole = join(scratch, "whole.db");
    queue.run("VACUUM INTO ?", whole);
    // Records come last, since the queue no longer holds one that has been written.
    const memory = addFiles(whole, files, brain.root, clock.now());
    fs.chmodSync(whole, 0o600);
    flush(whole);
    fs.renameSync(whole, file);
    flush(dirname(file));
    return {
      file,
      created: formatTime(clock.now()),
      files: state.files.length,
      brain_files: memory.count,
      skipped: [...state.skipped, ...memory.skipped],
      bytes: fs.statSync(file).size,
    };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function gatherFiles(stateDir: string, paths: string[], into: string, scratch: string): void {
  const database = new Database(into);
  database.exec("CREATE TABLE backup_files (path TEXT PRIMARY KEY, mode INTEGER, content BLOB)");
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
}

/** A database may be in the middle of a write, so SQLite copies it. */
function contentOf(file: string, scratch: string): Buffer {
  const content = readForBackup(file);
  if (content.toString("latin1", 0, SQLITE_HEADER.length) !== SQLITE_HEADER) return content;
  const copy = join(scratch, "copy.db");
  fs.rmSync(copy, { force: true });
  const database = new Database(file);
  database.run("VACUUM INTO ?", copy);
  database.close();
  return fs.readFileSync(copy);
}

function addFiles(whole: string, files: string, root: string, now: number) {
  const database = new Database(whole);
  database.run("ATTACH ? AS gathered", files);
  database.exec(`CREATE TABLE backup_files AS SELECT * FROM gathered.backup_files;
    CREATE TABLE backup AS SELECT ${now} AS created; DETACH gathered`);
  const added = addBrainFiles(database, root);
  database.close();
  return added;
}
