import { dispatchGroupOf } from "../config/agent.ts";
import type { RunKind } from "../config/schema.ts";
import { newId } from "../system/ids.ts";
import type { Window } from "../system/time.ts";
import { assignChat, type Conversation } from "./chats.ts";
import { type Item, type Move, moveItem } from "./items.ts";
import type { Message } from "./message.ts";
import type { Queue } from "./open.ts";
import { type Snapshot, saveSnapshot } from "./snapshots.ts";
import type { JobState } from "./states.ts";

/** Stands in for the channel of the terminal, the console and programs' calls. No real one can have this name. */
export const LOCAL = "@local";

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
  /** The text of a manual run, or what a program's `handle` made of the message. */
  input?: string;
  /** Whether the message or the input is an owner's own. Only then can the run teach anything. */
  isFromOwner?: boolean;
  /** The JSON Schema that a call's answer must match. */
  schema?: object;
  /** It is a sub-agent's run. */
  spawned?: boolean;
  /** How many runs stood above the process that asked for it. */
  depth?: number;
  schedule?: string;
  wake?: { reason: string };
}

export interface Job extends Item {
  state: JobState;
  agent: string;
  lane: string;
  /** The job inside whose run it was asked for. */
  parent: string | null;
  kind: RunKind;
  pool: Pool;
  /** Whether a harness may have acted without leaving an answer. */
  started: 0 | 1;
  snapshot: string;
  request: JobRequest;
}

export interface NewJob {
  id?: string;
  lane?: string;
  parent?: string;
  kind: RunKind;
  request: JobRequest;
  snapshot: Snapshot;
  /** Jobs of one line run in order. Without a line, the job waits for no other. */
  line?: string;
}

export function addJob(queue: Queue, job: NewJob, now: number): Job {
  const { id = newId(), kind, request, snapshot, line, parent = null } = job;
  const agent = snapshot.agent.name;
  queue.run(
    `INSERT INTO jobs (id, agent, lane, parent, kind, pool, line, created, updated, snapshot, request)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, agent, job.lane ?? dispatchGroupOf(agent), parent, kind, pools[kind], line ?? id, now, now],
    ...[saveSnapshot(queue, snapshot), JSON.stringify(request)],
  );
  releaseNextJob(queue, line ?? id);
  return noteInChat(queue, getJob(queue, id));
}

/** Gives a job to the agent of `snapshot`, with its request as it now stands. */
export function assignJob(queue: Queue, job: Job, snapshot: Snapshot): Job {
  const values = [snapshot.agent.name, saveSnapshot(queue, snapshot), JSON.stringify(job.request), job.seq];
  queue.run("UPDATE jobs SET agent = ?, snapshot = ?, request = ? WHERE seq = ?", ...values);
  return noteInChat(queue, getJob(queue, job.id));
}

function noteInChat(queue: Queue, job: Job): Job {
  const { channel, message } = job.request;
  if (channel && message) assignChat(queue, { channel, conversation: message.conversation }, job.agent, job.parent);
  return job;
}

/** Hands a job to another dispatcher: by default, to watch or update. */
export function moveToGroup(queue: Queue, job: Job, lane = dispatchGroupOf(job.agent)): void {
  queue.run("UPDATE jobs SET lane = ? WHERE seq = ?", lane, job.seq);
}

/** The lanes of the calling processes that have unfinished jobs. */
export function callerGroups(queue: Queue): string[] {
  return queue.column("SELECT DISTINCT lane FROM jobs WHERE finished IS NULL AND lane GLOB '[0-9]*'");
}

export function unfinishedOfCaller(queue: Queue, lane: string): Job[] {
  return selectJobs(queue, "WHERE finished IS NULL AND lane GLOB '[0-9]*' AND lane = ?", lane);
}

/** The earlier job of its line that it waits for. */
export function blockerOf(queue: Queue, { line, seq }: Job): Job | undefined {
  const clause = "INDEXED BY jobs_in_line WHERE line = ? AND finished IS NULL AND seq < ? ORDER BY seq LIMIT 1";
  return selectJobs(queue, clause, line, seq)[0];
}

/** Takes a job out of its line, so that the later ones go ahead without it. */
export function leaveOrder(queue: Queue, job: Job): void {
  queue.run("UPDATE jobs SET line = id WHERE seq = ?", job.seq);
  releaseNextJob(queue, job.line);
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

/** The oldest job that may start now, in the given lanes. */
export function nextJob(queue: Queue, pool: Pool, lanes: string[]): Job | undefined {
  const oldestInLane = `SELECT min(seq) FROM jobs INDEXED BY jobs_ready
    WHERE lane = value AND pool = ? AND state = 'queued' AND held = 0 AND due = 0`;
  const clause = `WHERE seq = (SELECT min((${oldestInLane})) FROM json_each(?))`;
  return selectJobs(queue, clause, pool, JSON.stringify(lanes))[0];
}

export function moveJob(queue: Queue, job: Job, move: Move<JobState>, now: number): Job {
  moveItem(queue, "jobs", job, move, now);
  releaseNextJob(queue, job.line);
  return getJob(queue, job.id);
}

export function claimJob(queue: Queue, job: Job, owner: string, now: number): Job {
  setStarted(queue, job, false);
  return moveJob(queue, job, { state: "running", owner, attempts: job.attempts + 1 }, now);
}

export function setStarted(queue: Queue, job: Job, started: boolean): void {
  queue.run("UPDATE jobs SET started = ? WHERE seq = ?", Number(started), job.seq);
}

/** Finishes a job that was cancelled while it ran. */
export function releaseCancelled(queue: Queue, job: Job, now: number): Job {
  queue.run("UPDATE jobs SET owner = NULL, finished = ? WHERE seq = ?", now, job.seq);
  releaseNextJob(queue, job.line);
  return getJob(queue, job.id);
}

export function replaceSnapshot(queue: Queue, job: Job, snapshot: Snapshot): void {
  queue.run("UPDATE jobs SET snapshot = ? WHERE seq = ?", saveSnapshot(queue, snapshot), job.seq);
}

export function hasUnfinishedJob(queue: Queue, line: string): boolean {
  return queue.get("SELECT 1 FROM jobs WHERE line = ? AND finished IS NULL LIMIT 1", line) !== undefined;
}

/** Frees a line's oldest unfinished job, unless an earlier answer is still on its way or in doubt. */
export function releaseNextJob(queue: Queue, line: string): void {
  queue.run(
    `UPDATE jobs SET held = 0
     WHERE seq = (SELECT min(seq) FROM jobs INDEXED BY jobs_in_line WHERE line = ?1 AND finished IS NULL) AND held
       AND NOT EXISTS (SELECT 1 FROM deliveries WHERE holds = ?1 AND state IN ('pending', 'sending', 'uncertain'))`,
    line,
  );
}

/** The first of a conversation's jobs that have not finished. */
export function unfinishedIn(queue: Queue, { channel, conversation }: Conversation): Job[] {
  const clause = `INDEXED BY jobs_unfinished WHERE finished IS NULL AND request ->> 'channel' = ?
    AND request ->> '$.message.conversation' = ? ORDER BY seq LIMIT 100`;
  return selectJobs(queue, clause, channel, conversation);
}
