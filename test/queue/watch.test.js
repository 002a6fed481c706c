import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { channelConfig, openProvider } from "../support/channel.js";
import { createChat, createPolledChat, readInput, streamInput, texts } from "../support/chat.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

test("watch says that it is ready, then tells each step without the text", async () => {
  const { brain, provider } = createChat();
  provider.say("private words");
  const watch = await brain.watch();
  const { job } = await watch.event({ event: "delivery" });

  expect(watch.events()[0]).toEqual({ event: "ready" });
  expect(watch.events({ job })).toMatchObject([
    { event: "admitted", assistant: "helper", kind: "input" },
    { event: "started", assistant: "helper", kind: "input" },
    { event: "job", state: "done", attempts: 1 },
    { event: "delivery", channel: "chat", state: "delivered", attempts: 1 },
  ]);
  expect(watch.stdout).not.toContain("private words");
  expect(await watch.stop()).toMatchObject({ code: 0, stderr: "" });
});

test("a second watch is refused, and the first goes on", async () => {
  const { brain, provider } = createChat();
  await brain.watch();
  const second = await brain.bf(["watch", "--json"]);
  provider.say("hello");

  expect(second).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/^bf: .*watch.*\n$/) });
  expect(texts(await provider.received(1))).toEqual(["re: hello"]);
  expect(provider.resumes()).toHaveLength(1);
});

test("watch waits for an update that owns the assistants, and keeps receiving", slow, async () => {
  const { brain, provider, harness, poll } = await createPolledChat({
    channels: { mail: channelConfig("mail") },
    assistant: { inputs: [readInput(), streamInput("mail")] },
  });
  const mail = openProvider(brain, "mail");
  harness.hold("batch");
  provider.say("batch");
  const update = poll();
  await harness.started();
  const watch = await brain.watch();
  await watch.complaint(/Another bf update owns assistant work; assistants start once it finishes/);
  mail.say("letter");
  await mail.acknowledged(1);
  expect(harness.inputs()).toEqual(["batch"]);

  harness.release("batch");
  expect((await update).code).toBe(0);
  brain.advance(10);
  expect(texts(await mail.received(1))).toEqual(["re: letter"]);
});

describe("a problem", () => {
  test("with a prompt is reported once, stops no other assistant, and loses nothing", slow, async () => {
    const { brain, provider, harnesses } = createChat({ assistants: { clerk: { inputs: [streamInput()] } } });
    const watch = await brain.watch();
    const prompt = brain.read("prompts/helper.md");
    rmSync(brain.path("prompts/helper.md"));
    for (const [index, text] of ["one", "two"].entries()) {
      provider.say(text);
      await provider.received(index + 1);
      brain.advance(11);
    }
    await provider.acknowledged(2);

    brain.write("prompts/helper.md", prompt);
    brain.advance(11);
    await provider.received(4);
    await watch.event({ event: "resumed" });
    expect(harnesses.helper.inputs()).toEqual(["one", "two"]);
    expect(watch.stderr).toBe(
      "bf: prompts/helper.md: cannot read assistant helper's prompt; restore it or correct bf.yaml\n",
    );
  });

  test("with a read is reported once while it lasts", slow, async () => {
    const read = { command: ["sh", "-c", `echo 1 >> reads; [ -e mended ] && echo '{"messages":[]}'`] };
    const { brain, poll } = createChat({ read, assistant: { inputs: [readInput()] } });
    await poll();
    brain.advance(61);
    const watch = await brain.watch();
    await watch.event({ event: "problem" });
    const reads = brain.lines("reads").length;
    await until(() => brain.advance(61) ?? brain.lines("reads").length > reads + 1);
    brain.write("mended", "");
    await until(() => brain.advance(61) ?? watch.events({ event: "resumed" }).length > 0);

    expect(watch.stderr).toMatch(/^bf: channel chat: read failed: .*; see logs\/channel\.chat\.read\.log\n$/);
  });

  test("with a delivery lasts until bf queue resolves it", async () => {
    const { brain, provider } = createChat();
    provider.trouble("refuse");
    const watch = await brain.watch();
    provider.say("hello");
    const { delivery } = await watch.event({ event: "delivery", state: "uncertain" });
    await watch.event({ event: "problem" });
    expect(watch.events({ event: "resumed" })).toEqual([]);

    await brain.json(["queue", delivery, "--cancel"]);
    await watch.event({ event: "resumed" });
    expect(watch.stderr).toBe("bf: channel chat: delivery failed or uncertain; inspect bf queue\n");
  });
});
