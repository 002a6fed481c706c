import { setMaxListeners } from "node:events";
import { findBrainRoot } from "../config/brain.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { openBrain } from "../config/state-folder.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime/runtime.ts";
import type { Selection } from "../runtime/selection.ts";
import { complain, type GlobalOptions } from "./output.ts";

export interface SelectorOptions extends GlobalOptions {
  sensor?: string[];
  routine?: string[];
  assistant?: string[];
}

export function selectionOf({ sensor = [], routine = [], assistant = [] }: SelectorOptions): Selection {
  return { sensors: sensor, routines: routine, assistants: assistant };
}

/** For a command that ends by itself. bf.yaml is read when first needed, so the queue can be seen while it is broken. */
export function runtimeOptions(options: GlobalOptions): RuntimeOptions {
  const root = findBrainRoot(options.brain);
  let config: Config | undefined;
  return {
    brain: openBrain(root),
    config: () => (config ??= loadConfig(root)),
    stopping: stopOnSignals(),
    report(event) {
      if (event.event === "problem") complain(event.message);
    },
  };
}

export function openRuntime(options: GlobalOptions): Runtime {
  return createRuntime(runtimeOptions(options));
}

/** Turns a request to end into an abort, so that attempts in flight are recorded first. */
export function stopOnSignals({ termIsNormal = false } = {}): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      if (name === "SIGINT" || !termIsNormal) process.exitCode = 130;
      stop.abort();
    });
  }
  return stop.signal;
}
