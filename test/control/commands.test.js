import { expect, test } from "vitest";
import { createControlled } from "../support/control.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

test("during a hung run, /status and /stop answer at once, and its late output is dropped", async () => {
  const stubborn = "trap 'echo late; exit 0' TERM; echo $$ >pid.jsonl; while :; do sleep 0.05; done";
  const { brain, provider, ask, repliesTo } = createControlled({ assistant: { command: ["sh", "-c", stubborn] } });
  const watch = await brain.watch();
  const hung = provider.say("think for ever");
  const pid = await until(() => brain.lines("pid.jsonl")[0]);

  expect(await ask("/status")).toBe(
    "All is well.\n\n1 running, 0 waiting.\nToday: 1 run, $0.00.\nThis month: 1 run, $0.00.",
  );
  expect(await ask("/stop", { conversation: "elsewhere" })).toBe("Nothing is running here.");
  expect(await ask("/Stop@my_bot please")).toBe("Stopped.");
  await watch.event({ event: "job", state: "cancelled" });

  expect(isAlive(pid)).toBe(false);
  expect(await ask("/stop")).toBe("Nothing is running here.");
  expect(repliesTo(hung)).toEqual([]);
  expect(brain.records("helper")).toEqual([]);
});

test("only an owner's exact commands are obeyed, and private ones not in a group", slow, async () => {
  const { brain, harness, ask } = createControlled();
  await brain.watch();

  expect(await ask("/status", { sender: "guest" })).toBe("re: /status");
  expect(await ask("/etc/hosts is odd")).toBe("re: /etc/hosts is odd");
  expect(await ask("/help me pack")).toBe("re: /help me pack");
  expect(harness.runs()[2].prompt).toContain("is odd");
  for (const name of ["/status", "/reminders", "/rules", "/forget"]) {
    expect(await ask(name, { group: true, conversation: "club" })).toBe(`Send ${name} in a private chat with me.`);
  }
  const help = await ask(" /help\r\n\r\n> what the mail answers");
  expect(help.match(/\/\w+/g).join(" ")).toBe("/status /stop /new /retry /skip /reminders /rules /forget /help");

  expect(await ask("/new")).toMatch(/^Started over/);
  await ask("hello");
  expect(harness.runs()).toHaveLength(4);
  expect(harness.runs()[3].prompt).not.toContain("is odd");
});

test("a failure is told once in its thread, explains the hold, and is resolved from the chat", slow, async () => {
  const { brain, provider, harness, ask, replyTo, repliesTo } = createControlled();
  const thread = { conversation: "home/7" };
  harness.fail("first");
  const watch = await brain.watch();

  const first = provider.say("first", thread);
  const notice = await replyTo(first);
  const id = harness.runs()[0].job.slice(0, 8);
  const choices = `/retry ${id} to try again, or /skip ${id} to give it up`;
  expect(notice).toMatch(/^I could not answer: the harness exited with status 1.* It may have done part of the work/);
  expect(notice).toContain(`\nSend ${choices}`);
  await watch.event({ event: "delivery", state: "delivered" });
  await watch.stop("SIGKILL");
  await brain.watch();

  const second = provider.say("second", thread);
  expect(await replyTo(second)).toMatch(
    `Your message is saved, but must wait: ${notice.replace(":", " an earlier one:")}`,
  );
  expect(await ask("/stop", thread)).toBe("Nothing is running here.");
  const status = await ask("/status", thread);
  expect(status).toContain(`send ${choices}`);
  expect(status).not.toContain("bf queue");
  expect(repliesTo(first)).toHaveLength(1);

  expect(await ask("/retry", thread)).toBe("Trying again.");
  expect(await replyTo(first, 2)).toBe(notice);
  expect(await ask(`/skip ${id}`, thread)).toBe("Skipped.");
  expect(await replyTo(second, 2)).toBe("re: second");
  expect(harness.inputs()).toEqual(["first", "first", "second"]);
  expect(new Set(provider.sent().map(({ conversation }) => conversation))).toEqual(new Set(["home/7"]));
});

test("a command without an id asks which of two failures it means, and one with an id takes that", slow, async () => {
  const { brain, provider, harness, run, ask, replyTo } = createControlled();
  harness.fail("by hand");
  harness.fail("in the chat");
  await run("by hand");
  await brain.watch();
  await replyTo(provider.say("in the chat"));
  const [byHand, inChat] = harness.runs().map(({ job }) => job.slice(0, 8));

  expect((await ask("/skip")).split("\n")).toEqual([
    "Say which one:",
    expect.stringContaining(`- /skip ${inChat}: the run for a message, from 2027-03-01 12:0`),
    expect.stringContaining(`- /skip ${byHand}: a run, from`),
  ]);
  expect(await ask(`/skip_${byHand}@my_bot`)).toBe("Skipped.");
  expect(await ask(`/retry_${byHand}`)).toMatch(/^That did not work: the job is cancelled/);
  expect(harness.runs()).toHaveLength(2);
  expect(await ask("/retry")).toBe("Trying again.");
  expect((await harness.started(3)).job).toContain(inChat);
});

test("the next turn sees that a stopped or skipped run was cut off, and may have acted", async () => {
  const { brain, provider, harness, ask, replyTo } = createControlled();
  await brain.watch();
  harness.hold("delete the drafts");
  harness.fail("book the table");

  provider.say("delete the drafts");
  await harness.started();
  await ask("/stop");
  await replyTo(provider.say("book the table"));
  await ask("/skip");
  await ask("what happened?");

  const cutOff = expect.stringMatching(/cut off.*may already have done/);
  const { history } = harness.runs().at(-1).context;
  expect(history.map(({ text }) => text)).toEqual(["delete the drafts", cutOff, "book the table", cutOff]);
});
