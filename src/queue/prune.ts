import { DAY } from "../system/time.ts";
import { HISTORY_LENGTH } from "./history.ts";
import { LOCAL } from "./jobs.ts";
import type { Queue } from "./open.ts";

const KEPT_FOR = 35 * DAY;

/** Forgets what finished more than 35 days ago. A quiet conversation keeps the history that a prompt would show. */
export function prune(queue: Queue, now: number): void {
  const before = now - KEPT_FOR;
  queue.transaction(() => {
    queue.run("DELETE FROM deliveries WHERE finished < ?", before);
    queue.run(
      "DELETE FROM jobs WHERE finished < ? AND NOT EXISTS (SELECT 1 FROM deliveries WHERE job = jobs.id)",
      before,
    );
    // Every call has a conversation of its own, and those would pile up for ever.
    const isForgotten = `channel = '${LOCAL}' AND updated < ?1 AND messages <= 2`;
    queue.run(
      `DELETE FROM history WHERE (channel, conversation) IN (SELECT channel, conversation FROM chats WHERE ${isForgotten})`,
      before,
    );
    queue.run(`DELETE FROM chats WHERE ${isForgotten}`, before);
    queue.run("DELETE FROM notices WHERE created < ?", before);
    queue.run("DELETE FROM seen WHERE created < ?", before);
    queue.run("DELETE FROM snapshots WHERE hash NOT IN (SELECT snapshot FROM jobs)");
    queue.run(
      `DELETE FROM history WHERE created < ? AND position < (
         SELECT position FROM history AS newer
         WHERE newer.channel = history.channel AND newer.conversation = history.conversation
         ORDER BY position DESC LIMIT 1 OFFSET ${HISTORY_LENGTH})`,
      before,
    );
  });
}
