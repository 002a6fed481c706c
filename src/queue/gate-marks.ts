import { sql } from "./connection.ts";
import type { Reader, Store, Tx } from "./store.ts";

// What a records gate has already dealt with, as opaque marks.

export function hasMark(store: Reader, gate: string, mark: string): boolean {
  return sql(store).get("SELECT 1 FROM gate_marks WHERE gate = ? AND mark = ?", gate, mark) !== undefined;
}

export function addMarks(tx: Tx, gate: string, marks: string[]): void {
  for (const mark of marks) sql(tx).run("INSERT OR IGNORE INTO gate_marks (gate, mark) VALUES (?, ?)", gate, mark);
}

export function countMarks(store: Reader, gate: string): number {
  return sql(store).value<number>("SELECT count(*) FROM gate_marks WHERE gate = ?", gate) ?? 0;
}

/** Drops every mark but those that are kept, one commit at a time. It yields after each. */
export function* dropOtherMarks(store: Store, gate: string, kept: Set<string>): Generator<void> {
  const query = "SELECT mark FROM gate_marks WHERE gate = ? AND mark > ? ORDER BY mark LIMIT 500";
  let marks = sql(store).column<string>(query, gate, "");
  while (marks.length > 0) {
    const stale = JSON.stringify(marks.filter((mark) => !kept.has(mark)));
    const deletion = "DELETE FROM gate_marks WHERE gate = ? AND mark IN (SELECT value FROM json_each(?))";
    store.commit((tx) => sql(tx).run(deletion, gate, stale));
    yield;
    marks = sql(store).column<string>(query, gate, marks.at(-1) ?? "");
  }
}
