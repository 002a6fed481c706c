import { setTimeout } from "node:timers/promises";

export interface Clock {
  /** Wall-clock milliseconds. They can jump either way. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. Never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => {}),
};

/** For what another process does. It resolves after `waitMs` too, so the caller must look again. */
export async function waitUntil(condition: () => boolean, waitMs: number): Promise<void> {
  const deadline = performance.now() + waitMs;
  while (!condition() && performance.now() < deadline) await systemClock.sleep(10);
}

/** Stops the whole thread, for code that must wait and cannot be asynchronous. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
