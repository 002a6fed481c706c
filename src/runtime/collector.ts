import { MINUTE } from "../system/time.ts";
import { runTask, type TaskOptions } from "./run-task.ts";
import type { Runtime } from "./runtime.ts";
import type { Selection } from "./selection.ts";
import { loadTaskProgress, nextTaskRun, selectedTasks, type Task } from "./tasks.ts";

const AT_ONCE = 4;

export function dueTasks(runtime: Runtime, selection: Selection): Task[] {
  const now = runtime.clock.now();
  const isDue = (task: Task) => nextTaskRun(task, loadTaskProgress(runtime, task), now) <= now;
  return selectedTasks(runtime.config(), selection).filter(isDue);
}

/** Runs sensors and routines in the order asked, four at a time. */
export class Collector {
  readonly #runtime: Runtime;
  readonly #mayStart: () => boolean;
  readonly #waiting = new Map<string, { task: Task; options: TaskOptions }>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #failedAt = new Map<string, number>();

  constructor(runtime: Runtime, mayStart = () => true) {
    this.#runtime = runtime;
    this.#mayStart = mayStart;
  }

  /** Starts the selected tasks that are due. */
  pump(selection: Selection): void {
    // A failure that could not be saved, as on a full disk, must still not repeat every second.
    const hasJustFailed = ({ name }: Task) =>
      Math.abs(this.#runtime.clock.now() - (this.#failedAt.get(name) ?? 0)) < MINUTE / 2;
    for (const [name, { options }] of this.#waiting) if (options.onlyIfDue) this.#waiting.delete(name);
    for (const task of dueTasks(this.#runtime, selection))
      if (!hasJustFailed(task)) this.add(task, { onlyIfDue: true });
    this.#fill();
  }

  add(task: Task, options: TaskOptions = {}): void {
    if (this.#running.has(task.name) || this.#waiting.has(task.name)) return;
    this.#waiting.set(task.name, { task, options });
    this.#fill();
  }

  isRunning(name: string): boolean {
    return this.#running.has(name);
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  async drained(): Promise<void> {
    while (this.busy) await Promise.all(this.#running.values());
  }

  #fill(): void {
    for (const [name, { task, options }] of this.#waiting) {
      if (this.#running.size >= AT_ONCE || this.#runtime.stopping.aborted || !this.#mayStart()) return;
      this.#waiting.delete(name);
      this.#running.set(name, this.#run(task, options));
    }
  }

  async #run(task: Task, options: TaskOptions): Promise<void> {
    const { problems, clock, stopping, report } = this.#runtime;
    const row = await runTask(this.#runtime, task, options);
    this.#running.delete(task.name);
    if (row) report({ event: task.kind, ...row });
    if (row?.error && !stopping.aborted) {
      this.#failedAt.set(task.name, clock.now());
      problems.raise("task", task.name, row.error);
    } else {
      problems.clear("task", task.name);
    }
    this.#fill();
  }
}
