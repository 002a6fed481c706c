import { expect, test } from "vitest";
import { createPolledChat, texts } from "../support/chat.js";
import { frozenAt } from "../support/faults.js";
import { slow } from "../support/tags.js";

const lastContext = (harness) => harness.runs().at(-1).context;

test("a message sees the answer to the one before, though both were admitted together", async () => {
  const { provider, harness, poll } = await createPolledChat();
  const first = provider.say("first");
  provider.say("second");
  await poll();

  const { history, ...context } = lastContext(harness);
  expect(context).toMatchObject({ kind: "input", channel: "chat", message: { sender: "owner", conversation: "home" } });
  expect(history).toEqual([
    { role: "user", sender: "owner", time: expect.any(String), text: "first" },
    { role: "assistant", sender: expect.any(String), time: expect.any(String), text: "re: first" },
  ]);
  expect(Date.parse(history[0].time)).toBe(Date.parse(first.time));
});

test("a file stays in history, in the record and in the folder's listing, and comes with a reply", async () => {
  const { brain, provider, harness, poll } = await createPolledChat();
  const bill = { path: "attachments/0123456789abcdef-bill.txt", name: "bill.txt", type: "text/plain" };
  const place = { path: "", name: "location", type: "application/json", note: "not a file: 48.2, 16.4" };
  brain.write(bill.path, "tip: 4");
  const { id } = provider.say("dinner", { attachments: [bill, place] });
  provider.say("and the tip?", { reply_to: id });
  provider.say("the same id elsewhere", { reply_to: id, conversation: "garden" });
  await poll();

  const contextOf = (input) => harness.runs().find((run) => run.input === input).context;
  expect(contextOf("and the tip?").history[0].attachments).toEqual([bill, place]);
  expect(contextOf("and the tip?").message.attachments).toEqual([bill, place].map((one) => ({ ...one, quoted: true })));
  expect(contextOf("the same id elsewhere").message).not.toHaveProperty("attachments");
  const record = (await brain.json(["read", "memories/helper"])).items.find(({ title }) => title === "re: dinner");
  expect((await brain.json(["read", record.ref])).record.attributes.attachments).toEqual([bill, place]);
  expect((await brain.json(["read", "attachments"])).items).toMatchObject([{ ref: bill.path, title: "bill.txt" }]);
});

test("history holds neither later messages nor other conversations", slow, async () => {
  const { provider, harness, poll } = await createPolledChat();
  provider.say("elsewhere", { conversation: "garden" });
  provider.say("first");
  provider.say("second");
  provider.say("third");
  await poll();

  const { context } = harness.runs().find((run) => run.input === "second");
  expect(texts(context.history)).toEqual(["first", "re: first"]);
});

test("a reply to a post sees the post that it answers", slow, async () => {
  const { provider, harness, run, poll } = await createPolledChat();
  await run("Shall I book it?");
  provider.say("Yes");
  await poll();

  expect(lastContext(harness).history).toMatchObject([{ role: "assistant", text: "re: Shall I book it?" }]);
});

test("a post that was never delivered is not history", slow, async () => {
  const { brain, provider, harness, run, poll, queue } = await createPolledChat();
  provider.trouble("refuse");
  await run("Shall I book it?");
  await brain.json(["queue", (await queue()).deliveries[0].id, "--cancel"]);
  provider.trouble("");
  provider.say("Hello");
  await poll();

  expect(harness.inputs()).toEqual(["Shall I book it?", "Hello"]);
  expect(lastContext(harness).history ?? []).toEqual([]);
});

test("history is the newest 20 messages", slow, async () => {
  const { provider, harness, poll } = await createPolledChat();
  const said = Array.from({ length: 12 }, (_, index) => provider.say(`number ${index}`).text);
  await poll();

  expect(texts(lastContext(harness).history)).toEqual(said.slice(1, 11).flatMap((text) => [text, `re: ${text}`]));
});

test("history stays within 32 KiB by dropping the oldest", slow, async () => {
  const { provider, harness, poll } = await createPolledChat();
  for (const name of ["one", "two", "three"]) provider.say(`${name}\n${"é".repeat(7000)}`);
  provider.say("last");
  await poll();

  const firstLines = texts(lastContext(harness).history).map((text) => text.split("\n")[0]);
  expect(firstLines).toEqual(["re: one", "two", "re: two", "three", "re: three"]);
});

test("history gives way, oldest first, until the prompt fits", slow, async () => {
  const { brain, provider, harness, poll } = await createPolledChat();
  brain.write("prompts/helper.md", `{{input}}\n{{context}}\n${"x".repeat(110_000)}`);
  for (const name of ["one", "two"]) provider.say(`${name}\n${"y".repeat(6000)}`);
  provider.say("last");
  await poll();

  const firstLines = texts(lastContext(harness).history).map((text) => text.split("\n")[0]);
  expect(firstLines).toEqual(["re: one", "two", "re: two"]);
});

test("a message's window runs from its time to its admission", slow, async () => {
  const { brain, provider, harness } = await createPolledChat();
  const sentAt = Date.parse(provider.say("hello").time);
  await brain.json(["update"], frozenAt(sentAt + 90_000));

  const { start, end } = lastContext(harness);
  expect([Date.parse(start), Date.parse(end)]).toEqual([sentAt, sentAt + 90_000]);
});
