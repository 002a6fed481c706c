// What follows a failed attempt: the rules of docs/recovery.md, against the store.
import { describe, expect, test } from "vitest";
import { createQueue } from "../support/store.js";

/** The seconds between 20 attempts. */
const WAITS = [2, 4, 8, 16, 32, 64, 128, 256, ...Array(11).fill(300)];

describe.each([
  { what: "job", add: "addJob", start: "startJobs", ready: "queued" },
  { what: "delivery", add: "addDelivery", start: "startSends", ready: "pending" },
])("a $what", ({ add, start, ready }) => {
  /** A queue whose one item, `it`, is in its first attempt. */
  function attempting() {
    const queue = createQueue();
    queue[add]("it");
    expect(queue[start]()).toEqual(["it"]);
    return queue;
  }

  function expectStartAfter(queue, seconds) {
    queue.advance(seconds - 0.001);
    expect(queue[start](), `just before ${seconds} s`).toEqual([]);
    queue.advance(0.001);
    expect(queue[start](), `after ${seconds} s`).toEqual(["it"]);
  }

  function failEveryAttempt(queue, failure, options) {
    for (const seconds of WAITS) {
      queue.fail("it", failure, options);
      expectStartAfter(queue, seconds);
    }
    queue.fail("it", failure, options);
  }

  test.each([
    ["harmless", false, ready],
    ["harmless", true, ready],
    ["doubtful", false, "uncertain"],
    ["doubtful", true, ready],
    ["escalated", false, "uncertain"],
    ["escalated", true, "uncertain"],
    ["final", false, "failed"],
    ["final", true, "failed"],
  ])("whose failure is %s, with idempotent: %s, is %s", (failure, idempotent, state) => {
    const queue = attempting();
    queue.fail("it", failure, { idempotent });
    expect(queue.get("it")).toMatchObject({ state, attempts: 1, error: "it broke", owner: null });

    queue.advance(86_400);
    expect(queue[start]()).toEqual(state === ready ? ["it"] : []);
  });

  test.each([
    ["harmless", false],
    ["doubtful", true],
  ])("waits 2, 4, … 300 seconds after %s failures, and has failed after 20 attempts", (failure, idempotent) => {
    const queue = attempting();
    failEveryAttempt(queue, failure, { idempotent });
    expect(queue.get("it")).toMatchObject({ state: "failed", attempts: 20, error: expect.stringMatching(/^it broke/) });

    queue.advance(86_400);
    expect(queue[start]()).toEqual([]);
  });

  test("that cannot start yet tries every 10 seconds, and uses up no attempt", () => {
    const queue = attempting();
    for (let round = 0; round < 25; round += 1) {
      queue.fail("it", "waiting");
      expect(queue.get("it")).toMatchObject({ state: ready, attempts: 0 });
      expectStartAfter(queue, 10);
    }

    queue.fail("it", "harmless");
    expectStartAfter(queue, 2);
  });

  test.each(["waiting", "harmless"])("waits as long as a %s failure asks", (failure) => {
    const queue = attempting();
    queue.fail("it", failure, { after: 900_000 });

    expectStartAfter(queue, 900);
  });

  test("does not wait for a clock that was put back", () => {
    const queue = attempting();
    queue.fail("it", "harmless");
    queue.advance(-3600);

    expect(queue[start]()).toEqual(["it"]);
  });

  test("that is retried by hand starts at once, with 20 more attempts", () => {
    const queue = attempting();
    failEveryAttempt(queue, "harmless");
    queue.retry("it");
    expect(queue.get("it")).toMatchObject({ state: ready, error: null });
    expect(queue[start]()).toEqual(["it"]);

    failEveryAttempt(queue, "harmless");
    expect(queue.get("it")).toMatchObject({ state: "failed", attempts: 40 });
  });

  test.each([
    ["retry", ["it"]],
    ["cancel", []],
  ])("that waits for its next attempt obeys a %s at once", (decision, started) => {
    const queue = attempting();
    queue.fail("it", "harmless");
    queue[decision]("it");
    expect(queue[start]()).toEqual(started);

    queue.advance(86_400);
    expect(queue[start]()).toEqual([]);
  });

  test("cannot be retried in mid-attempt, and neither retried nor cancelled once it has succeeded", () => {
    const queue = attempting();
    expect(() => queue.retry("it")).toThrow(/can be retried/);
    queue.succeed("it");

    expect(() => queue.retry("it")).toThrow(/can be retried/);
    expect(() => queue.cancel("it")).toThrow(/nothing to cancel/);
  });

  test("that was cancelled cannot be retried", () => {
    const queue = attempting();
    queue.fail("it", "doubtful");
    queue.cancel("it");

    expect(() => queue.retry("it")).toThrow(/is cancelled/);
  });
});

test("a delivery cannot be cancelled while it is being sent", () => {
  const queue = createQueue();
  queue.addDelivery("it");
  queue.startSends();

  expect(() => queue.cancel("it")).toThrow(/being sent/);
});

test("a caller's job that is retried goes to watch, since the caller may be gone", () => {
  const queue = createQueue();
  queue.addJob("it", { dispatchGroup: "4711" });
  queue.startJobs({ groups: ["4711"] });
  queue.fail("it", "doubtful");
  queue.retry("it");

  expect(queue.startJobs({ groups: ["helper"] })).toEqual(["it"]);
});

test("cancelling a job cancels those that it asked for, and no other", () => {
  const queue = createQueue();
  queue.addJob("parent");
  queue.addJob("child", { parent: "parent" });
  queue.addJob("grandchild", { parent: "child" });
  queue.addJob("other");
  queue.cancel("parent");

  expect(queue.startJobs()).toEqual(["other"]);
});
