import { type Found, findItem } from "../../queue/listing.ts";
import type { Tx } from "../../queue/store.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { cancelItem, retryItem } from "../jobs/decisions.ts";
import { recover } from "./recover.ts";
import type { Runtime } from "./runtime.ts";

// A person's decision about an item, from a command or the console.

export function retry(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, id, (tx, item) => retryItem(tx, runtime, item));
}

export function cancel(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, id, cancelItem);
}

/** Gives what `decision` gave. By the time that is on disk, a worker may have moved the item on. */
export async function decide<T>(runtime: Runtime, id: string, decision: (tx: Tx, item: Found) => T): Promise<T> {
  await recover(runtime);
  const decided = runtime.store.commit((tx) => decision(tx, findItem(tx, id)));
  await runtime.store.durable();
  signalQueueChange(runtime.brain.stateDir);
  return decided;
}
