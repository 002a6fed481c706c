import type { ProgramSettings } from "../../config/schema.ts";
import { type ProgramStatus, programStatus } from "../../programs/lifecycle.ts";
import { describe } from "../../system/failure.ts";
import { backoff, MINUTE, SECOND, type Window } from "../../system/time.ts";
import { noteRecovery, tellOfFailure } from "../outbox/failures.ts";
import { claimDueRun, type Dependencies, programFailure, programKey, startOnceClaimed } from "./program-schedules.ts";

/** A run that lasted this long starts the backoff over. */
const STEADY = 5 * MINUTE;

/** Starts the programs that bf.yaml wants running, for as long as a watch runs. They outlive it. */
export class ProgramKeeper {
  readonly #runtime: Dependencies;
  readonly #starts = new Map<string, { failures: number; at: number; noticed?: number }>();
  readonly #starting = new Set<string>();
  readonly #refused = new Set<string>();

  constructor(runtime: Dependencies) {
    this.#runtime = runtime;
  }

  pass(): void {
    const { programs } = this.#runtime.config();
    for (const [name, settings] of programs) if (!this.#starting.has(name)) this.#tend(name, settings);
    this.#runtime.problems.retain("program", [...programs.keys()]);
  }

  #tend(name: string, { autostart, schedule }: ProgramSettings): void {
    const { brain, problems } = this.#runtime;
    const status = programStatus(brain, name);
    if (status.state === "failed") this.#fail(name, programFailure(name));
    else if (status.state !== "never run") problems.clear("program", name);
    if (this.#hasRecovered(name, status)) noteRecovery(this.#runtime, programKey(name));
    const window = schedule && claimDueRun(this.#runtime, name, schedule);
    if (window || (autostart && this.#wantsStart(name, status))) void this.#start(name, window);
  }

  #fail(name: string, error: string): void {
    this.#runtime.problems.raise("program", name, error);
    tellOfFailure(this.#runtime, programKey(name), error);
  }

  /** Merely running again is no recovery, or each turn of a crash loop would be news. */
  #hasRecovered(name: string, { state }: ProgramStatus): boolean {
    // After a start that was refused, its status is still that of the run before.
    if (this.#refused.has(name)) return false;
    const autostarted = this.#starts.get(name)?.at ?? Number.POSITIVE_INFINITY;
    const isSteady = state === "running" && this.#runtime.clock.now() - autostarted > STEADY;
    return isSteady || state === "finished";
  }

  /** Once when watch starts, and after that only following a failure. */
  #wantsStart(name: string, { state }: ProgramStatus): boolean {
    const now = this.#runtime.clock.now();
    const last = this.#starts.get(name);
    if (!last) {
      this.#starts.set(name, { failures: 0, at: now });
      return state !== "running";
    }
    if (state !== "failed" && state !== "never run") return false;
    last.noticed ??= now;
    const failures = last.noticed - last.at > STEADY ? 1 : last.failures + 1;
    if (Math.abs(now - last.noticed) < backoff(failures, SECOND, STEADY)) return false;
    this.#starts.set(name, { failures, at: now });
    return true;
  }

  async #start(name: string, window?: Window): Promise<void> {
    const { report } = this.#runtime;
    this.#starting.add(name);
    try {
      const { started } = await startOnceClaimed(this.#runtime, name, window);
      this.#refused.delete(name);
      if (started) report({ event: "program", program: name, state: "started" });
    } catch (error) {
      this.#refused.add(name);
      this.#fail(name, describe(error));
    }
    this.#starting.delete(name);
  }
}
