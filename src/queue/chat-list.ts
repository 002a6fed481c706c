import { CHAT_NAMES } from "../config/agent.ts";
import { type Conversation, chatKey } from "./chats.ts";
import { sql } from "./connection.ts";
import type { HistoryEntry } from "./history.ts";
import { LOCAL } from "./jobs.ts";
import { rowsOfKind } from "./progress.ts";
import type { JobState } from "./states.ts";
import type { Reader, Tx } from "./store.ts";

// What the console lists and searches.

/** `background` is a sub-agent's or a program's. */
export type ChatKind = "people" | "background";

export interface ListedChat extends Conversation {
  /** The start of the first text that it ever had. */
  title: string;
  agent: string | null;
  parent: string | null;
  messages: number;
  updated: number;
  row: number;
  isBackground: 0 | 1;
}

export interface NumberedEntry extends Conversation {
  seq: number;
  job: string | null;
  created: number;
  entry: HistoryEntry;
}

const OF_CHAT_PROGRAM = CHAT_NAMES.map((program) => `agent GLOB '${program}.*'`).join(" OR ");
const IS_BACKGROUND = `(parent IS NOT NULL OR (channel = '${LOCAL}' AND agent GLOB '*.*' AND NOT (${OF_CHAT_PROGRAM}))) IS 1`;
const CHATS = `SELECT channel, conversation, title, agent, parent, messages, updated, rowid AS row,
  ${IS_BACKGROUND} AS isBackground FROM chats`;
const HERE = "channel = ? AND conversation = ?";

export function listedChat(store: Reader, { channel, conversation }: Conversation): ListedChat | undefined {
  return sql(store).get(`${CHATS} WHERE ${HERE}`, channel, conversation);
}

/** The most recent first, from the one after `last`. */
export function chatsAfter(store: Reader, last: Pick<ListedChat, "updated" | "row">, limit: number, kind?: ChatKind) {
  const ofKind = kind ? `AND isBackground = ${Number(kind === "background")}` : "";
  const query = `${CHATS} WHERE (updated, rowid) < (?, ?) ${ofKind} ORDER BY updated DESC, rowid DESC LIMIT ?`;
  return sql(store).all<ListedChat>(query, last.updated, last.row, limit);
}

/** Oldest first. */
export function firstEntries(store: Reader, { channel, conversation }: Conversation, limit: number) {
  return selectEntries(store, `${HERE} ORDER BY position, seq LIMIT ?`, channel, conversation, limit);
}

/** Oldest first. */
export function lastEntries(store: Reader, { channel, conversation }: Conversation, limit: number) {
  const clause = `${HERE} ORDER BY position DESC, seq DESC LIMIT ?`;
  return selectEntries(store, clause, channel, conversation, limit).reverse();
}

/** Of all chats, in the order in which they were added. */
export function entriesAfter(store: Reader, seq: number, limit: number) {
  return selectEntries(store, "seq > ? ORDER BY seq LIMIT ?", seq, limit);
}

export function findEntry(store: Reader, seq: number): NumberedEntry | undefined {
  return selectEntries(store, "seq = ?", seq)[0];
}

function selectEntries(store: Reader, clause: string, ...values: (string | number)[]): NumberedEntry[] {
  const query = `SELECT seq, channel, conversation, job, created, entry FROM history WHERE ${clause}`;
  const rows = sql(store).all<Omit<NumberedEntry, "entry"> & { entry: string }>(query, ...values);
  return rows.map((row) => ({ ...row, entry: JSON.parse(row.entry) }));
}

/** The chats of the jobs and tasks that run, are next in their chat, or have gone wrong. */
export function chatsWithJobs(store: Reader): (Conversation & { state: JobState })[] {
  return sql(store).all(
    `SELECT DISTINCT state, coalesce(request ->> '$.reportTo.channel', request ->> 'channel') AS channel,
       coalesce(request ->> '$.reportTo.conversation', request ->> '$.message.conversation') AS conversation
     FROM jobs INDEXED BY jobs_unfinished
     WHERE finished IS NULL AND (state IN ('running', 'failed', 'uncertain') OR (state = 'queued' AND NOT held))`,
  );
}

export function chatsWithFailedSends(store: Reader): Conversation[] {
  return sql(store).all(
    `SELECT DISTINCT channel, message ->> 'conversation' AS conversation FROM deliveries
     WHERE finished IS NULL AND state IN ('failed', 'uncertain')`,
  );
}

/** What a person has called a chat. */
export interface ChatName extends Conversation {
  name: string;
}

const names = rowsOfKind<ChatName>("chat-name");

export const chatNames = names.list;

export function nameOfChat(store: Reader, where: Conversation): string | undefined {
  return names.load(store, chatKey(where))?.name;
}

/** An empty name takes the name away. */
export function nameChat(tx: Tx, named: ChatName): void {
  if (named.name === "") names.drop(tx, chatKey(named));
  else names.save(tx, chatKey(named), named);
}
