import type { Queue } from "./open.ts";

// What a records gate has already dealt with, as opaque marks.

export function hasMark(queue: Queue, gate: string, mark: string): boolean {
  return queue.get("SELECT 1 FROM gate_marks WHERE gate = ? AND mark = ?", gate, mark) !== undefined;
}

export function addMarks(queue: Queue, gate: string, marks: string[]): void {
  for (const mark of marks) queue.run("INSERT OR IGNORE INTO gate_marks (gate, mark) VALUES (?, ?)", gate, mark);
}
