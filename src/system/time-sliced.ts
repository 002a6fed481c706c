import { setImmediate as yieldToOthers } from "node:timers/promises";

const SLICE_MS = 5;

/** Goes through many items without keeping the rest of the process waiting for more than a few milliseconds. */
export async function* timeSliced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    yield item;
    if (performance.now() < sliceEnd) continue;
    await yieldToOthers();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
