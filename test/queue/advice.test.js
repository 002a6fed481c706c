import { expect, test } from "vitest";
import { moveDelivery } from "../../src/queue/deliveries.ts";
import { queueFault } from "../../src/queue/faults.ts";
import { moveJob } from "../../src/queue/jobs.ts";
import { deliverySummary, jobSummary } from "../../src/queue/listing.ts";
import { createQueue } from "../support/store.js";

const KILLED = queueFault("killed", "the harness was interrupted when bf was killed").message;

test.each([
  ["was killed", true, KILLED, "helper was cut off in the middle of its work. Its tools may already have acted."],
  ["timed out", true, "the harness timed out", "helper started, but did not finish. Its tools may already have acted."],
  ["waited in a backup", false, "it was restored", "It is not known whether helper has done this already."],
])("an uncertain job that %s says so", (_, hasStarted, error, happened) => {
  const queue = createQueue();
  queue.addJob("it");
  if (hasStarted) queue.startJobs();

  const job = queue.store.commit((tx) => moveJob(tx, queue.get("it"), { state: "uncertain", owner: null, error }));

  expect(jobSummary(job).advice.happened).toBe(happened);
});

test.each([
  [true, /was handed to chat/],
  [false, /not known whether this message has been sent/],
])("an uncertain send is said to have been handed over only if it was: %s", (hasStarted, happened) => {
  const queue = createQueue();
  queue.addDelivery("it");
  if (hasStarted) queue.startSends();

  const send = queue.store.commit((tx) => moveDelivery(tx, queue.get("it"), { state: "uncertain", owner: null }));

  expect(deliverySummary(send).advice.happened).toMatch(happened);
});
