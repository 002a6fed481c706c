import type { Agent } from "../config/agent.ts";
import { sha256 } from "../system/ids.ts";
import type { Queue } from "./open.ts";

/** The settings under which a job was admitted. Jobs that share them share one row. */
export interface Snapshot {
  agent: Agent;
  /** The prompt file's text. Absent when it could not be read at the time. */
  template?: string;
  /** A fingerprint of how the answer's channel sends. */
  route: string;
}

export function saveSnapshot(queue: Queue, snapshot: Snapshot): string {
  const content = JSON.stringify(snapshot);
  const hash = sha256(content).slice(0, 32);
  queue.run("INSERT OR IGNORE INTO snapshots (hash, content) VALUES (?, ?)", hash, content);
  return hash;
}

export function loadSnapshot(queue: Queue, hash: string): Snapshot {
  return JSON.parse(queue.value<string>("SELECT content FROM snapshots WHERE hash = ?", hash) ?? "") as Snapshot;
}
