import { setMaxListeners } from "node:events";
import { findBrainRoot } from "../config/brain.ts";
import { LiveConfig } from "../config/live.ts";
import { claimBrain } from "../config/state-folder.ts";
import type { RuntimeEvent } from "../runtime/jobs/events.ts";
import { howToAnswer } from "../runtime/reports/questions.ts";
import { Caller } from "../runtime/service/caller.ts";
import { Failure } from "../system/failure.ts";
import { oneLine, printable } from "../system/text.ts";
import { enclosing } from "./enclosing.ts";

// The runtime inside a program's own process. It is made at the first call or send, so importing starts nothing.

const stop = new AbortController();
let caller: Caller | undefined;

export function session(): Caller {
  if (caller) return caller;
  const brain = claimBrain(findBrainRoot());
  const live = new LiveConfig(brain);
  function config() {
    live.refresh();
    if (live.error) throw new Failure(live.error);
    return live.config;
  }
  setMaxListeners(0, stop.signal);
  caller = new Caller({ brain, config, stopping: stop.signal, report }, { oneAtATime: enclosing.runId !== undefined });
  return caller;
}

/** Interrupts the runs in flight, and resolves once that is recorded. */
export async function endSession(): Promise<void> {
  stop.abort();
  await caller?.drained();
}

function report(event: RuntimeEvent): void {
  if (event.event === "problem") warn(event.message);
  if (event.event === "question" && event.state === "open") warn(howToAnswer(event.assistant, event.question));
  if (event.event === "job" && event.state === "queued" && event.error && !stop.signal.aborted) {
    warn(`${event.assistant} will be tried again: ${event.error}`);
  }
}

function warn(message: string): void {
  process.stderr.write(`bf: ${printable(oneLine(message))}\n`);
}
