import fs from "node:fs";
import { join } from "node:path";

// A write to one file wakes the processes that watch it. That only saves time: whoever misses one finds
// the same work at their next look at the clock. So neither side treats a failure as an error.

const signalFile = (stateDir: string) => join(stateDir, "doorbell");

/** Tells the brain's other processes that the queue has changed. */
export function signalQueueChange(stateDir: string): void {
  try {
    fs.writeFileSync(signalFile(stateDir), "!", { flag: "r+" });
  } catch {}
}

export function onQueueChange(stateDir: string, listener: () => void, signal: AbortSignal): void {
  try {
    fs.appendFileSync(signalFile(stateDir), "");
    fs.watch(signalFile(stateDir), { signal, persistent: false }, listener).on("error", () => {});
  } catch {}
}
