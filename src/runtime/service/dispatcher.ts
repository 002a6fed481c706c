import { claimDelivery, type Delivery, nextDelivery } from "../../queue/deliveries.ts";
import { claimJob, type Job, nextJob, type Pool } from "../../queue/jobs.ts";
import { describe } from "../../system/failure.ts";
import { deliver } from "../outbox/deliver.ts";
import { attempt } from "../runs/attempt.ts";
import { guarded, type Runtime } from "./runtime.ts";

const POOLS: Pool[] = ["reactive", "proactive", "programs"];

/** Keeps the workers busy with whatever the queue has ready. */
export class Dispatcher {
  /** Whose work it may start. The empty lane is for sends that belong to no agent. */
  lanes: string[] = [];
  readonly #runtime: Runtime;
  readonly #mayStart: () => boolean;
  readonly #maySpeak: () => boolean;
  readonly #running = { reactive: 0, proactive: 0, programs: 0, channels: 0 };
  readonly #tasks = new Set<Promise<unknown>>();

  /** While `mayStart` is false, notices and reminders still go out if `maySpeak` is true. */
  constructor(runtime: Runtime, mayStart = () => true, maySpeak = mayStart) {
    this.#maySpeak = maySpeak;
    this.#runtime = runtime;
    this.#mayStart = mayStart;
  }

  /** Starts all that can start now. It is called again whenever some work ends. */
  pump(): void {
    const { stopping, problems } = this.#runtime;
    if (stopping.aborted || this.lanes.length === 0) return;
    const mayStart = this.#mayStart();
    try {
      if (mayStart || this.#maySpeak()) untilNone(() => this.#startDelivery(!mayStart));
      if (mayStart) for (const pool of POOLS) untilNone(() => this.#startJob(pool));
      problems.clear("pass", "dispatch");
    } catch (error) {
      problems.raise("pass", "dispatch", describe(error));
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
    if (this.#running[pool] >= config().workers[pool]) return false;
    const find = () => nextJob(queue, pool, this.lanes);
    const claim = (next: Job) => claimJob(queue, next, processes.self, clock.now());
    // The claim is flushed with the commit that comes before the harness starts.
    const job = find() && queue.withoutFlush(() => this.#claim(find, claim));
    if (job) this.#track(pool, () => attempt(this.#runtime, job));
    return job !== undefined;
  }

  #startDelivery(onlyNotices: boolean): boolean {
    const { queue, processes, clock, config } = this.#runtime;
    if (this.#running.channels >= config().workers.channels) return false;
    const find = () => nextDelivery(queue, this.lanes, onlyNotices);
    const claim = (next: Delivery) => claimDelivery(queue, next, processes.self, clock.now());
    const delivery = find() && this.#claim(find, claim);
    if (!delivery) return false;
    this.#track("channels", () => deliver(this.#runtime, delivery));
    return true;
  }

  /** Looks again under the lock. Callers look first without it, so an idle pass never waits for another writer. */
  #claim<Item>(find: () => Item | undefined, claim: (item: Item) => Item): Item | undefined {
    return this.#runtime.queue.transaction(() => {
      const item = find();
      return item && claim(item);
    });
  }

  #track(pool: Pool | "channels", work: () => Promise<unknown>): void {
    this.#running[pool]++;
    const task = guarded(this.#runtime, "work", work).then(() => {
      this.#running[pool]--;
      this.#tasks.delete(task);
      this.pump();
    });
    this.#tasks.add(task);
  }
}

function untilNone(startOne: () => boolean): void {
  let hasStarted = startOne();
  while (hasStarted) hasStarted = startOne();
}
