import { pruneAttachments } from "../../channels/attachments.ts";
import { pruneMailThreads } from "../../channels/email/thread-files.ts";
import { conversationsOwed } from "../../queue/chats.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { pruneQueue } from "../../queue/prune.ts";
import { DAY } from "../../system/time.ts";
import type { Runtime } from "./runtime.ts";

const SUSPECT_LEAP = 90 * DAY;
const LEAP_BELIEVED_AFTER = 7 * DAY;
/** Milliseconds in which messages are answered, and other processes can write. */
const PAUSE = 5;

/** Deletes what has expired, in slices. */
export async function prune(runtime: Runtime): Promise<void> {
  const { queue, clock, brain, stopping } = runtime;
  const now = believedTime(runtime);
  const keepsConversations = runtime.config().keep_conversations;
  for (const _slice of pruneQueue(queue, now, keepsConversations)) {
    await clock.sleep(PAUSE, stopping);
    if (stopping.aborted) return;
  }
  if (!keepsConversations) pruneAttachments(brain.root, now);
  pruneMailThreads(brain.stateDir, now, () => conversationsOwed(queue));
}

/** A clock that is far ahead would make everything look expired, so a leap counts only once it has lasted. */
function believedTime({ queue, clock }: Runtime): number {
  const now = clock.now();
  const { at = now, leap = now } = loadProgress(queue, "prune", "") ?? {};
  const isSuspect = now - at > SUSPECT_LEAP && now - leap < LEAP_BELIEVED_AFTER;
  const believed = isSuspect ? { at, leap: Math.min(leap, now) } : { at: now };
  queue.withoutFlush(() => saveProgress(queue, "prune", "", believed));
  return believed.at;
}
