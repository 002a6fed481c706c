import fs from "node:fs";
import { dirname, join } from "node:path";
import { flush, listFolder, makeFolder } from "./files.ts";

// Lets a folder take part in a commit made elsewhere. A copy named by a token is set aside first, and the commit
// stores that token. Whoever later finds the copy can then tell whether the folder moved on alone, and must go back.

const checkpointsOf = (folder: string) => `${folder}.checkpoints`;
const UNFINISHED = "unfinished";

export function takeCheckpoint(folder: string, token: string): void {
  const copy = join(checkpointsOf(folder), UNFINISHED);
  makeFolder(folder, 0o700);
  makeFolder(dirname(copy));
  fs.cpSync(folder, copy, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter: isCopyable });
  flushTree(copy);
  fs.renameSync(copy, join(checkpointsOf(folder), token));
  flush(checkpointsOf(folder));
}

/** Drops the checkpoint whose token was committed, and puts the folder back to any other. */
export function resolveCheckpoint(folder: string, committed: string | undefined): void {
  const checkpoints = checkpointsOf(folder);
  for (const token of listFolder(checkpoints)) {
    if (token === committed || token === UNFINISHED) {
      fs.rmSync(join(checkpoints, token), { recursive: true, force: true });
    } else {
      fs.rmSync(folder, { recursive: true, force: true });
      fs.renameSync(join(checkpoints, token), folder);
    }
  }
}

/** Makes what is in a folder durable. A program may have removed its own. */
export function flushTree(folder: string): void {
  if (!fs.existsSync(folder)) return;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) flushTree(join(folder, entry.name));
    if (entry.isFile()) flush(join(folder, entry.name));
  }
  flush(folder);
}

function isCopyable(path: string): boolean {
  const stat = fs.lstatSync(path);
  return !stat.isSocket() && !stat.isFIFO();
}
