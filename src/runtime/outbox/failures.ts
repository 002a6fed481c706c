import { loadProgress, saveProgress } from "../../queue/progress.ts";
import type { Needs } from "../jobs/context.ts";
import { controllerOf, ownersAddress, queueNotice } from "./addresses.ts";

// What bf tries again by itself, such as a sensor, is told of once for each streak of failures, however long that lasts.

const RECOVERED = "recovered";

interface Failing {
  /** Tells one streak from the next. Without it, `noteRecovery` ends a streak. */
  streak?: string;
  agent?: string;
}

/** Never throws, since collection goes on without a queue. What could not be told is told at the next failure. */
export function tellOfFailure(
  runtime: Needs<"config" | "store">,
  subject: string,
  error: string,
  failing: Failing = {},
): void {
  try {
    const text = `Something is failing: ${error}. I will not repeat this warning while the problem lasts.`;
    tellUnlessTold(runtime, subject, text, failing);
  } catch {
    // The queue's own trouble is reported by the work that depends on it.
  }
}

function tellUnlessTold(
  runtime: Needs<"config" | "store">,
  subject: string,
  text: string,
  { streak = "failing", agent }: Failing,
): void {
  const controller = controllerOf(runtime.config(), agent ?? null);
  const isTold = () => loadProgress(runtime.store, "failure", subject)?.streak === streak;
  if (!controller || isTold()) return;
  runtime.store.commit((tx) => {
    const address = ownersAddress(runtime, controller);
    if (!address || isTold()) return;
    saveProgress(tx, "failure", subject, { streak });
    queueNotice(tx, runtime.config(), controller, address, text);
  });
}

/** Makes the subject's next failure news. */
export function noteRecovery({ store }: Needs<"store">, subject: string): void {
  const { streak = RECOVERED } = loadProgress(store, "failure", subject) ?? {};
  if (streak !== RECOVERED) store.commit((tx) => saveProgress(tx, "failure", subject, { streak: RECOVERED }));
}
