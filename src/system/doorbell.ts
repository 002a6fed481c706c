import fs from "node:fs";
import { join } from "node:path";

// The doorbell only saves time: whoever misses a ring finds the same work at their next look at the clock.
// So neither side treats a failure as an error.

const bellFile = (stateDir: string) => join(stateDir, "doorbell");

/** Tells the brain's other processes that the queue has changed. */
export function ringDoorbell(stateDir: string): void {
  try {
    fs.writeFileSync(bellFile(stateDir), "!", { flag: "r+" });
  } catch {}
}

export function onDoorbell(stateDir: string, listener: () => void, signal: AbortSignal): void {
  try {
    fs.appendFileSync(bellFile(stateDir), "");
    fs.watch(bellFile(stateDir), { signal, persistent: false }, listener).on("error", () => {});
  } catch {}
}
