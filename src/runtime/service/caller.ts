import type { Config } from "../../config/schema.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import { findJob, getJob, type Job, moveToGroup } from "../../queue/jobs.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Tx } from "../../queue/store.ts";
import { onQueueChange, signalQueueChange } from "../../system/queue-signal.ts";
import { SECOND } from "../../system/time.ts";
import type { RuntimeEvent } from "../jobs/events.ts";
import { admitLocally, type LocalMessage } from "../jobs/local-message.ts";
import { Engine } from "./engine.ts";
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
  /** The same of a wait behind an earlier message, which a script does sit through. A question is not: they can answer it. */
  isInteractive?: boolean;
}

/**
 * A process that runs its own jobs, and so needs no watch. They stand in a dispatch group named after it, which passes to watch
 * when it ends.
 */
export class Caller {
  readonly runtime: Runtime;
  readonly #engine: Engine;
  readonly #options: CallerOptions;
  readonly #followed = new Map<string, Followed>();
  #recovered: Promise<void> | undefined;
  /** Keeps the process alive while it has jobs. */
  #ticker: NodeJS.Timeout | undefined;

  constructor(options: RuntimeOptions, own: CallerOptions = {}) {
    const config = () => (own.oneAtATime ? withOneWorker(options.config()) : options.config());
    this.runtime = createRuntime({
      ...options,
      config,
      report: (event) => {
        options.report(event);
        this.#notice(event);
      },
    });
    this.#options = own;
    this.#engine = new Engine(this.runtime, { groups: [this.runtime.processes.self] });
    onQueueChange(this.runtime.brain.stateDir, () => this.#followed.size > 0 && this.#look(), this.runtime.stopping);
  }

  /** Commits a message's job and starts on it. An `id` that is known gives back that job. */
  submit(local: LocalMessage): Promise<Job> {
    return this.start((tx, dispatchGroup) => findJob(tx, local.id) ?? admitLocally(tx, { ...local, dispatchGroup }));
  }

  /** Starts on the job that `admit` makes in this process's dispatch group, and resolves once that is on disk. */
  async start(admit: (tx: Tx, dispatchGroup: string) => Job): Promise<Job> {
    const { store, processes } = this.runtime;
    this.#recovered ??= recover(this.runtime);
    await this.#recovered;
    const job = store.commit((tx) => admit(tx, processes.self));
    void this.settled(job.id);
    await store.durable();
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
    this.#engine.dispatch();
    return settled;
  }

  drained(): Promise<void> {
    return this.#engine.drain();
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
      for (const id of [...this.#followed.keys()]) this.#review(id);
      this.#engine.tick();
    });
  }

  #review(id: string): void {
    if (!this.#followed.has(id)) return;
    const job = getJob(this.runtime.store, id);
    if (this.#isInProgress(job)) this.#adopt(job);
    else this.#letGo(job);
  }

  #letGo(job: Job): void {
    const { store } = this.runtime;
    if (job.state === "queued") store.commit((tx) => this.#handBack(tx, job));
    const resolve = this.#followed.get(job.id)?.resolve;
    this.#followed.delete(job.id);
    // Another process may have ended it, and not flushed yet.
    void guarded(this.runtime, "flush", () => store.durable()).then(() => resolve?.(job));
    if (this.#followed.size > 0) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    signalQueueChange(this.runtime.brain.stateDir);
    void this.#engine.drain();
  }

  /** Leaves it to watch, with the job ahead of it if that was taken over for its sake. */
  #handBack(tx: Tx, job: Job): void {
    moveToGroup(tx, job);
    const head = blockerOf(tx, job);
    const isAdopted = head?.dispatchGroup === this.runtime.processes.self && !this.#followed.has(head.id);
    if (isAdopted && head.state === "queued") moveToGroup(tx, head);
  }

  #isInProgress(job: Job): boolean {
    const { processes, attempts } = this.runtime;
    // One that is ours with no attempt at work has a result that could not be committed.
    if (job.owner !== null) return job.owner !== processes.self || attempts.has(job.id);
    if (job.state !== "queued" || this.runtime.stopping.aborted) return false;
    const blocker = blockerOf(this.runtime.store, job);
    if (blocker && needsPerson(blocker)) return false;
    const { isImpatient, isInteractive } = this.#options;
    if (isInteractive && openQuestionOf(this.runtime.store, blocker ?? job)) return true;
    const isBehindWait = blocker?.state === "queued" && blocker.due > this.runtime.clock.now();
    return !(isImpatient && job.due > 0) && !(isInteractive && isBehindWait);
  }

  /** Takes over a job that an earlier process left, or the one ahead of it, which nobody else might run. */
  #adopt(job: Job): void {
    const { store, processes } = this.runtime;
    const head = blockerOf(store, job) ?? job;
    if (head.state === "queued" && head.dispatchGroup !== processes.self && !processes.isAlive(head.dispatchGroup)) {
      store.commit((tx) => moveToGroup(tx, head, processes.self));
    }
  }
}

function withOneWorker(config: Config): Config {
  return { ...config, workers: { ...config.workers, programs: 1 } };
}
