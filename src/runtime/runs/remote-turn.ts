import type { Agent } from "../../config/agent.ts";
import { NO_ENGINE } from "../../config/engine.ts";
import type { Outcome } from "../../harnesses/harness.ts";
import { loadBody } from "../../queue/bodies.ts";
import { followersOf, removeFollower } from "../../queue/followers.ts";
import { findJob, getJob, type Job, setStarted } from "../../queue/jobs.ts";
import { currentQuestion } from "../../queue/questions.ts";
import { type RemoteTurn, remoteTurns, type TurnPlace } from "../../queue/remote-turns.ts";
import type { Reader, Store, Tx } from "../../queue/store.ts";
import type { Pools } from "../../remote/brain/pools.ts";
import type { Reservation } from "../../remote/brain/reservation.ts";
import { Failure, type Fault, partsOf, withParts } from "../../system/failure.ts";
import { SECOND } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import type { AttemptResult } from "./settle.ts";

// What a run does differently when its turn is on another machine.

type Dependencies = Needs<"config" | "store" | "pools">;

/** The job cannot go on now, for want of the engine or of a worker. */
export class Postponed extends Failure {}

/** The same in mid-turn. The turn runs on without us. */
export class LeftRunning extends Postponed {
  constructor({ worker }: TurnPlace, why: Fault) {
    super({ ...why, cause: `the answer is still to come from the worker ${worker}, since ${why.cause}` });
  }
}

export function resultOfPostponing(
  { store, clock, stopping }: Needs<"store" | "clock" | "stopping">,
  job: Job,
  error: Postponed,
): AttemptResult {
  if (error instanceof LeftRunning && currentQuestion(store, job.id) && !job.request.spawned) return { isParked: true };
  // A further attempt would not know that a turn which it cannot collect may have acted.
  const isDoubtful = getJob(store, job.id).started && !turnToCollect(store, job);
  if (isDoubtful) return { failure: { kind: "doubtful", error: error.message } };
  // A short outage costs little time, and a long one few tries.
  const after = Math.min(Math.max((clock.now() - job.created) / 10, 2 * SECOND), 30 * SECOND);
  return { failure: { kind: "waiting", ...withParts(partsOf(error)), after: stopping.aborted ? 0 : after } };
}

async function withPools<Result>({ config, pools }: Dependencies, work: (pools: Pools) => Promise<Result>) {
  if (!config().engine) throw new Failure(NO_ENGINE);
  try {
    return await work(await pools.open());
  } catch (error) {
    throw new Postponed(partsOf(error));
  }
}

/** Comes before a job's gate and hooks, which should not run at each try while its pool is empty. */
export async function requireWorker(runtime: Dependencies, job: Job, pool: string): Promise<void> {
  const needsTurn = !turnToCollect(runtime.store, job) && !loadBody(runtime.store, job, "draft");
  if (needsTurn) await withPools(runtime, (pools) => pools.requireWorker(pool));
}

/** Waits for a worker to take a job's next turn: that of its session, or of its parent, if that one is there. */
export function reserveWorker(
  { runtime, job, signal }: { runtime: Dependencies; job: Job; signal: AbortSignal },
  pool: string,
  home: string | undefined,
): Promise<Reservation> {
  const { store } = runtime;
  const parent = job.request.spawned && job.parent ? remoteTurns.load(store, job.parent) : undefined;
  const earlier = remoteTurns.load(store, job.id);
  return withPools(runtime, async (pools) => {
    if (earlier) await pools.abandon(earlier.place);
    return pools.reserve({ pool, worker: home ?? parent?.place.worker, isNested: parent !== undefined }, signal);
  });
}

export function rejoinWorker(runtime: Dependencies, { place }: RemoteTurn): Promise<Reservation> {
  return withPools(runtime, (pools) => pools.rejoin(place)).catch((error) => {
    throw error instanceof Postponed ? new LeftRunning(place, partsOf(error)) : error;
  });
}

/** The engine keeps a result until it is on disk here, so that a power cut costs no answer. */
export async function releaseWorker({ store }: Needs<"store">, worker: Reservation, isSaved: boolean): Promise<void> {
  const isOnDisk =
    isSaved &&
    (await store.durable().then(
      () => true,
      () => false,
    ));
  worker.release({ keep: !isOnDisk });
}

/** The turn that an earlier attempt left on a worker, if the job is to go on with it. */
export function turnToCollect(store: Reader, job: Job): RemoteTurn | undefined {
  const turn = remoteTurns.load(store, job.id);
  return turn && isCollectable(store, job, turn.number) ? turn : undefined;
}

/** At the start of an attempt, whose claim has cleared the mark that the job may have acted. */
export function reclaimTurn(store: Store, job: Job): RemoteTurn | undefined {
  const left = turnToCollect(store, job);
  if (!left) return undefined;
  const place = { ...left.place, rejoins: (left.place.rejoins ?? 0) + 1 };
  return store.commit((tx) => {
    setStarted(tx, job, true);
    return remoteTurns.save(tx, job.id, { ...left, place });
  });
}

/** One that stands at a question is resumed from there, and a sub-agent's has nobody left to answer. */
function isCollectable(store: Reader, job: Job, number: number | undefined): boolean {
  return number !== undefined && !job.request.spawned && !currentQuestion(store, job.id);
}

/** A message that was on its way when the turn was left gets a turn of its own, unless the worker took it. */
export function dropUnsteered(tx: Tx, job: Job, left: RemoteTurn, { steered }: Outcome): void {
  if (steered === undefined) return;
  for (const follower of followersOf(tx, job).slice(left.followers + steered)) removeFollower(tx, job, follower.job.id);
}

/** Whether a turn is to run on, for the next watch, when this one is asked to end. */
export function mayLeave(runtime: Needs<"store" | "stopping" | "isWatch">, job: Job, number?: number): boolean {
  const { store, stopping, isWatch = false } = runtime;
  return isWatch && stopping.aborted && getJob(store, job.id).state === "running" && isCollectable(store, job, number);
}

/** Ends the turns that nobody will collect, as of a job that was cancelled while watch was away. */
export async function abandonUnwanted({ store, pools }: Dependencies): Promise<void> {
  for (const turn of remoteTurns.list(store)) {
    const job = findJob(store, turn.job);
    const isWanted = job && (job.owner !== null || (job.state === "queued" && isCollectable(store, job, turn.number)));
    if (isWanted) continue;
    await (await pools.open()).abandon(turn.place);
    store.commit((tx) => {
      if (remoteTurns.load(tx, turn.job)?.place.turn === turn.place.turn) remoteTurns.drop(tx, turn.job);
    });
  }
}

/** A sandbox opens only the files that were there at its start, and a worker fetches only those. */
export function getsFilesAtStart({ sandbox, runs_on: pool }: Agent): boolean {
  return Boolean(sandbox || pool);
}
