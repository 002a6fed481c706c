import type { Channel } from "../../channels/channel.ts";
import { openChannel } from "../../channels/open.ts";
import type { Brain } from "../../config/brain.ts";
import { declared } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { Hosts } from "../../programs/hosts.ts";
import { openQueue, type Queue } from "../../queue/open.ts";
import { type Clock, systemClock } from "../../system/clock.ts";
import { describe } from "../../system/failure.ts";
import { type Processes, systemProcesses } from "../../system/processes.ts";
import { isPassing } from "../../system/sqlite.ts";
import { SECOND } from "../../system/time.ts";
import type { RuntimeEvent } from "../jobs/events.ts";
import { Problems } from "../jobs/problems.ts";

/** Everything that the runtime's operations touch. */
export interface Runtime {
  brain: Brain;
  /** The settings in force. Throws a Failure when there are none. */
  config(): Config;
  /** Opened at first use, so work that needs no queue never fails for want of one. */
  readonly queue: Queue;
  clock: Clock;
  processes: Processes;
  channel(name: string): Channel;
  report(event: RuntimeEvent): void;
  problems: Problems;
  hosts: Hosts;
  /** What stops each attempt of this process, by job id. */
  attempts: Map<string, AbortController>;
  /** Present in the processes that dream, which are watch and update. */
  dreamer?: { catchUp(): Promise<void> };
  /** Aborts when the process is asked to end. */
  stopping: AbortSignal;
  /** How many times a commit that must not be lost is tried on a full or busy disk. */
  maxTries: number;
}

export type RuntimeOptions = Pick<Runtime, "brain" | "config" | "report" | "stopping"> &
  Partial<Pick<Runtime, "clock" | "processes" | "channel" | "maxTries">>;

export function createRuntime(options: RuntimeOptions): Runtime {
  const { brain, config, report, processes = systemProcesses(brain) } = options;
  let queue: Queue | undefined;
  return {
    clock: systemClock,
    maxTries: 10,
    channel: (name) => openChannel({ brain, processes, name }, declared(config().channels, "channel", name)),
    ...options,
    processes,
    problems: new Problems(report),
    hosts: new Hosts(brain, processes),
    attempts: new Map(),
    get queue() {
      queue ??= openQueue(brain.stateDir);
      return queue;
    },
  };
}

/** Commits the result of something that has already happened, and so holds on to it while the disk is full. */
export async function commitWithRetry<T>(
  runtime: Runtime,
  work: (now: number) => T,
  { flush = true } = {},
): Promise<T> {
  const commit = () => runtime.queue.transaction(() => work(runtime.clock.now()));
  for (let tries = 1; ; tries++) {
    try {
      const result = flush ? commit() : runtime.queue.withoutFlush(commit);
      runtime.problems.clear("pass", "commit");
      return result;
    } catch (error) {
      if (!isPassing(error) || runtime.stopping.aborted || tries >= runtime.maxTries) throw error;
      runtime.problems.raise("pass", "commit", describe(error));
      await runtime.clock.sleep(SECOND, runtime.stopping);
    }
  }
}

/** Runs one part of a pass. Its failure becomes a problem, and stops no other part. */
export async function guarded(runtime: Runtime, subject: string, work: () => unknown): Promise<void> {
  try {
    await work();
    runtime.problems.clear("pass", subject);
  } catch (error) {
    runtime.problems.raise("pass", subject, describe(error));
  }
}
