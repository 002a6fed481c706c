import { sql } from "./connection.ts";
import type { Reader, Tx } from "./store.ts";

export interface ReadPosition {
  since: number;
  end: number;
  polled?: number;
}

/** How far each source of work has got, by kind of source. */
interface Progress {
  stream: { since: number; cursor: string };
  read: ReadPosition;
  /** The last time that pruning believed, and when it first saw the clock far past that. */
  prune: { at: number; leap?: number };
  /** Messages that were seen up to this time may have been forgotten. */
  forgotten: { until: number };
  /** The run of failures that the owner has been told of. */
  failure: { streak: string };
  schedule: { anchor?: number; fired?: number[]; end?: number; calendar?: string };
  /** `saved` names the last run whose events were committed; `since` is where a records gate starts. */
  gate: { saved?: string; since?: number };
  /** The model that an owner has chosen for a conversation. */
  model: { name?: string };
  /** How the vault stood when the last dream began. */
  dream: { stamp: string };
  /** Where an owner last wrote to a controller in private. */
  home: { channel: string; conversation: string; reply_to: string };
  /** When this queue took another's place. An older message that arrives again may have been answered. */
  restore: { at: number; isLoss?: boolean };
}

export function loadProgress<Kind extends keyof Progress>(store: Reader, kind: Kind, name: string) {
  const value = sql(store).value<string>("SELECT value FROM progress WHERE key = ?", `${kind} ${name}`);
  return value === undefined ? undefined : (JSON.parse(value) as Progress[Kind]);
}

export function saveProgress<Kind extends keyof Progress>(tx: Tx, kind: Kind, name: string, to: Progress[Kind]) {
  sql(tx).run("INSERT OR REPLACE INTO progress (key, value) VALUES (?, ?)", `${kind} ${name}`, JSON.stringify(to));
  return to;
}
