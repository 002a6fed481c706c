import { newId } from "../system/ids.ts";
import { formatTime } from "../system/time.ts";
import type { Outgoing } from "./message.ts";
import type { Queue } from "./open.ts";

/** A message that waits for its time, and then becomes a delivery. */
export interface Reminder {
  id: string;
  agent: string;
  channel: string;
  due: number;
  message: Outgoing;
}

export function addReminder(queue: Queue, { agent, channel, due, message }: Omit<Reminder, "id">): void {
  const sql = "INSERT INTO reminders (id, agent, channel, conversation, due, message) VALUES (?, ?, ?, ?, ?, ?)";
  queue.run(sql, newId(), agent, channel, message.conversation, due, JSON.stringify(message));
}

/** Soonest first. */
export function selectReminders(queue: Queue, where = "1", ...values: (string | number)[]): Reminder[] {
  const sql = `SELECT id, agent, channel, due, message FROM reminders WHERE ${where} ORDER BY due, rowid`;
  const rows = queue.all<Omit<Reminder, "message"> & { message: string }>(sql, ...values);
  return rows.map((row) => ({ ...row, message: JSON.parse(row.message) as Outgoing }));
}

export function countReminders(queue: Queue, agent: string): number {
  return queue.value<number>("SELECT count(*) FROM reminders WHERE agent = ?", agent) ?? 0;
}

export function dropReminder(queue: Queue, id: string): void {
  queue.run("DELETE FROM reminders WHERE id = ?", id);
}

/** Without its private text. */
export function reminderSummary({ id, agent, channel, due }: Reminder) {
  return { id, assistant: agent, channel, due: formatTime(due) };
}
