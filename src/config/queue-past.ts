import fs from "node:fs";
import { join } from "node:path";
import { readIfPresent, writeAtomic } from "../system/files.ts";

// A file beside the queue, by which a queue that is missing is told from a first start.

/** Where the brain has had a queue before. */
export type QueuePast = "here" | "elsewhere";

const fileIn = (stateDir: string) => join(stateDir, "queue.past");

export function readQueuePast(stateDir: string): QueuePast | undefined {
  const text = readIfPresent(fileIn(stateDir));
  if (text === undefined) return hasServedQueue(stateDir) ? "here" : undefined;
  return text === "elsewhere" ? text : "here";
}

/** Release 0.1.0 kept no such file. It made these two only in a process that ran work from the queue. */
function hasServedQueue(stateDir: string): boolean {
  return ["doorbell", "children"].every((name) => fs.existsSync(join(stateDir, name)));
}

export function saveQueuePast(stateDir: string, past: QueuePast): void {
  writeAtomic(fileIn(stateDir), past);
}
