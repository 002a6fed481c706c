import { sql } from "./connection.ts";
import type { Receipt } from "./message.ts";
import type { Reader, Tx } from "./store.ts";

/** A message that shows what a job is doing, from when it is posted until it has been removed. */
export interface PostedActivity {
  agent: string;
  channel: string;
  receipt: Receipt;
  posted: number;
  /** The process that will remove it, until that has tried. */
  owner?: string;
}

const keyOf = ({ channel, receipt }: PostedActivity) =>
  `activity ${JSON.stringify([channel, receipt.conversation, receipt.id])}`;

export function saveActivity(tx: Tx, activity: PostedActivity): void {
  sql(tx).run("INSERT OR REPLACE INTO progress (key, value) VALUES (?, ?)", keyOf(activity), JSON.stringify(activity));
}

export function dropActivity(tx: Tx, activity: PostedActivity): void {
  sql(tx).run("DELETE FROM progress WHERE key = ?", keyOf(activity));
}

export function postedActivities(store: Reader): PostedActivity[] {
  return sql(store)
    .column<string>("SELECT value FROM progress WHERE key > 'activity ' AND key < 'activity ~'")
    .map((value) => JSON.parse(value));
}
