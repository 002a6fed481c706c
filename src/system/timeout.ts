/**
 * Aborts with `signal`, or after `ms`. Our own timer holds the controller, because Node 20 collects an
 * `AbortSignal.timeout` that only an `AbortSignal.any` refers to, which then never fires.
 */
export function withTimeout(signal: AbortSignal, ms: number): AbortSignal {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(new DOMException("it took too long", "TimeoutError")), ms).unref();
  return AbortSignal.any([signal, timeout.signal]);
}
