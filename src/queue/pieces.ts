import type { Identity } from "./message.ts";
import type { Queue } from "./open.ts";

// What a provider has handed over and is no job yet, since more of the same send may follow or its files are loading.

const keyOf = (channel: string, { conversation, id }: Identity) =>
  `piece ${channel} ${JSON.stringify([conversation, id])}`;

/** Tells whether it was not stored yet. */
export function savePiece(queue: Queue, channel: string, piece: Identity): boolean {
  const sql = "INSERT OR IGNORE INTO progress (key, value) VALUES (?, ?)";
  return queue.run(sql, keyOf(channel, piece), JSON.stringify(piece)).changes > 0;
}

export function hasPiece(queue: Queue, channel: string, piece: Identity): boolean {
  return queue.get("SELECT 1 FROM progress WHERE key = ?", keyOf(channel, piece)) !== undefined;
}

export function dropPiece(queue: Queue, channel: string, piece: Identity): void {
  queue.run("DELETE FROM progress WHERE key = ?", keyOf(channel, piece));
}

/** As they were saved, in no order. */
export function loadPieces<Piece extends Identity>(queue: Queue, channel: string): Piece[] {
  const sql = "SELECT value FROM progress WHERE key > ? AND key < ?";
  return queue.column<string>(sql, `piece ${channel} `, `piece ${channel} ~`).map((value) => JSON.parse(value));
}
