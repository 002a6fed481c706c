import type { Queue } from "./open.ts";

/** Who met a message: the channel's stream, one of our send receipts, chat control, or an assistant that got a job for it. */
export type Witness = "stream" | "receipt" | "command" | `assistant:${string}`;

type Identity = { conversation: string; id: string };

export function wasSeen(queue: Queue, channel: string, { conversation, id }: Identity, witness: Witness): boolean {
  const sql = "SELECT 1 FROM seen WHERE channel = ? AND conversation = ? AND id = ? AND witness = ?";
  return queue.get(sql, channel, conversation, id, witness) !== undefined;
}

/** Notes a message, and tells whether it is new to that witness. */
export function seeOnce(queue: Queue, channel: string, message: Identity, witness: Witness, now: number): boolean {
  const sql = "INSERT OR IGNORE INTO seen (channel, conversation, id, witness, created) VALUES (?, ?, ?, ?, ?)";
  return queue.run(sql, channel, message.conversation, message.id, witness, now).changes > 0;
}
