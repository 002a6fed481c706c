import { claimDelivery, nextDelivery } from "../queue/deliveries.ts";
import { claimJob, getJob, type Job, nextJob, type Pool } from "../queue/jobs.ts";
import { describe } from "../system/failure.ts";
import { attempt } from "./attempt.ts";
import { deliver } from "./deliver.ts";
import { guarded, type Runtime } from "./runtime.ts";

const POOLS: Pool[] = ["reactive", "proactive", "programs"];

/** Keeps the workers busy with whatever the queue has ready. */
export class Dispatcher {
  /** Whose work it may start. An empty name stands for sends that belong to no agent. */
  agents: string[] = [];
  readonly #runtime: Runtime;
  readonly #mayStart: () => boolean;
  readonly #running = new Map<Job, AbortController>();
  readonly #tasks = new Set<Promise<unknown>>();
  #sending = 0;

  constructor(runtime: Runtime, mayStart = () => true) {
    this.#runtime = runtime;
    this.#mayStart = mayStart;
    runtime.stopping.addEventListener("abort", () => {
      for (const stop of this.#running.values()) stop.abort();
    });
  }

  /** Starts all that can start now. It is called again whenever some work ends. */
  pump(): void {
    const { stopping, problems } = this.#runtime;
    if (stopping.aborted || this.agents.length === 0 || !this.#mayStart()) return;
    try {
      while (this.#startDelivery());
      for (const pool of POOLS) while (this.#startJob(pool));
      problems.clear("pass", "dispatch");
    } catch (error) {
      problems.raise("pass", "dispatch", describe(error));
    }
  }

  /** Runs a job that the caller has claimed. */
  run(job: Job): Promise<Job> {
    const stop = new AbortController();
    if (this.#runtime.stopping.aborted) stop.abort();
    this.#running.set(job, stop);
    return attempt(this.#runtime, job, stop.signal).finally(() => this.#running.delete(job));
  }

  /** Ends the harnesses of jobs that were cancelled while they ran. */
  stopCancelled(): void {
    for (const [job, stop] of this.#running) {
      if (getJob(this.#runtime.queue, job.id).state === "cancelled") stop.abort();
    }
  }

  get busy(): boolean {
    return this.#tasks.size > 0;
  }

  async drained(): Promise<void> {
    while (this.busy) await Promise.all(this.#tasks);
  }

  #startJob(pool: Pool): boolean {
    const { queue, processes, clock, config } = this.#runtime;
    const atWork = [...this.#running.keys()].filter((job) => job.pool === pool).length;
    if (atWork >= config().workers[pool]) return false;
    const job = this.#claim(
      () => nextJob(queue, pool, this.agents),
      (next) => claimJob(queue, next, processes.self, clock.now()),
    );
    if (job) this.#track(() => this.run(job));
    return job !== undefined;
  }

  #startDelivery(): boolean {
    const { queue, processes, clock, config } = this.#runtime;
    if (this.#sending >= config().workers.channels) return false;
    const delivery = this.#claim(
      () => nextDelivery(queue, this.agents),
      (next) => claimDelivery(queue, next, processes.self, clock.now()),
    );
    if (!delivery) return false;
    this.#sending++;
    this.#track(() => deliver(this.#runtime, delivery).finally(() => this.#sending--));
    return true;
  }

  /** Looks before it locks, so an idle pass never waits for another writer. */
  #claim<Item>(find: () => Item | undefined, claim: (item: Item) => Item): Item | undefined {
    if (!find()) return undefined;
    return this.#runtime.queue.transaction(() => {
      const item = find();
      return item && claim(item);
    });
  }

  #track(work: () => Promise<unknown>): void {
    const task = guarded(this.#runtime, "work", work).then(() => {
      this.#tasks.delete(task);
      this.pump();
    });
    this.#tasks.add(task);
  }
}
