import { dropBody, loadBody, saveBody } from "./bodies.ts";
import { sql } from "./connection.ts";
import { blockerOf } from "./job-queries.ts";
import {
  claimJob,
  getJob,
  type Job,
  moveJob,
  releaseCancelled,
  replaceSnapshot,
  selectJobs,
  setStarted,
} from "./jobs.ts";
import { currentQuestion } from "./questions.ts";
import { remoteTurns } from "./remote-turns.ts";
import { loadSnapshot } from "./snapshots.ts";
import type { Reader, Tx } from "./store.ts";

// A follower is a job whose message shares the turn of an earlier job, its leader. From then on it does as that does.

export interface Follower {
  job: Job;
  /** What the agent is told that its message says. */
  text: string;
}

/** Oldest first. */
export function followersOf(store: Reader, leader: Job): Follower[] {
  return (loadBody(store, leader, "followers") ?? []).map(({ id, text }) => ({ job: getJob(store, id), text }));
}

/** The job itself, unless it follows another. */
export function leaderOf(store: Reader, job: Job): Job {
  const first = blockerOf(store, job);
  return first && loadBody(store, first, "followers")?.some(({ id }) => id === job.id) ? first : job;
}

export function nextInOrder(store: Reader, { orderKey, seq }: Job): Job | undefined {
  const clause = "INDEXED BY jobs_in_line WHERE line = ? AND finished IS NULL AND seq > ? ORDER BY seq LIMIT 1";
  return selectJobs(store, clause, orderKey, seq)[0];
}

/** Claims a queued job for its leader's owner, and marks it as started. */
export function addFollower(tx: Tx, leader: Job, { job, text }: Follower): void {
  saveBody(tx, leader, "followers", [...(loadBody(tx, leader, "followers") ?? []), { id: job.id, text }]);
  setStarted(tx, claimJob(tx, job, leader.owner ?? ""), true);
}

/** For one whose message never reached the model. It waits for a turn of its own, and has used up no attempt. */
export function removeFollower(tx: Tx, leader: Job, id: string): void {
  const others = (loadBody(tx, leader, "followers") ?? []).filter((one) => one.id !== id);
  saveBody(tx, leader, "followers", others);
  const job = getJob(tx, id);
  setStarted(tx, job, false);
  if (job.state === "cancelled") releaseCancelled(tx, job);
  else moveJob(tx, job, { state: "queued", owner: null, attempts: job.attempts - 1 });
}

/** At the start of another attempt. Those that a draft, a question or a turn on a worker covers stay, and the others may join anew. */
export function reclaimFollowers(tx: Tx, leader: Job): void {
  const followers = followersOf(tx, leader);
  const saved = loadBody(tx, leader, "draft") ?? currentQuestion(tx, leader.id);
  const onWorker = remoteTurns.load(tx, leader.id) ? followers.length : 0;
  const answered = saved ? (saved.followers ?? 0) : onWorker;
  dropBody(tx, leader, "followers");
  // A retry, or a mended program, has given the leader today's settings.
  for (const { job } of followers) replaceSnapshot(tx, job, loadSnapshot(tx, leader.snapshot));
  for (const follower of followers.slice(0, answered)) addFollower(tx, leader, follower);
}

/** Gives the followers the state of their leader, which has just moved. The owner is told of the leader alone. */
export function moveFollowers(tx: Tx, leader: Job): Job[] {
  const { state, owner, error, attempts, attemptsBeforeRetry } = leader;
  return followersOf(tx, leader).map(({ job }) => {
    if (job.state === "cancelled") return owner === null ? releaseCancelled(tx, job) : job;
    if (job.state === state) return job;
    if (state === "done") saveBody(tx, job, "answer", { text: "", record: null, leader: leader.id });
    const moved = moveJob(tx, job, { state, error, attempts, attemptsBeforeRetry, owner: job.owner && owner });
    sql(tx).run("UPDATE jobs SET told = 1 WHERE seq = ?", job.seq);
    return moved;
  });
}
