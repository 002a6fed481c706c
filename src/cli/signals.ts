import { setMaxListeners } from "node:events";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Turns a request to end into an abort, so that attempts in flight are recorded first. */
export function stopOnSignals({ termIsNormal = false } = {}): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (name === "SIGINT" || !termIsNormal) process.exitCode = 130;
      stop.abort();
    });
  }
  return stop.signal;
}
