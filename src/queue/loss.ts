import type { Database } from "../system/sqlite.ts";
import { localMinute } from "../system/time.ts";
import { loadProgress, saveProgress } from "./progress.ts";

// What a queue knows about the one before it.

/** Messages written before now may have been answered without this queue's knowledge. */
export function doubtEarlierMessages(queue: Database, now: number, { isLoss = false } = {}): void {
  saveProgress(queue, "restore", "", isLoss ? { at: now, isLoss } : { at: now });
}

/** What to tell a person whose queue was lost, until they restore it or accept that. */
export function describeLoss(queue: Database): string | undefined {
  const { at, isLoss } = loadProgress(queue, "restore", "") ?? {};
  if (!isLoss || at === undefined) return undefined;
  const cause = `the queue ${queue.file} was found missing or empty at ${localMinute(at)}, so its chats, reminders and unfinished work are lost`;
  return `${cause}; put back a backup with bf restore, or run bf adopt --none to go on without`;
}

export function acceptLoss(queue: Database): void {
  const restore = loadProgress(queue, "restore", "");
  if (restore) doubtEarlierMessages(queue, restore.at);
}
