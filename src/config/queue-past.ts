import { join } from "node:path";
import { readIfPresent, writeAtomic } from "../system/files.ts";

// A file beside the queue, by which a queue that is missing is told from a first start.

/** Where the brain has had a queue before. */
export type QueuePast = "here" | "elsewhere";

const fileIn = (stateDir: string) => join(stateDir, "queue.past");

export function readQueuePast(stateDir: string): QueuePast | undefined {
  const text = readIfPresent(fileIn(stateDir));
  if (text === undefined) return undefined;
  return text === "elsewhere" ? text : "here";
}

export function saveQueuePast(stateDir: string, past: QueuePast): void {
  writeAtomic(fileIn(stateDir), past);
}
