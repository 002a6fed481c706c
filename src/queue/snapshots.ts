import type { Agent } from "../config/agent.ts";
import { sha256 } from "../system/ids.ts";
import { sql } from "./connection.ts";
import type { Reader, Tx } from "./store.ts";

/** The settings under which a job was admitted. Jobs that share them share one row. */
export interface Snapshot {
  agent: Agent;
  /** The prompt file's text. Absent when it could not be read at the time. */
  template?: string;
  /** A fingerprint of how the answer's channel sends. */
  route: string;
}

export function saveSnapshot(tx: Tx, snapshot: Snapshot): string {
  const content = JSON.stringify(snapshot);
  const hash = sha256(content).slice(0, 32);
  sql(tx).run("INSERT OR IGNORE INTO snapshots (hash, content) VALUES (?, ?)", hash, content);
  return hash;
}

export function loadSnapshot(store: Reader, hash: string): Snapshot {
  return JSON.parse(sql(store).value<string>("SELECT content FROM snapshots WHERE hash = ?", hash) ?? "") as Snapshot;
}
