import { type Conversation, chatKey } from "./chats.ts";
import { rowsOfKind } from "./progress.ts";
import type { Reader, Tx } from "./store.ts";

/** What a tool of an ability has asked for. It is staged with its job, and takes effect with the answer. */
export interface Change<Data = unknown> {
  kind: string;
  /** What it changes, among its kind. A later change with the same key takes its place. */
  key: string;
  /** The line that ends the answer. */
  receipt?: string;
  data: Data;
}

/** A change that took effect. */
export interface MadeChange {
  kind: string;
  receipt?: string;
  /** What its kind needs to reverse it. Absent when nothing can. */
  undo?: unknown;
}

const lastChanges = rowsOfKind<{ job: string }>("changed");

/** The id of the job whose changes `/undo` reverses in a conversation. */
export function lastChangedIn(store: Reader, where: Conversation): string | undefined {
  return lastChanges.load(store, chatKey(where))?.job;
}

export function setLastChanged(tx: Tx, where: Conversation, job: string | undefined): void {
  if (job) lastChanges.save(tx, chatKey(where), { job });
  else lastChanges.drop(tx, chatKey(where));
}

/** Only its receipt says where a post to a channel's default conversation landed, and so where `/undo` must find it. */
export function placeLastChanged(tx: Tx, landed: Conversation, job: string | null): void {
  const unplaced = { ...landed, conversation: "" };
  if (lastChangedIn(tx, unplaced) !== job) return;
  setLastChanged(tx, unplaced, undefined);
  setLastChanged(tx, landed, job);
}

/** By order key, the sessions that have seen a change staged and no answer since. */
export const unsavedChanges = rowsOfKind<true>("unsaved");
