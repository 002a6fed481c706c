import { formatTime } from "../system/time.ts";
import { type Conversation, historyStart, nameUntitledChat, touchChat } from "./chats.ts";
import { sql } from "./connection.ts";
import type { Attachment, Message } from "./message.ts";
import type { Told } from "./sessions.ts";
import type { Reader, Tx } from "./store.ts";

export const HISTORY_LENGTH = 20;

/** Who wrote a message, if they are among `people`. */
export interface Writer {
  person?: string;
  owner?: boolean;
}

export interface HistoryEntry extends Writer {
  role: "user" | "assistant";
  sender: string;
  time: string;
  text: string;
  attachments?: Attachment[];
  /** Where the files that went with an answer are kept, from the state folder. Only the console is told. */
  copies?: string[];
}

/** With `guarded`, what agents are shown in place of the text. */
type StoredEntry = HistoryEntry & { guarded?: string | null; space?: string };

/** The position of the message that an entry replies to, and the job that made the entry. */
interface Origin {
  position?: number;
  job?: string | null;
}

/** Adds a message once, however many assistants get it, and gives its position. */
export function rememberMessage(tx: Tx, channel: string, message: Message, from?: Writer & { space?: string }): number {
  const { id, conversation, sender, time, text, attachments } = message;
  const entry: StoredEntry = { role: "user", sender, ...from, time, text, ...(attachments?.length && { attachments }) };
  const query = "SELECT position FROM history WHERE channel = ? AND conversation = ? AND message = ?";
  const known = sql(tx).value<number>(query, channel, conversation, id);
  return known ?? insert(tx, { channel, conversation }, entry, { message: id });
}

/** What agents may be shown of the files that came with an earlier message. */
export function attachmentsOf(store: Reader, where: Conversation, id: string): Attachment[] {
  const stored = storedMessage(store, where, id);
  return (stored && asShown(stored).attachments) || [];
}

/** Adds what an assistant said: a reply right after the message at `position`, or else a post at the end. */
export function rememberAnswer(tx: Tx, where: Conversation, entry: HistoryEntry, origin: Origin): void {
  insert(tx, where, entry, origin);
}

/** Adds a note from bf itself, by which the next turn knows what has happened in its chat. */
export function rememberNote(tx: Tx, where: Conversation, text: string, origin: Origin = {}): void {
  insert(tx, where, { role: "assistant", sender: "bf", time: formatTime(tx.now), text }, origin);
}

/** Sets what later turns are shown of the message at `position`. With null, that is what was written. */
export function guardMessage(tx: Tx, position: number, guarded: string | null): void {
  amendEntry(tx, position, { guarded });
}

/** For a message whose words are known only once it has been transcribed. */
export function replaceMessage(tx: Tx, channel: string, position: number, message: Message): void {
  const { conversation, text, attachments } = message;
  amendEntry(tx, position, { text, attachments });
  nameUntitledChat(tx, { channel, conversation }, text);
}

/** Whether a guard has changed or rejected the message with this id, which keeps its files from agents too. */
export function isGuarded(store: Reader, where: Conversation, id: string): boolean {
  return typeof JSON.parse(storedMessage(store, where, id) ?? "{}").guarded === "string";
}

function storedMessage(store: Reader, { channel, conversation }: Conversation, id: string): string | undefined {
  const query = "SELECT entry FROM history WHERE channel = ? AND conversation = ? AND message = ?";
  return sql(store).value<string>(query, channel, conversation, id);
}

function amendEntry(tx: Tx, position: number, changes: Partial<StoredEntry>): void {
  const stored = sql(tx).value<string>("SELECT entry FROM history WHERE seq = ?", position);
  if (stored === undefined) return;
  const entry = JSON.stringify({ ...JSON.parse(stored), ...changes });
  sql(tx).run("UPDATE history SET entry = ? WHERE seq = ?", entry, position);
}

function insert(
  tx: Tx,
  { channel, conversation }: Conversation,
  entry: HistoryEntry,
  { message, position, job = null }: Origin & { message?: string },
): number {
  const answerKind = position === undefined ? "post" : "reply";
  const seq = newestEntry(tx) + 1;
  sql(tx).run(
    `INSERT INTO history (seq, channel, conversation, kind, position, message, job, created, entry)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[seq, channel, conversation, message ? "message" : answerKind, position ?? seq, message ?? null, job, tx.now],
    JSON.stringify(entry),
  );
  touchChat(tx, { channel, conversation }, entry.text);
  return seq;
}

/**
 * The newest entries before the message at `position`, oldest first.
 * Later posts count too, because a quick reply can be admitted before the receipt of the post that it answers.
 */
export function historyBefore(store: Reader, where: Conversation, position: number): HistoryEntry[] {
  const earlier = "position < ?3 AND position > ?4";
  const start = historyStart(store, where, position);
  return newestOf(store, where, [earlier, "kind = 'post' AND position > ?3"], position, start);
}

/** What a session has missed before the message at `position`, oldest first, with the replies to its last message. */
export function historySince(store: Reader, where: Conversation, told: Told, position: number): HistoryEntry[] {
  const others = "kind != 'post' AND position >= ?3 AND position < ?4 AND seq != ?3";
  return newestOf(store, where, [others, "kind = 'post' AND position > ?5"], told.position, position, told.seq);
}

/** The newest entries that pass any of the filters, whose values start at `?3`. A query for each can use an index. */
function newestOf(store: Reader, { channel, conversation }: Conversation, filters: string[], ...values: number[]) {
  const queries = filters.map(
    (filter) => `SELECT * FROM (SELECT seq, position, entry FROM history
      WHERE channel = ?1 AND conversation = ?2 AND ${filter} ORDER BY position DESC, seq DESC LIMIT ${HISTORY_LENGTH})`,
  );
  const query = `${queries.join(" UNION ALL ")} ORDER BY position, seq`;
  const rows = sql(store).all<{ entry: string }>(query, channel, conversation, ...values);
  return rows.slice(-HISTORY_LENGTH).map(({ entry }) => asShown(entry));
}

/** The space of a conversation's last message, if that came while the brain had people. */
export function spaceOfChat(store: Reader, { channel, conversation }: Conversation): string | undefined {
  const query = `SELECT entry FROM history WHERE channel = ? AND conversation = ? AND kind = 'message'
    ORDER BY position DESC LIMIT 1`;
  const stored = sql(store).value<string>(query, channel, conversation);
  return stored === undefined ? undefined : (JSON.parse(stored) as StoredEntry).space;
}

export function newestEntry(store: Reader): number {
  return sql(store).value<number>("SELECT coalesce(max(seq), 0) FROM history") ?? 0;
}

/** The newest thousand entries after one position and before another, oldest first. */
export function historyBetween(store: Reader, where: Conversation, after: number, before: number) {
  return rowsBetween(store, where, after, before).map(({ position, entry }) => ({ position, entry: asShown(entry) }));
}

/** For people and programs, who see what was written. */
export function wholeHistory(store: Reader, where: Conversation): HistoryEntry[] {
  return rowsBetween(store, where, 0, Number.MAX_SAFE_INTEGER).map(({ entry }) => asWritten(entry));
}

function rowsBetween(store: Reader, { channel, conversation }: Conversation, after: number, before: number) {
  const rows = sql(store).all<{ position: number; entry: string }>(
    `SELECT position, entry FROM history WHERE channel = ? AND conversation = ? AND position > ? AND position < ?
     ORDER BY position DESC, seq DESC LIMIT 1000`,
    ...[channel, conversation, after, before],
  );
  return rows.reverse();
}

function asShown(stored: string): HistoryEntry {
  const { guarded, space: _space, copies: _copies, ...entry }: StoredEntry = JSON.parse(stored);
  if (typeof guarded !== "string") return entry;
  // What a guard kept out of the words may stand in the files too.
  const { attachments: _attachments, ...rest } = entry;
  return { ...rest, text: guarded };
}

function asWritten(stored: string): HistoryEntry {
  const { guarded: _guarded, space: _space, copies: _copies, ...entry }: StoredEntry = JSON.parse(stored);
  return entry;
}

/** The newest entries, oldest first, each answer with the job that gave it. */
export function latestEntries(store: Reader, { channel, conversation }: Conversation) {
  const query =
    "SELECT seq, job, entry FROM history WHERE channel = ? AND conversation = ? ORDER BY position DESC, seq DESC LIMIT 200";
  const rows = sql(store).all<{ seq: number; job: string | null; entry: string }>(query, channel, conversation);
  return rows.reverse().map(({ entry, ...row }) => ({ ...row, ...(JSON.parse(entry) as HistoryEntry) }));
}
