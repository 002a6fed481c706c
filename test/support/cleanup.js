// Vitest's own `onTestFinished` means the test that started last, which is the wrong one when tests overlap.
import { AsyncLocalStorage } from "node:async_hooks";

export const runningTest = new AsyncLocalStorage();

/** Runs `cleanUp` when the test that calls this has ended. */
export function afterTest(cleanUp) {
  runningTest.getStore().onTestFinished(cleanUp);
}
