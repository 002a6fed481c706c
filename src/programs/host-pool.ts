import type { Brain } from "../config/brain.ts";
import type { Processes } from "../system/processes.ts";
import { MINUTE } from "../system/time.ts";
import { ProgramHost } from "./host.ts";

const KEPT_WARM = 10 * MINUTE;

/** The hosts that are between runs. Each run has one to itself, so a hook that spins or exits harms no other run. */
export class HostPool {
  readonly #brain: Brain;
  readonly #processes: Processes;
  readonly #idle = new Map<ProgramHost, { program: string; timer: NodeJS.Timeout }>();

  constructor(brain: Brain, processes: Processes) {
    this.#brain = brain;
    this.#processes = processes;
  }

  async take(program: string): Promise<ProgramHost> {
    for (const [host, idle] of this.#idle) {
      if (idle.program !== program) continue;
      this.#forget(host);
      if (host.isCurrent) return host;
      host.stop();
    }
    return ProgramHost.start(this.#brain, this.#processes, program);
  }

  giveBack(program: string, host: ProgramHost): void {
    if (!host.isAlive) return;
    host.holdOpen(false);
    this.#idle.set(host, { program, timer: setTimeout(() => this.#forget(host).stop(), KEPT_WARM).unref() });
  }

  #forget(host: ProgramHost): ProgramHost {
    clearTimeout(this.#idle.get(host)?.timer);
    this.#idle.delete(host);
    host.holdOpen(true);
    return host;
  }
}
