import type { Config } from "../../config/schema.ts";
import { releaseDue } from "../../queue/items.ts";
import { blockerOf, getJob, type Job, moveToGroup, selectJobs } from "../../queue/jobs.ts";
import { needsPerson } from "../../queue/states.ts";
import { onDoorbell, ringDoorbell } from "../../system/doorbell.ts";
import { SECOND } from "../../system/time.ts";
import type { RuntimeEvent } from "../jobs/events.ts";
import { admitLocally, type LocalMessage } from "../jobs/local-message.ts";
import { stopCancelled } from "../runs/attempt.ts";
import { Dispatcher } from "./dispatcher.ts";
import { recover } from "./recover.ts";
import { createRuntime, guarded, type Runtime, type RuntimeOptions } from "./runtime.ts";

interface Followed {
  settled: Promise<Job>;
  resolve(job: Job): void;
}

interface CallerOptions {
  /** Inside another run, whose worker's slot it borrows. */
  oneAtATime?: boolean;
  /** For a person at a terminal, who should hear of a wait and not sit through it. */
  isImpatient?: boolean;
}

/**
 * A process that runs its own jobs, and so needs no watch. They stand in a lane named after it, which passes to watch
 * when it ends.
 */
export class Caller {
  readonly runtime: Runtime;
  readonly #dispatcher: Dispatcher;
  readonly #manner: CallerOptions;
  readonly #followed = new Map<string, Followed>();
  #recovered: Promise<void> | undefined;
  /** Keeps the process alive while it has jobs. */
  #ticker: NodeJS.Timeout | undefined;

  constructor(options: RuntimeOptions, manner: CallerOptions = {}) {
    const config = () => (manner.oneAtATime ? withOneWorker(options.config()) : options.config());
    this.runtime = createRuntime({
      ...options,
      config,
      report: (event) => {
        options.report(event);
        this.#notice(event);
      },
    });
    this.#manner = manner;
    this.#dispatcher = new Dispatcher(this.runtime);
    this.#dispatcher.lanes = [this.runtime.processes.self];
    onDoorbell(this.runtime.brain.stateDir, () => this.#followed.size > 0 && this.#look(), this.runtime.stopping);
  }

  /** Commits a message's job and starts on it. An `id` that is known gives back that job. */
  async submit(local: LocalMessage): Promise<Job> {
    const { queue, processes } = this.runtime;
    this.#recovered ??= recover(this.runtime);
    await this.#recovered;
    const job = queue.transaction(() => {
      const [known] = selectJobs(queue, "WHERE id = ?", local.id ?? "");
      return known ?? admitLocally(this.runtime, { ...local, lane: processes.self });
    });
    void this.settled(job.id);
    return job;
  }

  /** Resolves once the job has ended, or cannot go on without a person. Never rejects. */
  settled(id: string): Promise<Job> {
    const known = this.#followed.get(id);
    if (known) return known.settled;
    let resolve: Followed["resolve"] = () => {};
    const settled = new Promise<Job>((resolver) => {
      resolve = resolver;
    });
    this.#followed.set(id, { settled, resolve });
    this.#ticker ??= setInterval(() => void this.#tick(), SECOND);
    this.#review(id);
    this.#dispatcher.pump();
    return settled;
  }

  drained(): Promise<void> {
    return this.#dispatcher.drained();
  }

  #notice(event: RuntimeEvent): void {
    if (event.event !== "job") return;
    // A failure can strand the later jobs of its chat.
    for (const id of event.state === "done" ? [event.job] : [...this.#followed.keys()]) this.#review(id);
  }

  async #tick(): Promise<void> {
    await guarded(this.runtime, "queue", () => recover(this.runtime));
    await this.#look();
  }

  #look(): Promise<void> {
    return guarded(this.runtime, "calls", () => {
      stopCancelled(this.runtime);
      releaseDue(this.runtime.queue, this.runtime.clock.now());
      for (const id of [...this.#followed.keys()]) this.#review(id);
      this.#dispatcher.pump();
    });
  }

  #review(id: string): void {
    if (!this.#followed.has(id)) return;
    const job = getJob(this.runtime.queue, id);
    if (this.#isInProgress(job)) this.#adopt(job);
    else this.#letGo(job);
  }

  #letGo(job: Job): void {
    if (job.state === "queued") moveToGroup(this.runtime.queue, job);
    this.#followed.get(job.id)?.resolve(job);
    this.#followed.delete(job.id);
    if (this.#followed.size > 0) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    ringDoorbell(this.runtime.brain.stateDir);
  }

  #isInProgress(job: Job): boolean {
    if (job.owner !== null) return true;
    if (job.state !== "queued" || this.runtime.stopping.aborted) return false;
    const blocker = blockerOf(this.runtime.queue, job);
    return !(blocker && needsPerson(blocker)) && !(this.#manner.isImpatient && job.due > 0);
  }

  /** Takes over a job that an earlier process left, or the one ahead of it, which nobody else might run. */
  #adopt(job: Job): void {
    const { queue, processes } = this.runtime;
    const head = blockerOf(queue, job) ?? job;
    if (head.state === "queued" && head.lane !== processes.self && !processes.isAlive(head.lane)) {
      moveToGroup(queue, head, processes.self);
    }
  }
}

function withOneWorker(config: Config): Config {
  return { ...config, workers: { ...config.workers, programs: 1 } };
}
