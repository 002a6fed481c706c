import { expect, test } from "vitest";
import { texts } from "../support/chat.js";
import { createReminding, HOUR } from "../support/control.js";
import { crashAt } from "../support/faults.js";
import { until } from "../support/wait.js";

const tea = { at: "2027-03-01T13:00", text: "Tea" };

test("only with reminders does the reply have remind and unremind", async () => {
  const { brain } = createReminding({ assistants: { plain: { reply: { path: "" } } } });
  const members = async (name) =>
    (await brain.json(["schema", "--kind", "assistant-reply", "--assistant", name])).required;
  expect(await members("helper")).toEqual(["say", "wake", "remind", "unremind"]);
  expect(await members("plain")).toEqual(["say", "wake"]);
});

test("a reminder is dropped only from its own chat, and what cannot be done is owned up to", async () => {
  const { brain, ask, replies, context, queue } = createReminding();
  await brain.watch();
  replies({ remind: [tea, { at: "teatime", text: "Cake" }, { ...tea, text: " " }] });
  expect(await ask("set")).toBe(
    "Will do.\n\nA reminder was not set: its time could not be read.\n\nA reminder was not set: it had no text.",
  );
  replies({ remind: [tea] });
  await ask("the same again");
  expect((await queue()).reminders).toHaveLength(1);

  replies({ unremind: [context().reminders[0].id] });
  expect(await ask("drop", { conversation: "elsewhere" })).toContain("A reminder was not dropped");
  expect(context().reminders).toEqual([]);
  expect(await ask("drop")).toBe("Will do.");
  expect((await queue()).reminders).toEqual([]);
});

test("at most 200 wait", async () => {
  const { brain, ask, replies } = createReminding();
  await brain.watch();
  replies({ remind: Array.from({ length: 202 }, (_, index) => ({ ...tea, text: `Cup ${index}` })) });
  expect(await ask("set")).toBe("Will do.\n\nA reminder was not set: 200 are already waiting.");
  expect((await brain.json(["agenda"])).reminders).toHaveLength(200);
  expect(await ask("/reminders")).toMatch(/Cup 49\n- and 150 more$/);
});

test("a reminder waits neither behind a failed job nor for a broken bf.yaml", async () => {
  const { brain, ask, replies, reminded } = createReminding();
  await brain.watch();
  replies({ remind: [tea] });
  await ask("set");
  brain.write("reply.json", "{");
  expect(await ask("fail")).toMatch(/^I could not answer/);
  brain.configure("version: [");
  brain.setClock("2027-03-01T13:00:00Z");
  expect(await until(() => reminded()[0]?.text)).toBe("Reminder: Tea");
});

test("killed at any step of sending it, a reminder arrives once, or its owner is told of the doubt", async () => {
  for (let step = 1; ; step++) {
    const { brain, provider, run, replies, reminded, starts } = createReminding();
    replies({ remind: [tea] });
    await run("set");
    brain.advance(HOUR);
    const { signal } = await brain.bf(["update"], crashAt(step));
    await brain.bf(["update"]);

    const doubts = texts(provider.sent()).filter((text) => text.startsWith("I had trouble sending a reminder"));
    expect(reminded().length, `step ${step}`).toBeLessThan(2);
    expect(reminded().length + doubts.length, `step ${step}`).toBeGreaterThan(0);
    expect(starts()).toBe(1);
    if (!signal) return expect(step).toBeGreaterThan(6);
  }
});
