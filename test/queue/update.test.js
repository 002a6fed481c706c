import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { channelConfig } from "../support/channel.js";
import { createChat, createPolledChat, readInput, texts } from "../support/chat.js";

test("one cycle reads, runs and delivers, with a row for each run", async () => {
  const { provider, harness, poll } = await createPolledChat();
  provider.say("one");
  provider.say("two");
  const { code, json } = await poll();

  const rows = harness.runs().map(({ job }) => ({ assistant: "helper", status: "ran", job }));
  expect(code).toBe(0);
  expect(json).toMatchObject({ ok: true, dry_run: false, sensors: [], routines: [], assistants: rows });
  expect(texts(provider.sent())).toEqual(["re: one", "re: two"]);
});

test("it never starts a stream", async () => {
  const { provider, poll } = createChat();
  provider.say("hello");

  expect((await poll()).json).toMatchObject({ ok: true, assistants: [] });
  expect(provider.resumes()).toEqual([]);
});

test("a dry run starts nothing and uses up nothing", async () => {
  const { provider, harness, poll } = await createPolledChat();
  const reads = provider.reads();
  provider.say("hello");
  expect((await poll(["--dry-run"])).json).toMatchObject({ ok: true, dry_run: true });
  expect(provider.reads()).toEqual(reads);
  expect(harness.runs()).toEqual([]);

  await poll();
  expect(harness.inputs()).toEqual(["hello"]);
});

test("each failure is its own row, and stops no other assistant", async () => {
  const { brain, provider, harnesses, edit, poll } = await createPolledChat({
    channels: { mail: { ...channelConfig("mail"), read: { command: ["echo", '{"messages":[]}'] } } },
    assistants: {
      "bad-read": { inputs: [readInput("mail")] },
      "bad-prompt": { inputs: [readInput()] },
      "bad-harness": { inputs: [readInput()] },
    },
  });
  edit(({ channels }) => Object.assign(channels.mail.read, { command: ["false"] }));
  rmSync(brain.path("prompts/bad-prompt.md"));
  harnesses["bad-harness"].fail();
  provider.say("hello");
  const { code, json } = await poll();

  const failure = (assistant, cause) => ({ assistant, status: "failed", error: expect.stringContaining(cause) });
  expect([code, json.ok]).toEqual([1, false]);
  expect(json.assistants.toSorted((a, b) => a.assistant.localeCompare(b.assistant))).toMatchObject([
    failure("bad-harness", "logs/bad-harness.log"),
    failure("bad-prompt", "prompts/bad-prompt.md: cannot read assistant bad-prompt's prompt"),
    failure("bad-read", "channel mail: read failed"),
    { assistant: "helper", status: "ran" },
  ]);
  expect(texts(provider.sent())).toEqual(["re: hello"]);
});

test.each(["update", "watch"])("bf %s refuses a selector that names no assistant", async (command) => {
  const { code, stderr } = await createChat().brain.bf([command, "--assistant", "helpr"]);

  expect(code).not.toBe(0);
  expect(stderr).toMatch(/^bf: .*helpr.*\n$/);
});

test("two updates at once run a message once", async () => {
  const { provider, harness, poll } = await createPolledChat();
  provider.say("hello");
  await Promise.all([poll(), poll()]);

  expect(harness.inputs()).toEqual(["hello"]);
  expect(texts(provider.sent())).toEqual(["re: hello"]);
});
