// What may start, and when: the rules of docs/recovery.md, against the store.
import { describe, expect, test } from "vitest";
import { releaseCancelled } from "../../src/queue/jobs.ts";
import { createQueue } from "../support/store.js";

/** A queue in which `first` runs, and `second` waits behind it in the same conversation. */
function busyConversation() {
  const queue = createQueue();
  for (const id of ["first", "second"]) queue.addJob(id, { orderKey: "home" });
  expect(queue.startJobs()).toEqual(["first"]);
  return queue;
}

/** The same, once `first` is done and its `answer` is being sent. */
function answeredConversation() {
  const queue = busyConversation();
  queue.succeed("first", { answer: "answer" });
  expect(queue.startSends()).toEqual(["answer"]);
  return queue;
}

describe("jobs", () => {
  test("start oldest first, one at a time in each conversation", () => {
    const queue = createQueue();
    for (const id of ["b1", "b2", "a1", "b3", "c1", "a2"]) queue.addJob(id, { orderKey: id[0] });
    expect(queue.startJobs()).toEqual(["b1", "a1", "c1"]);

    queue.succeed("a1");
    queue.succeed("b1");
    expect(queue.startJobs()).toEqual(["b2", "a2"]);
    queue.succeed("b2");
    expect(queue.startJobs()).toEqual(["b3"]);
  });

  test("outside any conversation wait for no other", () => {
    const queue = createQueue();
    for (const id of ["one", "two"]) queue.addJob(id, { kind: "manual" });

    expect(queue.startJobs()).toEqual(["one", "two"]);
  });

  test.each([
    ["reactive", ["input", "manual"]],
    ["proactive", ["schedule", "wake"]],
    ["programs", ["call"]],
  ])("of the %s workers are %j", (pool, kinds) => {
    const queue = createQueue();
    for (const kind of ["input", "schedule", "call", "manual", "wake"]) queue.addJob(kind, { kind });

    expect(queue.startJobs({ pool })).toEqual(kinds);
  });

  test("are taken only by whoever dispatches their group, oldest first across groups", () => {
    const queue = createQueue();
    queue.addJob("by hand", { dispatchGroup: "4711" });
    queue.addJob("of clerk", { agent: "clerk" });
    queue.addJob("of a program", { agent: "tally.counter" });
    queue.addJob("of helper");

    expect(queue.startJobs({ groups: ["helper", "clerk"] })).toEqual(["of clerk", "of helper"]);
    expect(queue.startJobs({ groups: ["programs/"] })).toEqual(["of a program"]);
    expect(queue.startJobs({ groups: ["4711"] })).toEqual(["by hand"]);
  });
});

describe.each([
  ["failed", "final"],
  ["uncertain", "doubtful"],
])("a job that is %s", (state, failure) => {
  function stuckConversation() {
    const queue = busyConversation();
    queue.fail("first", failure);
    expect(queue.get("first").state).toBe(state);
    return queue;
  }

  test("holds its conversation for good, and no other", () => {
    const queue = stuckConversation();
    queue.addJob("third", { orderKey: "home" });
    queue.addJob("elsewhere", { orderKey: "garden" });
    queue.advance(86_400);

    expect(queue.startJobs()).toEqual(["elsewhere"]);
  });

  test("runs first when it is retried", () => {
    const queue = stuckConversation();
    queue.retry("first");
    expect(queue.startJobs()).toEqual(["first"]);

    queue.succeed("first");
    expect(queue.startJobs()).toEqual(["second"]);
  });

  test("frees its conversation when it is cancelled", () => {
    const queue = stuckConversation();
    queue.cancel("first");

    expect(queue.startJobs()).toEqual(["second"]);
  });
});

describe("a job keeps its place", () => {
  test.each(["harmless", "waiting"])("while it is put off by a %s failure", (failure) => {
    const queue = busyConversation();
    queue.fail("first", failure);
    expect(queue.startJobs()).toEqual([]);

    queue.advance(10);
    expect(queue.startJobs()).toEqual(["first"]);
  });

  test("when one behind it is cancelled", () => {
    const queue = busyConversation();
    queue.addJob("third", { orderKey: "home" });
    queue.cancel("second");
    expect(queue.startJobs()).toEqual([]);

    queue.succeed("first");
    expect(queue.startJobs()).toEqual(["third"]);
  });

  test("when it is cancelled in mid-run, until its harness has ended", () => {
    const queue = busyConversation();
    queue.cancel("first");
    expect(queue.startJobs()).toEqual([]);

    queue.store.commit((tx) => releaseCancelled(tx, queue.get("first")));
    expect(queue.startJobs()).toEqual(["second"]);
  });
});

describe("an answer", () => {
  test("holds its conversation until it is delivered, and no other", () => {
    const queue = busyConversation();
    queue.succeed("first", { answer: "answer" });
    queue.addJob("elsewhere", { orderKey: "garden" });
    expect(queue.startJobs()).toEqual(["elsewhere"]);
    queue.startSends();
    queue.addJob("third", { orderKey: "home" });
    expect(queue.startJobs()).toEqual([]);

    queue.succeed("answer");
    expect(queue.startJobs()).toEqual(["second"]);
  });

  test.each([
    ["pending", "harmless", []],
    ["uncertain", "doubtful", []],
    ["failed", "final", ["second"]],
  ])("that is %s after a %s failure lets %j start", (state, failure, started) => {
    const queue = answeredConversation();
    queue.fail("answer", failure);

    expect(queue.get("answer").state).toBe(state);
    expect(queue.startJobs()).toEqual(started);
  });

  test("that is uncertain and is retried goes out before the next job starts", () => {
    const queue = answeredConversation();
    queue.fail("answer", "doubtful");
    queue.retry("answer");
    expect(queue.startJobs()).toEqual([]);
    expect(queue.startSends()).toEqual(["answer"]);

    queue.succeed("answer");
    expect(queue.startJobs()).toEqual(["second"]);
  });

  test("that is uncertain and is cancelled frees its conversation, and is not sent", () => {
    const queue = answeredConversation();
    queue.fail("answer", "doubtful");
    queue.cancel("answer");

    expect(queue.startSends()).toEqual([]);
    expect(queue.startJobs()).toEqual(["second"]);
  });
});

describe("deliveries", () => {
  test("go one at a time on each channel, oldest first", () => {
    const queue = createQueue();
    queue.addDelivery("one");
    queue.addDelivery("two", { conversation: "garden" });
    queue.addDelivery("three");
    queue.addDelivery("letter", { channel: "mail" });
    expect(queue.startSends()).toEqual(["one", "letter"]);

    queue.succeed("one");
    expect(queue.startSends()).toEqual(["two"]);
  });

  test("wait behind one that is put off in their conversation, and in no other", () => {
    const queue = createQueue();
    for (const id of ["one", "two"]) queue.addDelivery(id);
    queue.addDelivery("elsewhere", { conversation: "garden" });
    queue.startSends();
    queue.fail("one", "harmless");
    expect(queue.startSends()).toEqual(["elsewhere"]);
    queue.succeed("elsewhere");
    expect(queue.startSends()).toEqual([]);

    queue.advance(2);
    expect(queue.startSends()).toEqual(["one"]);
    queue.succeed("one");
    expect(queue.startSends()).toEqual(["two"]);
  });

  test("are taken only by whoever dispatches their agent", () => {
    const queue = createQueue();
    queue.addDelivery("of clerk", { agent: "clerk" });

    expect(queue.startSends({ groups: ["helper", ""] })).toEqual([]);
    expect(queue.startSends({ groups: ["clerk"] })).toEqual(["of clerk"]);
  });
});

describe.each(["notice", "reminder"])("a %s", (kind) => {
  test.each(["harmless", "doubtful"])("passes an answer that is stuck after a %s failure", (failure) => {
    const queue = answeredConversation();
    queue.fail("answer", failure);
    queue.addDelivery(kind, { kind, agent: "helper" });

    expect(queue.startSends()).toEqual([kind]);
  });

  test("that is stuck holds neither an answer nor a job", () => {
    const queue = busyConversation();
    queue.addDelivery(kind, { kind, agent: "helper" });
    queue.startSends();
    queue.fail(kind, "harmless");
    queue.succeed("first", { answer: "answer" });
    expect(queue.startSends()).toEqual(["answer"]);

    queue.succeed("answer");
    expect(queue.startJobs()).toEqual(["second"]);
  });

  test("goes out when answers may not, as under a broken bf.yaml", () => {
    const queue = busyConversation();
    queue.succeed("first", { answer: "answer" });
    queue.addDelivery(kind, { kind });

    expect(queue.startSends({ onlyNotices: true })).toEqual([kind]);
  });
});
