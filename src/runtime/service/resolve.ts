import type { Found } from "../../queue/listing.ts";
import { findItem, itemDetail } from "../../queue/listing.ts";
import type { Tx } from "../../queue/store.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { cancelItem, retryItem } from "../jobs/decisions.ts";
import { recover } from "./recover.ts";
import type { Runtime } from "./runtime.ts";

// A person's decision about an item, from a command or the console.

/** `detail` is the item as the decision left it. By the time that is on disk, a worker may have moved it on. */
type Decided = Found & { detail: ReturnType<typeof itemDetail> };

export function retry(runtime: Runtime, id: string): Promise<Decided> {
  return decide(runtime, id, (tx, item) => retryItem(tx, runtime, item));
}

export function cancel(runtime: Runtime, id: string): Promise<Decided> {
  return decide(runtime, id, cancelItem);
}

async function decide(runtime: Runtime, id: string, decision: (tx: Tx, item: Found) => Found): Promise<Decided> {
  await recover(runtime);
  const decided = runtime.store.commit((tx) => {
    const found = decision(tx, findItem(tx, id));
    return { ...found, detail: itemDetail(tx, findItem(tx, id)) };
  });
  await runtime.store.durable();
  signalQueueChange(runtime.brain.stateDir);
  return decided;
}
