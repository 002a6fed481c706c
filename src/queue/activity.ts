import type { Receipt } from "./message.ts";
import { rowsOfKind } from "./progress.ts";
import type { Tx } from "./store.ts";

/** A message that shows what a job is doing, from when it is posted until it has been removed. */
export interface PostedActivity {
  agent: string;
  channel: string;
  receipt: Receipt;
  posted: number;
  /** The process that will remove it, until that has tried. */
  owner?: string;
}

const activities = rowsOfKind<PostedActivity>("activity");

const nameOf = ({ channel, receipt }: PostedActivity) => JSON.stringify([channel, receipt.conversation, receipt.id]);

export const postedActivities = activities.list;

export function saveActivity(tx: Tx, activity: PostedActivity): void {
  activities.save(tx, nameOf(activity), activity);
}

export function dropActivity(tx: Tx, activity: PostedActivity): void {
  activities.drop(tx, nameOf(activity));
}
