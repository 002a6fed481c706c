import { type Conversation, historyStart, touchChat } from "./chats.ts";
import type { Attachment, Message } from "./message.ts";
import type { Queue } from "./open.ts";

export const HISTORY_LENGTH = 20;

export interface HistoryEntry {
  role: "user" | "assistant";
  sender: string;
  time: string;
  text: string;
  attachments?: Attachment[];
}

/** With `guarded`, what agents are shown in place of the text. */
type StoredEntry = HistoryEntry & { guarded?: string | null };

/** Adds a message once, however many assistants get it, and gives its position. */
export function rememberMessage(queue: Queue, channel: string, message: Message, now: number): number {
  const { id, conversation, sender, time, text, attachments } = message;
  const entry: HistoryEntry = { role: "user", sender, time, text, ...(attachments?.length && { attachments }) };
  const sql = "SELECT position FROM history WHERE channel = ? AND conversation = ? AND message = ?";
  const known = queue.value<number>(sql, channel, conversation, id);
  return known ?? insert(queue, { channel, conversation }, entry, { now, message: id });
}

/** What agents may be shown of the files that came with an earlier message. */
export function attachmentsOf(queue: Queue, { channel, conversation }: Conversation, id: string): Attachment[] {
  const sql = "SELECT entry FROM history WHERE channel = ? AND conversation = ? AND message = ?";
  const stored = queue.value<string>(sql, channel, conversation, id);
  return (stored && asShown(stored).attachments) || [];
}

/** Adds what an assistant said: a reply right after the message at `position`, or else a post at the end. */
export function rememberAnswer(
  queue: Queue,
  where: Conversation,
  entry: HistoryEntry,
  now: number,
  origin: { position?: number; job?: string | null },
) {
  insert(queue, where, entry, { now, ...origin });
}

/** Sets what later turns are shown of the message at `position`. With null, that is what was written. */
export function guardMessage(queue: Queue, position: number, guarded: string | null): void {
  const stored = queue.value<string>("SELECT entry FROM history WHERE seq = ?", position);
  if (stored === undefined) return;
  queue.run("UPDATE history SET entry = ? WHERE seq = ?", JSON.stringify({ ...JSON.parse(stored), guarded }), position);
}

function insert(
  queue: Queue,
  { channel, conversation }: Conversation,
  entry: HistoryEntry,
  { now, message, position, job = null }: { now: number; message?: string; position?: number; job?: string | null },
): number {
  const answerKind = position === undefined ? "post" : "reply";
  const seq = queue.value<number>("SELECT coalesce(max(seq), 0) + 1 FROM history") ?? 1;
  queue.run(
    `INSERT INTO history (seq, channel, conversation, kind, position, message, job, created, entry)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[seq, channel, conversation, message ? "message" : answerKind, position ?? seq, message ?? null, job, now],
    JSON.stringify(entry),
  );
  touchChat(queue, { channel, conversation }, entry.text, now);
  return seq;
}

/**
 * The newest entries before the message at `position`, oldest first.
 * Later posts count too, because a quick reply can be admitted before the receipt of the post that it answers.
 */
export function historyBefore(queue: Queue, { channel, conversation }: Conversation, position: number): HistoryEntry[] {
  const newest = (filter: string) => `SELECT * FROM (SELECT seq, position, entry FROM history
    WHERE channel = ?1 AND conversation = ?2 AND ${filter} ORDER BY position DESC, seq DESC LIMIT ${HISTORY_LENGTH})`;
  const rows = queue.all<{ entry: string }>(
    `${newest("position < ?3 AND position > ?4")} UNION ALL ${newest("kind = 'post' AND position > ?3")} ORDER BY position, seq`,
    ...[channel, conversation, position, historyStart(queue, { channel, conversation }, position)],
  );
  return rows.slice(-HISTORY_LENGTH).map(({ entry }) => asShown(entry));
}

/** The newest thousand entries after one position and before another, oldest first. */
export function historyBetween(queue: Queue, where: Conversation, after: number, before: number) {
  return rowsBetween(queue, where, after, before).map(({ position, entry }) => ({ position, entry: asShown(entry) }));
}

/** For people and programs, who see what was written. */
export function wholeHistory(queue: Queue, where: Conversation): HistoryEntry[] {
  return rowsBetween(queue, where, 0, Number.MAX_SAFE_INTEGER).map(({ entry }) => asWritten(entry));
}

function rowsBetween(queue: Queue, { channel, conversation }: Conversation, after: number, before: number) {
  const rows = queue.all<{ position: number; entry: string }>(
    `SELECT position, entry FROM history WHERE channel = ? AND conversation = ? AND position > ? AND position < ?
     ORDER BY position DESC, seq DESC LIMIT 1000`,
    ...[channel, conversation, after, before],
  );
  return rows.reverse();
}

function asShown(stored: string): HistoryEntry {
  const { guarded, ...entry }: StoredEntry = JSON.parse(stored);
  if (typeof guarded !== "string") return entry;
  // What a guard kept out of the words may stand in the files too.
  const { attachments: _attachments, ...rest } = entry;
  return { ...rest, text: guarded };
}

function asWritten(stored: string): HistoryEntry {
  const { guarded: _guarded, ...entry }: StoredEntry = JSON.parse(stored);
  return entry;
}

/** The newest entries, oldest first, each answer with the job that gave it. */
export function transcript(queue: Queue, { channel, conversation }: Conversation) {
  const sql =
    "SELECT seq, job, entry FROM history WHERE channel = ? AND conversation = ? ORDER BY position DESC, seq DESC LIMIT 200";
  const rows = queue.all<{ seq: number; job: string | null; entry: string }>(sql, channel, conversation);
  return rows.reverse().map(({ entry, ...row }) => ({ ...row, ...(JSON.parse(entry) as HistoryEntry) }));
}
