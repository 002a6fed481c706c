import { Failure } from "../system/failure.ts";
import type { Queue } from "./open.ts";
import { type AttemptFailure, canMove, decideRetry, type Table } from "./states.ts";

// What jobs and deliveries have in common: both are owed work that is claimed, tried, and put off or ended.

export const MAX_UNFINISHED = 10_000;
/** For the messages of a channel that carries commands. One that is refused would hold up every command behind it. */
export const MAX_WITH_RESERVE = 2 * MAX_UNFINISHED;

export interface Item {
  seq: number;
  id: string;
  line: string;
  state: string;
  attempts: number;
  /** The attempts made before a person last asked for a retry. */
  forgiven: number;
  due: number;
  /** It is put off for a reason that uses up no attempts. */
  waiting: 0 | 1;
  /** The process that is trying it now. */
  owner: string | null;
  error: string | null;
  created: number;
  updated: number;
}

/** The columns that change with a move. Those left out keep their value, but for `due` and `waiting`. */
export interface Move<State extends string> {
  state: State;
  owner?: string | null;
  error?: string | null;
  attempts?: number;
  forgiven?: number;
  due?: number;
  waiting?: boolean;
}

const ENDED = ["done", "delivered", "cancelled"];

export function moveItem(queue: Queue, table: Table, item: Item, move: Move<string>, now: number): void {
  if (!canMove(table, item.state, move.state)) {
    throw new Failure(`${item.id} is ${item.state}, so it cannot become ${move.state}`);
  }
  const { state, owner, error, attempts, forgiven } = { ...item, ...move };
  // An item that was cancelled in mid-attempt stays unfinished until its owner has ended the child.
  const finished = ENDED.includes(state) && owner === null ? now : null;
  queue.run(
    `UPDATE ${table} SET state = ?, owner = ?, error = ?, attempts = ?, forgiven = ?, due = ?, waiting = ?,
       told = 0, finished = ?, updated = ? WHERE seq = ?`,
    ...[state, owner, error, attempts, forgiven, move.due ?? 0, Number(move.waiting ?? false), finished, now, item.seq],
  );
}

/** The move that ends a failed attempt. `again` is the state in which the item awaits another. */
export function moveAfterFailure<Again extends string>(
  item: Item,
  failure: AttemptFailure,
  { again, idempotent, now }: { again: Again; idempotent: boolean; now: number },
): Move<Again | "failed" | "uncertain"> {
  const sequel = decideRetry(failure, item.attempts - item.forgiven, idempotent);
  if (sequel.next !== "retry") return { state: sequel.next, error: sequel.error, owner: null };
  const waiting = failure.kind === "waiting";
  const attempts = item.attempts - Number(waiting);
  const due = sequel.delay > 0 ? Math.round(now + sequel.delay) : 0;
  return { state: again, error: sequel.error, owner: null, due, waiting: waiting && due > 0, attempts };
}

/** Frees the items whose wait is over. A wait that began in the future is over too: the clock went back. */
export function releaseDue(queue: Queue, now: number): void {
  for (const table of ["jobs", "deliveries"]) {
    const isOver = "due > 0 AND (due <= ?1 OR updated > ?1)";
    if (queue.get(`SELECT 1 FROM ${table} WHERE ${isOver} LIMIT 1`, now)) {
      queue.transaction(() => queue.run(`UPDATE ${table} SET due = 0 WHERE ${isOver}`, now));
    }
  }
}

/** Frees the jobs that wait for something a person may just have mended, such as a missing prompt. */
export function releaseWaiting(queue: Queue): void {
  queue.run("UPDATE jobs SET due = 0 WHERE due > 0 AND waiting");
}

export function countUnfinished(queue: Queue): number {
  const count = (table: Table) => queue.value<number>(`SELECT count(*) FROM ${table} WHERE finished IS NULL`) ?? 0;
  return count("jobs") + count("deliveries");
}

export function requireRoom(queue: Queue, limit = MAX_UNFINISHED): void {
  if (countUnfinished(queue) < limit) return;
  const count = limit.toLocaleString("en-US");
  throw new Failure(`the queue is full, with ${count} unfinished jobs and deliveries; resolve some with bf queue`);
}
