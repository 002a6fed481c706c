import { describe, expect, test } from "vitest";
import { channelConfig, openProvider } from "../support/channel.js";
import { createChat, createPolledChat, streamInput, texts } from "../support/chat.js";
import { slow } from "../support/tags.js";

/** A chat with one message admitted and not yet run. */
async function chatWithQueuedJob() {
  const chat = createChat({
    channels: { desktop: { send: channelConfig("desktop").send } },
    assistants: { clerk: { inputs: [streamInput()] } },
  });
  const watch = await chat.brain.watch(["--assistant", "clerk"]);
  chat.provider.say("hello", { conversation: "garden" });
  await watch.event({ event: "delivery", state: "delivered" });
  await watch.stop();
  const { id } = (await chat.queue()).jobs.find((job) => job.assistant === "helper");
  return { ...chat, id, job: () => chat.brain.json(["queue", id]) };
}

describe("a queued job", () => {
  test.each([
    ["arguments", ({ assistants }) => assistants.helper.command.push("--verbose")],
    ["reply", ({ assistants }) => Object.assign(assistants.helper, { reply: { path: "" } })],
    ["post", ({ assistants }) => Object.assign(assistants.helper, { post: "desktop" })],
    ["channel's send", ({ channels }) => channels.chat.send.command.push("another-route")],
  ])("fails without running after a change of its %s", async (_, change) => {
    const { harness, edit, poll, job } = await chatWithQueuedJob();
    edit(change);

    expect((await poll()).code).toBe(1);
    expect(await job()).toMatchObject({ state: "failed", error: expect.stringMatching(/settings changed.*retry/) });
    expect(harness.runs()).toEqual([]);
  });

  test("accepts the new settings on --retry", slow, async () => {
    const { brain, provider, edit, poll, id } = await chatWithQueuedJob();
    edit(({ assistants }) => Object.assign(assistants.helper, { command: ["echo", "the new harness"] }));
    await poll();
    await brain.json(["queue", id, "--retry"]);
    await poll();

    expect(provider.sent().at(-1)).toMatchObject({ text: "the new harness", conversation: "garden" });
  });

  test("runs with its own prompt after edits that change no execution setting", slow, async () => {
    const { brain, harness, edit, poll, job } = await chatWithQueuedJob();
    brain.write("prompts/helper.md", "A new prompt: {{input}}");
    edit(({ assistants, channels }) => {
      assistants.helper.keep = 5;
      assistants.clerk.command.push("--verbose");
      channels.chat.read.command.push("--verbose");
    });
    await poll();

    expect(await job()).toMatchObject({ state: "done" });
    expect(harness.inputs()).toEqual(["hello"]);
  });

  test("of a disabled assistant stays inspectable, and runs once it is enabled", slow, async () => {
    const { harness, edit, poll, job } = await chatWithQueuedJob();
    edit(({ assistants }) => Object.assign(assistants.helper, { enabled: false }));
    expect(await poll()).toMatchObject({ code: 0, stderr: "" });
    expect(await job()).toMatchObject({ state: "queued", attempts: 0 });

    edit(({ assistants }) => Object.assign(assistants.helper, { enabled: true }));
    await poll();
    expect(harness.inputs()).toEqual(["hello"]);
  });

  test("of a removed assistant can still be read and cancelled", slow, async () => {
    const { brain, edit, poll, id, job } = await chatWithQueuedJob();
    edit(({ assistants }) => delete assistants.helper);
    await poll();
    await brain.json(["queue", id, "--cancel"]);

    expect(await job()).toMatchObject({ state: "cancelled", message: { text: "hello" } });
  });
});

test("a saved answer is rerouted only by --retry", slow, async () => {
  const { brain, provider, harness, run, edit, poll, queue } = createChat({ send: { idempotent: true } });
  const elsewhere = openProvider(brain, "elsewhere");
  provider.trouble("refuse");
  await run("news");
  edit(({ channels }) => Object.assign(channels.chat, { send: channelConfig("elsewhere").send }));
  await poll();
  expect(elsewhere.tries()).toEqual([]);

  await brain.json(["queue", (await queue()).deliveries[0].id, "--retry"]);
  await poll();
  expect(texts(elsewhere.sent())).toEqual(["re: news"]);
  expect(harness.runs()).toHaveLength(1);
});

describe("a disabled assistant", () => {
  test("gets no job from a stream that it shares", async () => {
    const { brain, provider, queue } = createChat({
      assistants: { clerk: { inputs: [streamInput()], enabled: false } },
    });
    const watch = await brain.watch();
    provider.say("hello");
    await provider.received(1);

    expect((await queue()).jobs).toMatchObject([{ assistant: "helper" }]);
    expect(watch.stderr).toBe("");
  });

  test("has its batch input left unread", async () => {
    const { provider, poll } = await createPolledChat({ assistant: { enabled: false } });
    provider.say("hello");

    expect((await poll()).json).toMatchObject({ ok: true, assistants: [] });
    expect(provider.reads()).toEqual([]);
  });

  test("reports no failure", slow, async () => {
    const { brain, harness, run, edit, queue } = createChat();
    harness.fail();
    await run("hello");
    edit(({ assistants }) => Object.assign(assistants.helper, { enabled: false }));

    expect(await brain.json(["status"])).toMatchObject({ healthy: true, attention: [] });
    expect((await queue()).jobs).toMatchObject([{ state: "uncertain" }]);
  });
});
