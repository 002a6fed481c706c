import { skipWaits } from "../../queue/items.ts";
import { Failure } from "../../system/failure.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { reopenLostWindows } from "../background/lost-records.ts";
import { findPeriodic, loadPeriodicProgress } from "../background/periodic.ts";
import { findConcerns } from "../reports/concerns.ts";
import { type Trouble, type TroubleKind, troublesAmong } from "../reports/troubles.ts";
import type { Runtime } from "./runtime.ts";

// What a person can do about a trouble without an editor or a terminal.

/** A trouble as the person saw it. */
export interface Seen {
  kind: string;
  name: string;
  failed?: string;
}

type Try = (runtime: Runtime, name: string) => void;

const tryChannel: Try = ({ retries }, name) => retries?.tryChannel(name);
const tryPeriodic: Try = ({ retries }, name) => retries?.tryPeriodic(name);

const TRIES: Partial<Record<TroubleKind, Try>> = {
  paused: ({ steering }) => steering?.resume(),
  stream: tryChannel,
  read: tryChannel,
  sensor: tryPeriodic,
  routine: tryPeriodic,
  "lost-records": collectLost,
  waiting: ({ store }, name) => store.commit((tx) => skipWaits(tx, "jobs", name)),
  unsent: ({ store }, name) => store.commit((tx) => skipWaits(tx, "deliveries", name)),
};

/** Starts the next try at once. How that ends shows in the next look at the troubles. */
export function tryNow(runtime: Runtime, seen: Seen): void {
  const { kind } = requireStanding(runtime, seen);
  const attempt = TRIES[kind];
  if (!attempt) throw new Failure("another try cannot fix that");
  attempt(runtime, seen.name);
  signalQueueChange(runtime.brain.stateDir);
}

function requireStanding(runtime: Runtime, seen: Seen): Trouble {
  const troubles = troublesAmong(runtime, findConcerns(runtime).concerns);
  const trouble = troubles.find(({ kind, name }) => kind === seen.kind && name === seen.name);
  if (!trouble) throw new Failure("that is no longer wrong, so nothing was done");
  if (trouble.failed !== seen.failed)
    throw new Failure("it has been tried since, so nothing was done; look at it again");
  return trouble;
}

function collectLost(runtime: Runtime, name: string): void {
  const periodic = findPeriodic(runtime.config(), name);
  if (!periodic) return;
  const { lostSince } = reopenLostWindows(runtime, periodic, loadPeriodicProgress(runtime, periodic));
  runtime.retries?.tryPeriodic(name, lostSince);
}
