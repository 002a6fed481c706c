import type { RunKind } from "../config/schema.ts";
import { newId } from "../system/ids.ts";
import type { Window } from "../system/time.ts";
import { type Item, type Move, moveItem } from "./items.ts";
import type { Message } from "./message.ts";
import type { Queue } from "./open.ts";
import { type Snapshot, saveSnapshot } from "./snapshots.ts";
import type { JobState } from "./states.ts";

export type Pool = "reactive" | "proactive" | "programs";

const pools: Record<RunKind, Pool> = {
  input: "reactive",
  manual: "reactive",
  schedule: "proactive",
  wake: "proactive",
  call: "programs",
};

/** Why a job runs, and the window that it covers. */
export interface JobRequest extends Window {
  channel?: string;
  message?: Message;
  /** The message's place in its conversation's history. */
  position?: number;
  /** The text of a manual run. */
  input?: string;
  /** Whether the message or the input is an owner's own. Only then can the run teach anything. */
  isFromOwner?: boolean;
  schedule?: string;
  wake?: { reason: string };
}

export interface Job extends Item {
  state: JobState;
  agent: string;
  kind: RunKind;
  pool: Pool;
  /** Whether the latest attempt got as far as starting the harness. */
  started: 0 | 1;
  snapshot: string;
  request: JobRequest;
}

export interface NewJob {
  kind: RunKind;
  request: JobRequest;
  snapshot: Snapshot;
  /** Jobs of one line run in order. Without a line, the job waits for no other. */
  line?: string;
}

export function addJob(queue: Queue, { kind, request, snapshot, line }: NewJob, now: number): Job {
  const id = newId();
  queue.run(
    `INSERT INTO jobs (id, agent, kind, pool, line, created, updated, snapshot, request)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, snapshot.agent.name, kind, pools[kind], line ?? id, now, now],
    ...[saveSnapshot(queue, snapshot), JSON.stringify(request)],
  );
  advanceLine(queue, line ?? id);
  return getJob(queue, id);
}

export function selectJobs(queue: Queue, clause: string, ...values: (string | number)[]): Job[] {
  const rows = queue.all<Omit<Job, "request"> & { request: string }>(`SELECT * FROM jobs ${clause}`, ...values);
  return rows.map((row) => ({ ...row, request: JSON.parse(row.request) as JobRequest }));
}

export function getJob(queue: Queue, id: string): Job {
  const [job] = selectJobs(queue, "WHERE id = ?", id);
  if (!job) throw new Error(`job ${id} is no longer in the queue`);
  return job;
}

/** The oldest job that may start now, of the given agents. */
export function nextJob(queue: Queue, pool: Pool, agents: string[]): Job | undefined {
  const oldestOfAgent = `SELECT min(seq) FROM jobs INDEXED BY jobs_ready
    WHERE agent = value AND pool = ? AND state = 'queued' AND held = 0 AND due = 0`;
  const clause = `WHERE seq = (SELECT min((${oldestOfAgent})) FROM json_each(?))`;
  return selectJobs(queue, clause, pool, JSON.stringify(agents))[0];
}

export function moveJob(queue: Queue, job: Job, move: Move<JobState>, now: number): Job {
  moveItem(queue, "jobs", job, move, now);
  advanceLine(queue, job.line);
  return getJob(queue, job.id);
}

export function claimJob(queue: Queue, job: Job, owner: string, now: number): Job {
  queue.run("UPDATE jobs SET started = 0 WHERE seq = ?", job.seq);
  queue.run("DELETE FROM bodies WHERE job = ? AND name = 'output'", job.seq);
  return moveJob(queue, job, { state: "running", owner, attempts: job.attempts + 1 }, now);
}

/** From this commit on, the job's harness may have acted. */
export function markStarted(queue: Queue, job: Job): void {
  queue.run("UPDATE jobs SET started = 1 WHERE seq = ?", job.seq);
}

/** Finishes a job that was cancelled while it ran. */
export function releaseCancelled(queue: Queue, job: Job, now: number): Job {
  queue.run("UPDATE jobs SET owner = NULL, finished = ? WHERE seq = ?", now, job.seq);
  advanceLine(queue, job.line);
  return getJob(queue, job.id);
}

export function replaceSnapshot(queue: Queue, job: Job, snapshot: Snapshot): void {
  queue.run("UPDATE jobs SET snapshot = ? WHERE seq = ?", saveSnapshot(queue, snapshot), job.seq);
}

export function lineIsBusy(queue: Queue, line: string): boolean {
  return queue.get("SELECT 1 FROM jobs WHERE line = ? AND finished IS NULL LIMIT 1", line) !== undefined;
}

/** Frees a line's oldest unfinished job, unless an earlier answer is still on its way or in doubt. */
export function advanceLine(queue: Queue, line: string): void {
  queue.run(
    `UPDATE jobs SET held = 0
     WHERE seq = (SELECT min(seq) FROM jobs INDEXED BY jobs_in_line WHERE line = ?1 AND finished IS NULL) AND held
       AND NOT EXISTS (SELECT 1 FROM deliveries WHERE holds = ?1 AND state IN ('pending', 'sending', 'uncertain'))`,
    line,
  );
}
