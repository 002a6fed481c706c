import fs from "node:fs";
import { dirname, join } from "node:path";
import { isPlainPath } from "../../../preferences/changes.ts";
import { MEMORIES } from "../../../records/store.ts";
import { Failure } from "../../../system/failure.ts";
import { flush, ignoreInGit, unlessMissing } from "../../../system/files.ts";
import type { Database } from "../../../system/sqlite.ts";
import { filesBelow, isTooLarge } from "./files.ts";

// What bf keeps in the brain but out of Git's sight, so that a clone lacks it: records and attachments.

const FOLDERS = [MEMORIES, "attachments"];
const IGNORE_FILES = FOLDERS.map((folder) => `${folder}/.gitignore`);

/** Gives how many files it added, and those that it cannot hold. */
export function addBrainFiles(backup: Database, root: string): { count: number; skipped: string[] } {
  const listing = filesBelow(root, FOLDERS);
  // bf saves nothing that large there, so it is no reason to refuse the rest.
  const large = listing.files.filter((path) => isTooLarge(join(root, path)));
  const files = listing.files.filter((path) => !large.includes(path));
  const skipped = [...listing.skipped, ...large.map((path) => join(root, path))];
  backup.exec("CREATE TABLE backup_brain_files (path TEXT PRIMARY KEY, content BLOB)");
  backup.transaction(() => {
    for (const path of files) {
      const content = unlessMissing(() => fs.readFileSync(join(root, path)));
      if (content) backup.run("INSERT INTO backup_brain_files VALUES (?, ?)", path, content);
    }
  });
  return { count: files.filter((path) => !IGNORE_FILES.includes(path)).length, skipped };
}

/** The paths of the brain's files in a backup. One from 0.1.0 has none. */
export function brainFilesIn(backup: Database): string[] {
  if (!backup.get("SELECT 1 FROM sqlite_schema WHERE name = 'backup_brain_files'")) return [];
  const paths = backup.column<string>("SELECT path FROM backup_brain_files");
  const isOurs = (path: string) => isPlainPath(path) && FOLDERS.some((folder) => path.startsWith(`${folder}/`));
  if (!paths.every(isOurs)) throw new Failure("it holds a path outside the brain's records and attachments");
  return paths;
}

/** Writes those that the brain lacks, and gives their number. A file that is there may be newer, and so stays. */
export function restoreBrainFiles(backup: Database, root: string): number {
  const contentOf = (path: string) =>
    Buffer.from(backup.value<Uint8Array>("SELECT content FROM backup_brain_files WHERE path = ?", path) ?? []);
  const paths = brainFilesIn(backup);
  // First, so that Git never sees what follows.
  for (const path of paths.filter((one) => IGNORE_FILES.includes(one))) {
    const patterns = contentOf(path).toString().split(/\r?\n/).filter(Boolean);
    for (const pattern of patterns) ignoreInGit(dirname(join(root, path)), pattern);
  }
  const missing = paths.filter((path) => isMissingOrEmpty(join(root, path)));
  for (const path of missing) writeFile(join(root, path), contentOf(path));
  for (const folder of new Set(missing.map((path) => dirname(join(root, path))))) flush(folder);
  return missing.length;
}

function isMissingOrEmpty(file: string): boolean {
  return !fs.lstatSync(file, { throwIfNoEntry: false })?.size;
}

/** Whole or not at all. Its folder is flushed once, after all of them. */
function writeFile(file: string, content: Buffer): void {
  const temporary = join(dirname(file), ".bf-restoring.tmp");
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(temporary, content, { mode: 0o600, flush: true });
  fs.renameSync(temporary, file);
}
