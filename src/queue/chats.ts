import { oneLine, shorten } from "../system/text.ts";
import { formatTime } from "../system/time.ts";
import { sql } from "./connection.ts";
import type { Reader, Tx } from "./store.ts";

// One row for each conversation, so that listing them never goes through their history.

export interface Conversation {
  channel: string;
  conversation: string;
}

export function chatKey({ channel, conversation }: Conversation): string {
  return JSON.stringify([channel, conversation]);
}

/** A conversation, and where known the position of one message in it. */
export interface ChatPlace extends Conversation {
  position?: number;
}

/** Where a job's message was written. */
export function placeOfMessage({ channel, message, position }: MessageOrigin): ChatPlace | undefined {
  return channel && message ? { channel, conversation: message.conversation, position } : undefined;
}

interface MessageOrigin {
  channel?: string;
  message?: { conversation: string };
  position?: number;
}

/** Null unless its chat is still there to be opened. */
export function keptPlace(store: Reader, place: ChatPlace | undefined): ChatPlace | null {
  return place && findChat(store, place) ? place : null;
}

interface Row extends Conversation {
  title: string;
  agent: string | null;
  parent: string | null;
  messages: number;
  updated: number;
}

export function touchChat(tx: Tx, { channel, conversation }: Conversation, text: string): void {
  sql(tx).run(
    `INSERT INTO chats (channel, conversation, title, updated) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET messages = messages + 1, updated = excluded.updated`,
    ...[channel, conversation, storedTitleOf(text), tx.now],
  );
}

export function nameUntitledChat(tx: Tx, { channel, conversation }: Conversation, text: string): void {
  const query = "UPDATE chats SET title = ? WHERE channel = ? AND conversation = ? AND title = ''";
  sql(tx).run(query, storedTitleOf(text), channel, conversation);
}

export function storedTitleOf(text: string): string {
  return shorten(oneLine(text.slice(0, 400).replaceAll("\0", " ")), 80);
}

/** Notes who answers in a conversation, and the job that it works for. */
export function assignChat(tx: Tx, { channel, conversation }: Conversation, agent: string, parent: string | null) {
  const query = "UPDATE chats SET agent = ?, parent = ? WHERE channel = ? AND conversation = ?";
  sql(tx).run(query, agent, parent, channel, conversation);
}

export function findChat(store: Reader, { channel, conversation }: Conversation) {
  return selectChats(store, "WHERE channel = ? AND conversation = ?", channel, conversation)[0];
}

/** On whichever channel it was last used. */
export function findChatById(store: Reader, conversation: string) {
  return selectChats(store, "WHERE conversation = ? ORDER BY updated DESC", conversation)[0];
}

function selectChats(store: Reader, clause: string, ...values: (string | number)[]) {
  return sql(store)
    .all<Row>(`SELECT channel, conversation, title, agent, parent, messages, updated FROM chats ${clause}`, ...values)
    .map(({ conversation, updated, ...row }) => ({
      chat: conversation,
      ...row,
      updated: formatTime(updated),
    }));
}

interface Summary {
  /** Of the last message that it covers. */
  position: number;
  text: string;
}

export function loadSummary(store: Reader, { channel, conversation }: Conversation): Summary | undefined {
  const query = "SELECT summarised, summary FROM chats WHERE channel = ? AND conversation = ? AND summary IS NOT NULL";
  const row = sql(store).get<{ summarised: number; summary: string }>(query, channel, conversation);
  return row && { position: row.summarised, text: JSON.parse(row.summary) };
}

export function saveSummary(tx: Tx, { channel, conversation }: Conversation, { position, text }: Summary): void {
  const query = "UPDATE chats SET summarised = ?, summary = ? WHERE channel = ? AND conversation = ?";
  sql(tx).run(query, position, JSON.stringify(text), channel, conversation);
}

/** The most recent first. */
export function listChats(store: Reader, limit: number) {
  return selectChats(store, "ORDER BY updated DESC LIMIT ?", limit);
}

/** Hides the history so far from later messages. It stays, for whoever reads the chat. */
export function startAfresh(tx: Tx, { channel, conversation }: Conversation): void {
  const query = `UPDATE chats SET summary = NULL, afresh = (SELECT coalesce(max(seq), 0) FROM history)
    WHERE channel = ? AND conversation = ?`;
  sql(tx).run(query, channel, conversation);
}

/** The position after which the history of the message at `position` starts. */
export function historyStart(store: Reader, { channel, conversation }: Conversation, position: number): number {
  const query = "SELECT afresh FROM chats WHERE channel = ? AND conversation = ? AND afresh < ?";
  return sql(store).value<number>(query, channel, conversation, position) ?? 0;
}

/** Those that an answer, a send or a reminder is still to go to. */
export function conversationsOwed(store: Reader): string[] {
  return sql(store).column(
    `SELECT conversation FROM reminders
     UNION SELECT message ->> 'conversation' FROM deliveries WHERE finished IS NULL
     UNION SELECT coalesce(request ->> '$.message.conversation', '') FROM jobs WHERE finished IS NULL`,
  );
}
