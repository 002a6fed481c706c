import { releaseDue, releaseWaiting } from "../../queue/items.ts";
import { claimJob, type Job } from "../../queue/jobs.ts";
import { type Lease, releaseLeases, takeLeases } from "../../queue/leases.ts";
import type { Tx } from "../../queue/store.ts";
import { ABILITIES } from "../abilities/all.ts";
import { ProgramOrders } from "../abilities/programs/orders.ts";
import type { SensorWait } from "../background/sensor-wait.ts";
import { Scheduler } from "../intake/schedules.ts";
import { tellOfQueue } from "../outbox/queue-notices.ts";
import { type AttemptOptions, attempt, stopCancelled } from "../runs/attempt.ts";
import { Dispatcher, type Permits } from "./dispatcher.ts";
import { guarded, type Runtime } from "./runtime.ts";

const ALWAYS: Permits = { mayStart: () => true, mayNotify: () => true };

interface EngineOptions {
  permits?: Permits;
  /** Those that it dispatches without a lease, since no other process would. */
  groups?: string[];
  /** For a process that collects beside its runs. */
  sensorWait?: SensorWait;
}

/** Moves the queue's work along for one process: watch, update, or one that runs its own jobs. */
export class Engine {
  readonly #runtime: Runtime;
  readonly #permits: Permits;
  readonly #dispatcher: Dispatcher;
  readonly #programOrders: ProgramOrders;
  readonly #leased = new Set<string>();
  readonly #scheduler: Scheduler;
  readonly #reminderScheduler: Scheduler;

  constructor(runtime: Runtime, { permits = ALWAYS, groups = [], sensorWait }: EngineOptions = {}) {
    this.#runtime = runtime;
    this.#permits = permits;
    this.#dispatcher = new Dispatcher(runtime, permits);
    this.#dispatcher.groups = groups;
    this.#scheduler = new Scheduler(runtime, { sensorWait });
    this.#programOrders = new ProgramOrders(runtime);
    this.#reminderScheduler = new Scheduler(runtime, { serves: ({ saved }) => saved?.text !== undefined });
    runtime.dispatch = () => this.dispatch();
  }

  get groups(): string[] {
    return this.#dispatcher.groups;
  }

  get busy(): boolean {
    return this.#dispatcher.busy;
  }

  get runsTask(): boolean {
    return this.#dispatcher.runsTask;
  }

  /** Dispatches these groups from now on, but for those that another process holds. Gives that one's leases. */
  lease(groups: string[], command: Lease["command"]): Lease[] {
    const { store, processes } = this.#runtime;
    const wanted = groups
      .filter((one) => !this.#leased.has(one))
      .map((agent) => ({ agent, owner: processes.self, command }));
    const held = wanted.length > 0 ? store.commit((tx) => takeLeases(tx, wanted, processes.isAlive)) : [];
    for (const { agent } of wanted) if (!held.some((lease) => lease.agent === agent)) this.#leased.add(agent);
    this.#dispatcher.groups = groups.filter((one) => this.#leased.has(one));
    return held;
  }

  releaseLeases(): void {
    const { store, processes } = this.#runtime;
    store.commit((tx) => releaseLeases(tx, processes.self));
  }

  /** One look at the clock and the queue: ends what was cancelled, frees what has waited, and starts what can start. */
  tick(): void {
    const runtime = this.#runtime;
    stopCancelled(runtime);
    releaseDue(runtime.store, runtime.clock.now());
    if (this.#leased.size > 0 && this.#permits.mayNotify()) {
      tellOfQueue(runtime);
      this.#sendDue();
    }
    this.dispatch();
    void this.#carryOutOrders();
    void guarded(runtime, "flush", () => this.#flush());
  }

  /** Makes jobs of the schedules and wakes that are due. */
  admitDue(groups = this.groups): void {
    this.#scheduler.admitDue(groups);
    for (const ability of ABILITIES) ability.admitDue?.(this.#runtime, groups);
  }

  /** In place of `admitDue` while no run may start, since a repeating reminder needs none. */
  admitReminders(): void {
    if (this.#permits.mayNotify()) this.#reminderScheduler.admitDue(this.groups);
  }

  /** Starts what is ready, as when a job has just been admitted. */
  dispatch(): void {
    const { queueListeners } = this.#runtime;
    if (queueListeners.size > 0 && this.#permits.mayStart()) for (const look of [...queueListeners]) look();
    this.#dispatcher.pump();
  }

  /** In place of ticks, for a process that ends: runs all that can run now, dreams, and tells of what went wrong. */
  async runDue(): Promise<void> {
    const { store, clock, dreamer } = this.#runtime;
    store.commit(releaseWaiting);
    releaseDue(store, clock.now());
    await this.#runReady();
    await dreamer?.catchUp();
    tellOfQueue(this.#runtime);
    await this.#runReady();
  }

  /** Makes one attempt at the job that `admit` makes, without waiting for a worker. It is ours from its first commit. */
  runNow(admit: (tx: Tx) => Job, options?: AttemptOptions): Promise<Job> {
    const { store, processes } = this.#runtime;
    const job = store.commit((tx) => claimJob(tx, admit(tx), processes.self));
    return attempt(this.#runtime, job, options);
  }

  /** Resolves once nothing runs or can start, and all that was done is on disk. */
  async drain(): Promise<void> {
    await this.#dispatcher.drained();
    await this.#carryOutOrders();
    // An order that failed has left a notice.
    await this.#dispatcher.drained();
    await guarded(this.#runtime, "flush", () => this.#flush());
  }

  #runReady(): Promise<void> {
    this.#sendDue();
    this.dispatch();
    return this.drain();
  }

  #sendDue(): void {
    for (const ability of ABILITIES) ability.sendDue?.(this.#runtime, this.groups);
  }

  /** Also while paused, since the chat has been told that it is done. */
  async #carryOutOrders(): Promise<void> {
    if (this.#permits.mayNotify()) await guarded(this.#runtime, "program orders", () => this.#programOrders.carryOut());
  }

  /** Takes along what nobody had to wait for, such as receipts and records. */
  async #flush(): Promise<void> {
    const { store, pendingWrites } = this.#runtime;
    await pendingWrites.flush();
    if (store.hasUnflushed) await store.durable();
  }
}
