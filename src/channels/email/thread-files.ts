import fs from "node:fs";
import { basename, join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { sha256 } from "../../system/ids.ts";
import { DAY } from "../../system/time.ts";

// Apart from threads.ts, so that pruning loads no mail library.

/** As long as the queue remembers a conversation's messages. */
const KEPT_FOR = 35 * DAY;

export function threadsFolder(stateDir: string): string {
  return join(stateDir, "mail-threads");
}

export function threadFileName(conversation: string): string {
  return `${sha256(conversation).slice(0, 32)}.json`;
}

/**
 * Forgets the threads in which nothing was written for long, but for those that are `owed` a message.
 * A later mail in one brings all that a reply needs.
 */
export function pruneMailThreads(stateDir: string, now: number, owed: () => string[]): void {
  const inside = (folder: string) => listFolder(folder).map((name) => join(folder, name));
  const isOld = (file: string) => {
    const stat = fs.lstatSync(file, { throwIfNoEntry: false });
    return stat?.isFile() && now - stat.mtimeMs > KEPT_FOR;
  };
  const old = inside(threadsFolder(stateDir)).flatMap(inside).filter(isOld);
  const kept = new Set(old.length > 0 ? owed().map(threadFileName) : []);
  for (const file of old) if (!kept.has(basename(file))) fs.rmSync(file, { force: true });
}
