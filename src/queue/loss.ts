import { localMinute } from "../system/time.ts";
import { sql } from "./connection.ts";
import { loadProgress, saveProgress } from "./progress.ts";
import type { Reader, Tx } from "./store.ts";

// What a queue knows about the one before it.

/** Messages written before now may have been answered without this queue's knowledge. */
export function doubtEarlierMessages(tx: Tx, now: number, { isLoss = false } = {}): void {
  saveProgress(tx, "restore", "", isLoss ? { at: now, isLoss } : { at: now });
}

/** What to tell a person whose queue was lost, until they restore it or accept that. */
export function describeLoss(store: Reader): string | undefined {
  const { at, isLoss } = loadProgress(store, "restore", "") ?? {};
  if (!isLoss || at === undefined) return undefined;
  const cause = `the queue ${sql(store).file} was found missing or empty at ${localMinute(at)}, so its chats, reminders and unfinished work are lost`;
  return `${cause}; put back a backup with bf restore, or run bf adopt --none to go on without them`;
}

export function acceptLoss(tx: Tx): void {
  const restore = loadProgress(tx, "restore", "");
  if (restore) doubtEarlierMessages(tx, restore.at);
}
