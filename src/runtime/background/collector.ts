import { MINUTE } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import type { Selection } from "../jobs/selection.ts";
import { tellOfFailure } from "../outbox/failures.ts";
import { runTask, type TaskOptions } from "./run-task.ts";
import { clockWentBack, findTask, loadTaskProgress, nextTaskRun, selectedTasks, type Task } from "./tasks.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report" | "problems" | "stopping">;

const AT_ONCE = 4;

// A failure that could not be saved, as on a full disk, must still not repeat every second.
const SHORTEST_BACKOFF = MINUTE / 2;

export function dueTasks(runtime: Needs<"brain" | "config" | "clock">, selection: Selection): Task[] {
  const now = runtime.clock.now();
  const isDue = (task: Task) => nextTaskRun(task, loadTaskProgress(runtime, task), now) <= now;
  return selectedTasks(runtime.config(), selection).filter(isDue);
}

/** Runs sensors and routines in the order asked, four at a time. */
export class Collector {
  readonly #runtime: Dependencies;
  readonly #mayStart: () => boolean;
  readonly #waiting = new Map<string, TaskOptions>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #failedAt = new Map<string, number>();

  constructor(runtime: Dependencies, mayStart = () => true) {
    this.#runtime = runtime;
    this.#mayStart = mayStart;
  }

  /** Starts the selected tasks that are due, of one kind if given. */
  pump(selection: Selection, kind?: Task["kind"]): void {
    for (const task of selectedTasks(this.#runtime.config(), selection)) {
      if (task.kind === (kind ?? task.kind) && this.#needsTurn(task)) this.add(task, { onlyIfDue: true });
    }
    this.#fill();
  }

  add({ name }: Task, options: TaskOptions = {}): void {
    if (this.#running.has(name) || this.#waiting.has(name)) return;
    this.#waiting.set(name, options);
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

  #needsTurn(task: Task): boolean {
    const now = this.#runtime.clock.now();
    const progress = loadTaskProgress(this.#runtime, task);
    const failedAt = this.#failedAt.get(task.name);
    if (failedAt !== undefined) {
      const ranWellSince = !progress.error && (progress.ran ?? 0) >= failedAt;
      if (ranWellSince) this.#forgetFailure(task.name);
      else if (Math.abs(now - failedAt) < SHORTEST_BACKOFF) return false;
    }
    // After the clock went back, the turn only rewinds the progress, which needs the task's lock.
    return nextTaskRun(task, progress, now) <= now || clockWentBack(progress, now);
  }

  /** Changes with each success, whichever process had it. */
  #streakOf(task: Task): string {
    try {
      return String(loadTaskProgress(this.#runtime, task).succeeded);
    } catch {
      return "unknown";
    }
  }

  #forgetFailure(name: string): void {
    this.#failedAt.delete(name);
    this.#runtime.problems.clear("task", name);
  }

  #fill(): void {
    for (const [name, options] of this.#waiting) {
      if (this.#running.size >= AT_ONCE || this.#runtime.stopping.aborted || !this.#mayStart()) return;
      this.#waiting.delete(name);
      // bf.yaml may have changed during the wait.
      const task = findTask(this.#runtime.config(), name);
      if (task?.settings.enabled) this.#running.set(name, this.#run(task, options));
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
      if (options.onlyIfDue)
        tellOfFailure(this.#runtime, `tasks/${task.name}`, row.error, { streak: this.#streakOf(task) });
    } else if (row?.status === "ran") {
      this.#forgetFailure(task.name);
    }
    this.#fill();
  }
}
