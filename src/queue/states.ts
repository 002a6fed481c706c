import type { Fault } from "../system/failure.ts";
import { backoff, SECOND } from "../system/time.ts";

export type JobState = "queued" | "running" | "done" | "failed" | "uncertain" | "cancelled";
export type DeliveryState = "pending" | "sending" | "delivered" | "failed" | "uncertain" | "cancelled";

/** Every legal move. Only a restored backup makes an item uncertain without an attempt. */
const transitions = {
  jobs: {
    queued: ["running", "failed", "uncertain", "cancelled"],
    running: ["queued", "done", "failed", "uncertain", "cancelled"],
    failed: ["queued", "uncertain", "cancelled"],
    uncertain: ["queued", "cancelled"],
    done: [],
    cancelled: [],
  } satisfies Record<JobState, JobState[]>,
  deliveries: {
    pending: ["sending", "uncertain", "cancelled"],
    sending: ["pending", "delivered", "failed", "uncertain"],
    failed: ["pending", "uncertain", "cancelled"],
    uncertain: ["pending", "cancelled"],
    delivered: [],
    cancelled: [],
  } satisfies Record<DeliveryState, DeliveryState[]>,
};

export type Table = keyof typeof transitions;

export function canMove(table: Table, from: string, to: string): boolean {
  const moves: Record<string, string[]> = transitions[table];
  return moves[from]?.includes(to) ?? false;
}

export function needsPerson({ state }: { state: string }): boolean {
  return state === "failed" || state === "uncertain";
}

const MAX_ATTEMPTS = 20;
export const WAIT = 10 * SECOND;

/** Why an attempt at a job or a delivery did not succeed. */
export interface AttemptFailure {
  /**
   * - `waiting`: it could not be tried yet, which uses up no attempt.
   * - `harmless`: it failed before anything acted.
   * - `doubtful`: it failed, and may have acted.
   * - `escalated`: like `doubtful`, but a hook wants a person to look.
   * - `final`: another try would not help.
   */
  kind: "waiting" | "harmless" | "doubtful" | "escalated" | "final";
  error: string;
  /** The error of a job that waits, in parts, when it has a remedy. */
  parts?: Fault;
  /** Milliseconds until the next try, in place of the usual wait. */
  after?: number;
}

type RetryDecision = { next: "retry"; delay: number; error: string } | { next: "failed" | "uncertain"; error: string };

/** The one retry rule. `tries` counts the attempts since a person last asked, this one included. */
export function decideRetry({ kind, error, after }: AttemptFailure, tries: number, idempotent: boolean): RetryDecision {
  if (kind === "waiting") return { next: "retry", delay: after ?? WAIT, error };
  if (kind === "final") return { next: "failed", error };
  if (kind === "escalated" || (kind === "doubtful" && !idempotent)) return { next: "uncertain", error };
  if (tries >= MAX_ATTEMPTS) return { next: "failed", error: `${error}; gave up after ${MAX_ATTEMPTS} attempts` };
  return { next: "retry", delay: after ?? backoff(tries, 2 * SECOND, 300 * SECOND), error };
}
