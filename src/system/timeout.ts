import { SECOND } from "./time.ts";

const LATE = 100;

interface DeadlineOptions {
  holdsOpen?: boolean;
  /** Asked once a second. A second at whose end it is true does not count. */
  isPaused?(): boolean;
}

/**
 * Calls `expire` after `ms` in which this process was running. While it is suspended it reads nothing, so what it
 * waits for may have come in time. Gives the function that cancels.
 */
export function startDeadline(
  ms: number,
  expire: () => void,
  { holdsOpen = true, isPaused }: DeadlineOptions = {},
): () => void {
  let timer: NodeJS.Timeout;
  function wait(remaining: number, mayExtend: boolean): void {
    const step = Math.min(remaining, SECOND);
    const due = performance.now() + step;
    timer = setTimeout(() => {
      if (isPaused?.()) wait(remaining, mayExtend);
      else if (remaining > step) wait(remaining - step, mayExtend);
      else if (mayExtend && performance.now() - due > LATE) wait(SECOND, false);
      else expire();
    }, step);
    if (!holdsOpen) timer.unref();
  }
  wait(ms, true);
  return () => clearTimeout(timer);
}

/**
 * Aborts with `signal`, or after `ms`. Our own timer holds the controller, because Node 20 collects an
 * `AbortSignal.timeout` that only an `AbortSignal.any` refers to, which then never fires.
 */
export function withTimeout(signal: AbortSignal, ms: number): AbortSignal {
  const timeout = new AbortController();
  const expire = () => timeout.abort(new DOMException("it took too long", "TimeoutError"));
  // Nobody cancels it, so only its last second is counted closely.
  const last = Math.min(ms, SECOND);
  setTimeout(() => startDeadline(last, expire, { holdsOpen: false }), ms - last).unref();
  return AbortSignal.any([signal, timeout.signal]);
}
