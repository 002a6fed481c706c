import type { Agent } from "../../../config/agent.ts";
import type { Job } from "../../../queue/jobs.ts";
import type { Tx } from "../../../queue/store.ts";
import type { Needs } from "../../jobs/context.ts";
import type { PendingWrite } from "../../jobs/pending-writes.ts";

export type ChangeContext = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report">;

/** The run whose change it is. */
export interface ChangingRun {
  runtime: ChangeContext;
  agent: Agent;
  job: Job;
}

interface Committed<Undo> {
  /** Takes the place of the staged receipt, which an output guard has seen. So it holds none of the model's words. */
  receipt?: string;
  undo?: Undo;
  /** A file to write once the commit is durable. */
  write?: PendingWrite;
}

interface Undone {
  /** How things stand now, where the receipt would not show that. */
  outcome?: string;
  write?: PendingWrite;
}

/**
 * One kind of thing that tools can change. `Data` and `Undo` are JSON.
 * `commit` and `undo` run inside a commit, which may be tried again, so they change nothing outside the queue.
 * When things no longer stand as they did, each throws a Failure before it writes anything, and the chat is told why.
 */
export interface ChangeKind<Data = unknown, Undo = unknown> {
  name: string;
  /** Gives the data with each text that it would send later passed through `guard`. */
  screen?(data: Data, guard: (text: string) => Promise<string>): Promise<Data>;
  commit(tx: Tx, run: ChangingRun, data: Data): Committed<Undo>;
  undo?(tx: Tx, runtime: ChangeContext, saved: Undo): Undone | undefined;
}
