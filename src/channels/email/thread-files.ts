import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { DAY } from "../../system/time.ts";

// Apart from threads.ts, so that pruning loads no mail library.

/** As long as the queue remembers a conversation's messages. */
const KEPT_FOR = 35 * DAY;

export function threadsFolder(stateDir: string): string {
  return join(stateDir, "mail-threads");
}

/** Forgets the threads in which nothing was written for long. A later mail in one brings all that a reply needs. */
export function pruneMailThreads(stateDir: string, now: number): void {
  const inside = (folder: string) => listFolder(folder).map((name) => join(folder, name));
  for (const file of inside(threadsFolder(stateDir)).flatMap(inside)) {
    const stat = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stat?.isFile() && now - stat.mtimeMs > KEPT_FOR) fs.rmSync(file, { force: true });
  }
}
