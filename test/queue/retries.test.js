import { expect, test } from "vitest";
import { createChat, createPolledChat, texts } from "../support/chat.js";
import { frozenAt } from "../support/faults.js";
import { slow } from "../support/tags.js";

test.each([
  [undefined, "uncertain", 1],
  [["schedule", "wake"], "uncertain", 1],
  [["input"], "done", 2],
  [true, "done", 2],
])("with idempotent: %j, a message whose harness fails once ends %s", async (idempotent, state, attempts) => {
  const { brain, provider, harness, poll, queue } = await createPolledChat({ assistant: { idempotent } });
  harness.fail();
  provider.say("hello");
  await poll([], frozenAt(brain.now() + 61_000));
  harness.mend();
  await poll();

  expect((await queue()).jobs).toMatchObject([{ kind: "input", state, attempts }]);
  expect(harness.runs()).toHaveLength(attempts);
  expect(texts(provider.sent())).toEqual(state === "done" ? ["re: hello"] : []);
});

test("a list of kinds retries those and no others", slow, async () => {
  const { provider, harness, run, poll, queue } = await createPolledChat({ assistant: { idempotent: ["manual"] } });
  harness.fail();
  await run("by hand");
  provider.say("hello");
  await poll();
  harness.mend();
  await poll();

  expect((await queue()).jobs).toMatchObject([
    { kind: "input", state: "uncertain" },
    { kind: "manual", state: "done" },
  ]);
});

test("watch retries when the backoff is over", slow, async () => {
  const { brain, provider, harness } = createChat({ assistant: { idempotent: true } });
  harness.fail();
  const watch = await brain.watch();
  provider.say("hello");
  await watch.event({ event: "job", state: "queued", attempts: 1 });
  harness.mend();
  brain.advance(300);

  expect(texts(await provider.received(1))).toEqual(["re: hello"]);
});

test("silence to a message fails for inspection, even when idempotent", slow, async () => {
  const { provider, harness, poll, queue } = await createPolledChat({ assistant: { idempotent: true } });
  harness.mute();
  provider.say("hello");
  await poll();
  await poll();

  expect(await queue()).toMatchObject({ jobs: [{ state: "failed", attempts: 1 }], deliveries: [] });
});

test("an absent harness fails its job, naming the program", slow, async () => {
  const { provider, poll, queue } = await createPolledChat({ assistant: { command: ["no-such-harness"] } });
  provider.say("hello");
  await poll();

  expect((await queue()).jobs).toMatchObject([{ state: "failed", error: expect.stringContaining("no-such-harness") }]);
});
