import type { Queue } from "./open.ts";

// What a records gate has already dealt with, as opaque marks.

export function hasMark(queue: Queue, gate: string, mark: string): boolean {
  return queue.get("SELECT 1 FROM gate_marks WHERE gate = ? AND mark = ?", gate, mark) !== undefined;
}

export function addMarks(queue: Queue, gate: string, marks: string[]): void {
  for (const mark of marks) queue.run("INSERT OR IGNORE INTO gate_marks (gate, mark) VALUES (?, ?)", gate, mark);
}

export function countMarks(queue: Queue, gate: string): number {
  return queue.value<number>("SELECT count(*) FROM gate_marks WHERE gate = ?", gate) ?? 0;
}

/** Drops every mark but those that are kept, one commit at a time. It yields after each. */
export function* dropOtherMarks(queue: Queue, gate: string, kept: Set<string>): Generator<void> {
  const sql = "SELECT mark FROM gate_marks WHERE gate = ? AND mark > ? ORDER BY mark LIMIT 500";
  let marks = queue.column<string>(sql, gate, "");
  while (marks.length > 0) {
    const stale = JSON.stringify(marks.filter((mark) => !kept.has(mark)));
    queue.run("DELETE FROM gate_marks WHERE gate = ? AND mark IN (SELECT value FROM json_each(?))", gate, stale);
    yield;
    marks = queue.column<string>(sql, gate, marks.at(-1) ?? "");
  }
}
