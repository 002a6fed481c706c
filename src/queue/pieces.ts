import { sql } from "./connection.ts";
import type { Identity } from "./message.ts";
import type { Reader, Tx } from "./store.ts";

// What a provider has handed over and is no job yet, since more of the same send may follow or its files are loading.

const keyOf = (channel: string, { conversation, id }: Identity) =>
  `piece ${channel} ${JSON.stringify([conversation, id])}`;

/** Tells whether it was not stored yet. */
export function savePiece(tx: Tx, channel: string, piece: Identity): boolean {
  const query = "INSERT OR IGNORE INTO progress (key, value) VALUES (?, ?)";
  return sql(tx).run(query, keyOf(channel, piece), JSON.stringify(piece)).changes > 0;
}

export function hasPiece(store: Reader, channel: string, piece: Identity): boolean {
  return sql(store).get("SELECT 1 FROM progress WHERE key = ?", keyOf(channel, piece)) !== undefined;
}

export function dropPiece(tx: Tx, channel: string, piece: Identity): void {
  sql(tx).run("DELETE FROM progress WHERE key = ?", keyOf(channel, piece));
}

/** As they were saved, in no order. */
export function loadPieces<Piece extends Identity>(store: Reader, channel: string): Piece[] {
  const query = "SELECT value FROM progress WHERE key > ? AND key < ?";
  return sql(store)
    .column<string>(query, `piece ${channel} `, `piece ${channel} ~`)
    .map((value) => JSON.parse(value));
}
