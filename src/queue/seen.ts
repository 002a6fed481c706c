import { sql } from "./connection.ts";
import type { Identity } from "./message.ts";
import type { Reader, Tx } from "./store.ts";

/** Who met a message: the channel's stream, one of our send receipts, chat control, pairing, a webhook, or an assistant that got a job for it. */
type Witness = "stream" | "receipt" | "command" | "pairing" | "guess" | "webhook" | `assistant:${string}`;

export function wasSeen(store: Reader, channel: string, { conversation, id }: Identity, witness: Witness): boolean {
  const query = "SELECT 1 FROM seen WHERE channel = ? AND conversation = ? AND id = ? AND witness = ?";
  return sql(store).get(query, channel, conversation, id, witness) !== undefined;
}

/** Notes a message, and tells whether it is new to that witness. */
export function seeOnce(tx: Tx, channel: string, message: Identity, witness: Witness): boolean {
  const query = "INSERT OR IGNORE INTO seen (channel, conversation, id, witness, created) VALUES (?, ?, ?, ?, ?)";
  return sql(tx).run(query, channel, message.conversation, message.id, witness, tx.now).changes > 0;
}
