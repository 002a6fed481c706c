import { oneLine, shorten } from "../system/text.ts";
import { formatTime } from "../system/time.ts";
import type { Queue } from "./open.ts";

// One row for each conversation, so that listing them never goes through their history.

export interface Conversation {
  channel: string;
  conversation: string;
}

interface Row extends Conversation {
  title: string;
  agent: string | null;
  parent: string | null;
  messages: number;
  updated: number;
}

export function touchChat(queue: Queue, { channel, conversation }: Conversation, text: string, now: number): void {
  queue.run(
    `INSERT INTO chats (channel, conversation, title, updated) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET messages = messages + 1, updated = excluded.updated`,
    ...[channel, conversation, shorten(oneLine(text.slice(0, 400).replaceAll("\0", " ")), 80), now],
  );
}

/** Notes who answers in a conversation, and the job that it works for. */
export function assignChat(
  queue: Queue,
  { channel, conversation }: Conversation,
  agent: string,
  parent: string | null,
) {
  const sql = "UPDATE chats SET agent = ?, parent = ? WHERE channel = ? AND conversation = ?";
  queue.run(sql, agent, parent, channel, conversation);
}

export function selectChats(queue: Queue, clause: string, ...values: (string | number)[]) {
  return queue
    .all<Row>(`SELECT channel, conversation, title, agent, parent, messages, updated FROM chats ${clause}`, ...values)
    .map(({ conversation, updated, ...row }) => ({
      chat: conversation,
      ...row,
      updated: formatTime(updated),
    }));
}

export interface Summary {
  /** Of the last message that it covers. */
  position: number;
  text: string;
}

export function loadSummary(queue: Queue, { channel, conversation }: Conversation): Summary | undefined {
  const sql = "SELECT summarised, summary FROM chats WHERE channel = ? AND conversation = ? AND summary IS NOT NULL";
  const row = queue.get<{ summarised: number; summary: string }>(sql, channel, conversation);
  return row && { position: row.summarised, text: JSON.parse(row.summary) };
}

export function saveSummary(queue: Queue, { channel, conversation }: Conversation, { position, text }: Summary): void {
  const sql = "UPDATE chats SET summarised = ?, summary = ? WHERE channel = ? AND conversation = ?";
  queue.run(sql, position, JSON.stringify(text), channel, conversation);
}

/** The most recent first. */
export function listChats(queue: Queue, limit: number, offset = 0) {
  return selectChats(queue, "ORDER BY updated DESC LIMIT ? OFFSET ?", limit, offset);
}

/** Hides the history so far from later messages. It stays, for whoever reads the chat. */
export function startAfresh(queue: Queue, { channel, conversation }: Conversation): void {
  const sql = `UPDATE chats SET summary = NULL, afresh = (SELECT coalesce(max(seq), 0) FROM history)
    WHERE channel = ? AND conversation = ?`;
  queue.run(sql, channel, conversation);
}

/** The position after which the history of the message at `position` starts. */
export function historyStart(queue: Queue, { channel, conversation }: Conversation, position: number): number {
  const sql = "SELECT afresh FROM chats WHERE channel = ? AND conversation = ? AND afresh < ?";
  return queue.value<number>(sql, channel, conversation, position) ?? 0;
}

/** Those that an answer, a send or a reminder is still to go to. */
export function conversationsOwed(queue: Queue): string[] {
  return queue.column(
    `SELECT conversation FROM reminders
     UNION SELECT message ->> 'conversation' FROM deliveries WHERE finished IS NULL
     UNION SELECT coalesce(request ->> '$.message.conversation', '') FROM jobs WHERE finished IS NULL`,
  );
}
