import { type Brain, findBrainRoot } from "../config/brain.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { claimBrain, claimForUnattended, openBrain } from "../config/state-folder.ts";
import type { Selection } from "../runtime/jobs/selection.ts";
import { howToAnswer } from "../runtime/reports/questions.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime/service/runtime.ts";
import { requireDepthWithinLimit } from "../system/nesting.ts";
import { type GlobalOptions, printError } from "./output.ts";
import { stopOnSignals } from "./signals.ts";

export interface SelectorOptions extends GlobalOptions {
  sensor?: string[];
  routine?: string[];
  assistant?: string[];
}

export function selectionOf({ sensor = [], routine = [], assistant = [] }: SelectorOptions): Selection {
  return { sensors: sensor, routines: routine, assistants: assistant };
}

/** For a command that ends by itself. bf.yaml is read when first needed, so the queue can be seen while it is broken. */
export function runtimeOptions(options: GlobalOptions, open = openAndWarn): RuntimeOptions {
  const root = findBrainRoot(options.brain);
  let config: Config | undefined;
  return {
    brain: open(root),
    config: () => (config ??= loadConfig(root)),
    stopping: stopOnSignals(),
    report(event) {
      if (event.event === "problem") printError(event.message);
      if (event.event === "question" && event.state === "open")
        printError(howToAnswer(event.assistant, event.question));
    },
  };
}

export function openRuntime(options: GlobalOptions, open = openAndWarn): Runtime {
  return createRuntime(runtimeOptions(options, open));
}

function openAndWarn(root: string): Brain {
  const brain = openBrain(root);
  if (brain.question) printError(brain.question);
  return brain;
}

/** For a command that starts a harness, a sensor or a routine, any of which may call it again. */
export function openForRun(root: string): Brain {
  requireDepthWithinLimit();
  return claimBrain(root);
}

export function openUnattended(root: string): Brain {
  requireDepthWithinLimit();
  return claimForUnattended(root, printError);
}
