import type { Found } from "../../queue/listing.ts";
import { findItem } from "../../queue/listing.ts";
import type { Tx } from "../../queue/store.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { cancelItem, retryItem } from "../jobs/decisions.ts";
import { recover } from "./recover.ts";
import type { Runtime } from "./runtime.ts";

// A person's decision about an item, from a command or the console.

export function retry(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, (tx) => retryItem(tx, runtime, findItem(tx, id)));
}

export function cancel(runtime: Runtime, id: string): Promise<Found> {
  return decide(runtime, (tx) => cancelItem(tx, findItem(tx, id)));
}

async function decide(runtime: Runtime, decision: (tx: Tx) => Found): Promise<Found> {
  await recover(runtime);
  const decided = runtime.store.commit(decision);
  await runtime.store.durable();
  signalQueueChange(runtime.brain.stateDir);
  return decided;
}
