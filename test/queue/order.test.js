import { describe, expect, test } from "vitest";
import { createChat, createPolledChat, readInput, states, texts } from "../support/chat.js";
import { slow } from "../support/tags.js";

describe("workers", () => {
  test("by default one message runs at a time, oldest first", async () => {
    const { brain, provider, harness, queue } = createChat();
    harness.hold("a");
    await brain.watch();
    for (const name of ["a", "b", "c"]) provider.say(name, { conversation: name });
    await provider.acknowledged(3);
    await harness.started();
    expect(states((await queue()).jobs)).toEqual(["queued", "queued", "running"]);

    harness.release("a");
    await provider.received(3);
    expect(harness.inputs()).toEqual(["a", "b", "c"]);
  });

  test("more workers run that many conversations at once", slow, async () => {
    const { brain, provider, harness, queue } = createChat({ workers: { reactive: 2 } });
    harness.hold();
    await brain.watch();
    for (const name of ["a", "b", "c"]) provider.say(name, { conversation: name });
    await provider.acknowledged(3);
    await harness.started(2);

    expect(states((await queue()).jobs)).toEqual(["queued", "running", "running"]);
  });

  test("a conversation keeps its order however many workers are free", slow, async () => {
    const { brain, provider, harness } = createChat({ workers: { reactive: 4 } });
    harness.hold("slow");
    await brain.watch();
    provider.say("slow");
    provider.say("quick");
    provider.say("elsewhere", { conversation: "garden" });
    await provider.received(1);
    expect(harness.inputs()).not.toContain("quick");

    harness.release("slow");
    expect(texts(await provider.received(3))).toEqual(["re: elsewhere", "re: slow", "re: quick"]);
  });

  test("watch never takes the job of a bf run", slow, async () => {
    const { brain, provider, harness, run } = createChat({ workers: { reactive: 2 } });
    harness.hold("by hand");
    const running = run("by hand");
    await harness.started();
    await brain.watch();
    provider.say("hello");
    await provider.received(1);
    harness.release("by hand");

    expect((await running).code).toBe(0);
    expect(harness.inputs()).toEqual(["by hand", "hello"]);
    expect(texts(await provider.received(2))).toEqual(["re: hello", "re: by hand"]);
  });
});

describe("holds", () => {
  test.each([
    ["uncertain", "fail"],
    ["failed", "mute"],
  ])("a job that is %s holds its conversation, and no other, until it is cancelled", async (state, behaviour) => {
    const { brain, provider, harness, poll, queue } = await createPolledChat();
    harness[behaviour]("first");
    provider.say("first");
    provider.say("second");
    provider.say("elsewhere", { conversation: "garden" });
    await poll();
    expect(states((await queue()).jobs)).toEqual(["done", "queued", state].sort());
    expect(texts(provider.sent())).toEqual(["re: elsewhere"]);

    await brain.json(["queue", harness.runs()[0].job, "--cancel"]);
    await poll();
    expect(texts(provider.sent())).toEqual(["re: elsewhere", "re: second"]);
  });

  test("one assistant's failure does not hold another in the same conversation", slow, async () => {
    const { provider, harnesses, poll } = await createPolledChat({ assistants: { clerk: { inputs: [readInput()] } } });
    harnesses.helper.fail();
    provider.say("first");
    provider.say("second");
    await poll();

    expect(harnesses.helper.inputs()).toEqual(["first"]);
    expect(harnesses.clerk.inputs()).toEqual(["first", "second"]);
  });

  test.each([
    ["--retry", ["re: first", "re: second"]],
    ["--cancel", ["re: second"]],
  ])("an uncertain delivery holds its conversation until %s", async (resolution, sent) => {
    const { brain, provider, harness, poll } = await createPolledChat();
    provider.trouble("refuse");
    provider.say("first");
    provider.say("second");
    await poll();
    provider.trouble("");
    await poll();
    expect(harness.inputs()).toEqual(["first"]);

    await brain.json(["queue", provider.tries()[0].id, resolution]);
    await poll();
    expect(texts(provider.sent())).toEqual(sent);
    expect(harness.inputs()).toEqual(["first", "second"]);
  });

  test("a failed delivery does not hold its conversation", slow, async () => {
    const { provider, edit, poll, queue } = await createPolledChat({ send: { idempotent: true } });
    provider.trouble("refuse");
    provider.say("first");
    await poll();
    provider.trouble("");
    edit(({ channels }) => channels.chat.send.command.push("another-route"));
    provider.say("second");
    await poll();

    expect(states((await queue()).deliveries)).toEqual(["delivered", "failed"]);
    expect(texts(provider.sent())).toEqual(["re: second"]);
  });
});
