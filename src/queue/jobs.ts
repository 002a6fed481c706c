import { dispatchGroupOf, programOf } from "../config/agent.ts";
import type { RunKind } from "../config/schema.ts";
import { newId } from "../system/ids.ts";
import type { Window } from "../system/time.ts";
import { assignChat, type Conversation } from "./chats.ts";
import { sql } from "./connection.ts";
import { ITEM_COLUMNS, type Item, type Move, moveItem, untried } from "./items.ts";
import type { Message } from "./message.ts";
import { type Snapshot, saveSnapshot } from "./snapshots.ts";
import type { JobState } from "./states.ts";
import type { Reader, Tx } from "./store.ts";

/** Stands in for the channel of the terminal, the console and programs' calls. No real one can have this name. */
export const LOCAL = "@local";

export type Pool = "reactive" | "proactive" | "programs" | "tasks";

const pools: Record<RunKind, Pool> = {
  input: "reactive",
  manual: "reactive",
  schedule: "proactive",
  wake: "proactive",
  call: "programs",
};

/** What a task keeps of the run that started it. */
export interface TaskOrigin {
  title: string;
  sender: string;
  person?: string;
  isOwner?: boolean;
  group?: boolean;
  /** What `/model` had chosen there. */
  model?: string;
  attachments: string[];
}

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
  /** An owner wrote it while bf.yaml could not be used, and it has not been tried since. */
  awaitsFixedSettings?: boolean;
  /** Which of `people` wrote the message. */
  person?: string;
  /** The JSON Schema that a call's answer must match. */
  schema?: object;
  /** It is a sub-agent's run. */
  spawned?: boolean;
  /** How many runs stood above the process that asked for it. */
  depth?: number;
  schedule?: string;
  /** Present when that schedule was set by talking. */
  scheduleId?: string;
  /** What that schedule's run is to do, and with which model. */
  prompt?: string;
  model?: string;
  /** The chat whose history and reminders that run sees. */
  seenChat?: Conversation;
  /** Present when a webhook's events started it, in place of a schedule. Their number and size grow as more join. */
  webhook?: { name: string; events: number; bytes: number };
  wake?: { reason: string };
  /** For a job without a message, the chat that gets its answer in place of `post`. */
  reportTo?: Conversation;
  /** Whose work it is, in a brain with people. */
  space?: string;
  task?: TaskOrigin;
}

export interface Job extends Item {
  state: JobState;
  agent: string;
  /** Who dispatches it: its assistant's name, `programs/`, or the identity of the process that asked for it. */
  dispatchGroup: string;
  /** The job inside whose run it was asked for. */
  parent: string | null;
  kind: RunKind;
  /** Whether a harness may have acted without leaving an answer. */
  started: 0 | 1;
  snapshot: string;
  request: JobRequest;
}

export interface NewJob {
  id?: string;
  dispatchGroup?: string;
  parent?: string;
  kind: RunKind;
  request: JobRequest;
  snapshot: Snapshot;
  /** Without one, the job waits for no other. */
  orderKey?: string;
}

const COLUMNS = `${ITEM_COLUMNS}, agent, lane AS dispatchGroup, parent, kind, started, snapshot, request`;

export function addJob(tx: Tx, job: NewJob): Job {
  const { id = newId(), kind, request, orderKey = id, parent = null } = job;
  const agent = job.snapshot.agent.name;
  const { dispatchGroup = dispatchGroupOf(agent) } = job;
  const pool = request.task ? "tasks" : pools[kind];
  const snapshot = saveSnapshot(tx, job.snapshot);
  const { rowId: seq } = sql(tx).run(
    `INSERT INTO jobs (id, agent, lane, parent, kind, pool, line, created, updated, snapshot, request)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, agent, dispatchGroup, parent, kind, pool, orderKey, tx.now, tx.now, snapshot, JSON.stringify(request)],
  );
  releaseNextJob(tx, orderKey);
  const columns = { seq, id, agent, dispatchGroup, parent, kind, orderKey, snapshot, request };
  return noteInChat(tx, { ...columns, ...untried(tx), state: "queued", started: 0 });
}

/** Gives a job to the agent of `snapshot`, with its request as it now stands. */
export function assignJob(tx: Tx, job: Job, snapshot: Snapshot): Job {
  const values = [snapshot.agent.name, saveSnapshot(tx, snapshot), JSON.stringify(job.request), job.seq];
  sql(tx).run("UPDATE jobs SET agent = ?, snapshot = ?, request = ? WHERE seq = ?", ...values);
  const assigned = getJob(tx, job.id);
  // A chat that an assistant holds stays with it, and would pass `handle` by.
  return programOf(assigned.agent) ? noteInChat(tx, assigned) : assigned;
}

function noteInChat(tx: Tx, job: Job): Job {
  const { channel, message } = job.request;
  if (channel && message) assignChat(tx, { channel, conversation: message.conversation }, job.agent, job.parent);
  return job;
}

/** Hands a job to another dispatcher: by default, to watch or update. */
export function moveToGroup(tx: Tx, job: Job, dispatchGroup = dispatchGroupOf(job.agent)): Job {
  sql(tx).run("UPDATE jobs SET lane = ? WHERE seq = ?", dispatchGroup, job.seq);
  return { ...job, dispatchGroup };
}

/** Lets the jobs behind this one go ahead without it. */
export function leaveOrder(tx: Tx, job: Job): void {
  sql(tx).run("UPDATE jobs SET line = id WHERE seq = ?", job.seq);
  releaseNextJob(tx, job.orderKey);
}

export function moveJob(tx: Tx, job: Job, move: Move<JobState>): Job {
  const moved = moveItem(tx, "jobs", job, move);
  releaseNextJob(tx, job.orderKey);
  return moved;
}

export function claimJob(tx: Tx, job: Job, owner: string): Job {
  if (job.started) setStarted(tx, job, false);
  return moveItem(tx, "jobs", { ...job, started: 0 }, { state: "running", owner, attempts: job.attempts + 1 });
}

/** Ends the wait of a job that is parked. One that still runs finds its answer by itself. */
export function resumeJob(tx: Tx, job: Job): void {
  if (job.state === "queued") sql(tx).run("UPDATE jobs SET due = 0, error = NULL WHERE seq = ?", job.seq);
}

export function setStarted(tx: Tx, job: Job, started: boolean): void {
  sql(tx).run("UPDATE jobs SET started = ? WHERE seq = ?", Number(started), job.seq);
}

/** Finishes a job that was cancelled while it ran. */
export function releaseCancelled(tx: Tx, job: Job): Job {
  sql(tx).run("UPDATE jobs SET owner = NULL, finished = ? WHERE seq = ?", tx.now, job.seq);
  releaseNextJob(tx, job.orderKey);
  return { ...job, owner: null };
}

/** Also saves its request as it now stands. */
export function replaceSnapshot(tx: Tx, job: Job, snapshot: Snapshot): Job {
  const hash = saveSnapshot(tx, snapshot);
  sql(tx).run("UPDATE jobs SET snapshot = ?, request = ? WHERE seq = ?", hash, JSON.stringify(job.request), job.seq);
  return { ...job, snapshot: hash };
}

/** Frees the oldest unfinished job with this key, unless an earlier answer is still on its way or in doubt. */
export function releaseNextJob(tx: Tx, orderKey: string): void {
  sql(tx).run(
    `UPDATE jobs SET held = 0
     WHERE seq = (SELECT min(seq) FROM jobs INDEXED BY jobs_in_line WHERE line = ?1 AND finished IS NULL) AND held
       AND NOT EXISTS (SELECT 1 FROM deliveries WHERE holds = ?1 AND state IN ('pending', 'sending', 'uncertain'))`,
    orderKey,
  );
}

/** For this folder's own queries. */
export function selectJobs(store: Reader, clause: string, ...values: (string | number)[]): Job[] {
  const rows = sql(store).all<Omit<Job, "request"> & { request: string }>(
    `SELECT ${COLUMNS} FROM jobs ${clause}`,
    ...values,
  );
  return rows.map((row) => ({ ...row, request: JSON.parse(row.request) as JobRequest }));
}

export function findJob(store: Reader, id: string | null | undefined): Job | undefined {
  return id ? selectJobs(store, "WHERE id = ?", id)[0] : undefined;
}

export function getJob(store: Reader, id: string): Job {
  const job = findJob(store, id);
  if (!job) throw new Error(`job ${id} is no longer in the queue`);
  return job;
}
