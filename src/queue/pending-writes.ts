import type { Queue } from "./open.ts";

// A commit cannot include a file. So it includes the promise of one, which is struck off once the file is written.

export function addPendingWrite(queue: Queue, write: object): void {
  queue.run("INSERT INTO owed_writes (content) VALUES (?)", JSON.stringify(write));
}

export function pendingWrites<Write>(queue: Queue): { seq: number; write: Write }[] {
  const rows = queue.all<{ seq: number; content: string }>("SELECT seq, content FROM owed_writes ORDER BY seq");
  return rows.map(({ seq, content }) => ({ seq, write: JSON.parse(content) as Write }));
}

export function completeWrite(queue: Queue, seq: number): void {
  queue.transaction(() => queue.run("DELETE FROM owed_writes WHERE seq = ?", seq));
}
