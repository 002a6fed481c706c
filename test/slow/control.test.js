import { expect, test } from "vitest";
import { readInput, streamInput, texts } from "../support/chat.js";
import { createChatProgram } from "../support/chat-program.js";
import { conversing, createControlled, HOUR, OWNERS } from "../support/control.js";
import { CORRECTION, createPupil, listening, remark } from "../support/pupil.js";
import { allDelivered } from "../support/queue-file.js";
import { until } from "../support/wait.js";

test("the chat program has every command, and its notices", async () => {
  const chat = { inputs: [streamInput()], control: true };
  const { provider, harness, watch } = createChatProgram({}, { chat, owners: OWNERS });
  const { ask, replyTo, repliesTo } = conversing(provider);
  harness.hold("hang");
  harness.fail("fail");
  await watch();

  const hung = provider.say("hang");
  await harness.started();
  expect(await ask("/status")).toContain("1 running");
  expect(await ask("/stop")).toBe("Stopped.");
  const failed = provider.say("fail");
  expect(await replyTo(failed)).toMatch(/^I could not answer/);
  expect(await ask("held", { sender: "guest" })).toBe("Your message is saved, and will be answered later.");
  expect(await ask("/retry")).toBe("Trying again.");
  await replyTo(failed, 2);
  expect(await ask("/skip")).toBe("Skipped.");
  await until(() => texts(provider.sent()).includes("re: held"));

  expect(await ask("/skip")).toBe("Nothing here has failed.");
  expect(await ask("/retry zzz")).toBe("That did not work: no job or delivery has the id zzz.");
  expect(await ask("/reminders")).toBe("No reminder is waiting.");
  for (const text of ["/rules", "/forget tabs"]) expect(await ask(text)).toBe("I have learned no rule yet.");
  expect(await ask("/help")).toContain("/forget");
  await ask("/new");
  expect(await ask("/other")).toBe("re: /other");
  expect(harness.runs().at(-1).prompt).not.toContain("held");
  expect(repliesTo(hung)).toEqual([]);
});

test("a command that meets an unreadable file says so, and the chat goes on", async () => {
  const { brain, ask } = createControlled();
  brain.write("Brain/_brain.yaml", "schema_version: 1\n");
  brain.write("Brain/preferences/pref-tabs.md/stray", "");
  await brain.watch();
  expect(await ask("/forget tabs")).toMatch(/^That did not work: /);
  expect(await ask("hello")).toBe("re: hello");
});

test("without control, commands go to the agent and a failure is not told", async () => {
  const { brain, provider, harness, ask } = createControlled({ assistant: { control: false } });
  harness.fail("fail");
  const watch = await brain.watch();
  provider.say("fail", { conversation: "elsewhere" });
  await watch.event({ event: "job", state: "uncertain" });
  await ask("/status");
  expect(texts(provider.sent())).toEqual(["re: /status"]);
});

test("a command that two assistants read in batches is answered once, and reaches no model", async () => {
  const inputs = [readInput()];
  const { brain, provider, harnesses, poll } = createControlled({
    assistant: { inputs },
    assistants: { other: { inputs } },
  });
  await brain.json(["update"]);
  provider.say("/reminders");
  await poll();
  expect(texts(provider.sent())).toEqual(["No reminder is waiting."]);
  expect([...harnesses.helper.runs(), ...harnesses.other.runs()]).toEqual([]);
});

test("a send in doubt is told once, and a notice in doubt neither holds the chat nor begets another", async () => {
  const { brain, provider, ask, replyTo, repliesTo } = createControlled();
  provider.trouble("lose-receipt");
  const watch = await brain.watch();
  const first = provider.say("first");
  expect(await replyTo(first, 2)).toMatch(
    /^I had trouble sending a message on chat: .* It may have arrived.\nSend \/retry/,
  );
  await watch.event({ event: "delivery", state: "uncertain" }, 2);
  await watch.stop("SIGKILL");
  provider.trouble("");
  await brain.watch();

  const second = provider.say("second");
  expect(await replyTo(second)).toMatch(/^Your message is saved, but must wait: I had trouble sending my last answer/);
  expect(await ask("/skip")).toBe("Skipped.");
  expect(await replyTo(second, 2)).toBe("re: second");
  expect(repliesTo(first)).toHaveLength(2);
});

test("a failed job and a failed delivery are told without a shell command, and /retry mends each", async () => {
  const { brain, provider, harness, edit, ask, replyTo } = createControlled();
  harness.hold("first");
  await brain.watch();
  const [first, second] = [provider.say("first"), provider.say("second")];
  await provider.acknowledged(2);
  await harness.started();
  edit((config) => config.channels.chat.send.command.push("changed"));
  harness.release("first");

  expect(await replyTo(first)).toMatch(/^I had trouble sending .*changed after it was queued.\nSend \/retry \w{8} to/);
  expect(await replyTo(second)).toMatch(
    /^I could not answer: the assistant's settings changed while this was waiting.\nSend/,
  );
  expect(await ask("/status")).not.toContain("bf queue");
  await ask("/retry");
  expect(await replyTo(second, 2)).toBe("re: second");
  await ask("/retry");
  expect(await replyTo(first, 2)).toBe("re: first");
});

test("a schedule's failure is told where the owner last wrote in private", async () => {
  const { brain, provider, harness, ask } = createControlled({ assistant: { schedules: { news: { at: "13:00" } } } });
  await brain.watch();
  await ask("/help", { conversation: "private" });
  await ask("/help", { conversation: "club", group: true });
  harness.fail();
  brain.advance(HOUR);

  const [, , notice] = await provider.received(3);
  expect(notice).toMatchObject({
    conversation: "private",
    text: expect.stringMatching(/^The schedule news of helper/),
  });
  expect(await ask("/skip", { conversation: "private" })).toBe("Skipped.");
  expect(await ask("/status", { conversation: "private" })).toMatch(/^All is well/);
});

test("a broken bf.yaml is told once for each break, and a message is answered with the cause", async () => {
  const { brain, provider, edit, ask, replyTo } = createControlled();
  const notices = () => texts(provider.sent()).filter((text) => text.startsWith("My settings have a problem"));
  const watch = await brain.watch();
  edit((config) => Object.assign(config, { colour: "red" }));
  await watch.event({ event: "delivery", state: "delivered" });
  await watch.stop("SIGKILL");
  await brain.watch();

  const held = provider.say("hello");
  expect(await replyTo(held)).toMatch(/^Your message is saved, but must wait: .*bf.yaml.*colour/);
  expect(await ask("/status")).toMatch(/^Needs you:\n- .*colour/);
  edit((config) => delete config.colour);
  expect(await replyTo(held, 2)).toBe("re: hello");
  expect(notices()).toEqual([expect.stringMatching(/bf.yaml.*colour/)]);

  brain.configure("version: [");
  await until(() => notices().length === 2);
});

test.each([
  ["how the assistant runs", (config) => Object.assign(config.assistants.helper, { cwd: "." }), /^re: hello/],
  ["where the answer goes", (config) => config.channels.chat.send.command.push("changed"), /settings changed/],
  [
    "who the owner is",
    (config) => {
      config.assistants.helper.cwd = ".";
      config.owners = ["chat:other"];
    },
    undefined,
  ],
])("a message waits for a broken bf.yaml, whose fix also changes %s", async (_, change, reply) => {
  const { brain, provider, edit, replyTo } = createControlled();
  const watch = await brain.watch();
  edit((config) => Object.assign(config, { colour: "red" }));
  await watch.event({ event: "delivery", state: "delivered" });
  const held = provider.say("hello");
  await replyTo(held);

  edit((config) => {
    delete config.colour;
    change(config);
  });

  if (reply) expect(await replyTo(held, 2)).toMatch(reply);
  else expect((await watch.event({ event: "job", state: "failed" })).error).toMatch(/settings changed/);
});

test("each new rule is told once, /rules lists it, and /forget drops it", async () => {
  const pupil = createPupil({ helper: { ...listening, control: true } });
  const { brain, provider } = pupil;
  const { ask } = conversing(provider);
  const notices = () => texts(provider.sent()).filter((text) => text.startsWith("I have learned"));
  pupil.replies({ feedback: [remark()] });
  const watch = await brain.watch();
  for (let times = 0; times < 3; times++) await ask(CORRECTION);
  await watch.event({ event: "delivery", state: "delivered" }, 4);
  expect(notices()).toEqual(["I have learned a rule: Write without emoji (if that is wrong, send `/forget no-emoji`)"]);
  expect(await ask("/rules")).toBe("- Write without emoji (no-emoji, on trial)");
  await allDelivered(brain);
  await watch.stop();

  const topics = ["tabs", "brevity", "metric", "french", "dates", "links"];
  for (const topic of topics) await pupil.rule(topic);
  await brain.watch();
  const later = await until(() => notices()[1]);
  expect(later.match(/(?<=\/forget )[\w-]+/g).sort()).toEqual(topics.sort());

  expect(await ask("/forget")).toMatch(/^Say which rule/);
  expect(await ask("/forget everything")).toBe("That did not work: there is no rule everything.");
  expect(await ask("/forget no-emoji")).toBe("Forgotten for good: Write without emoji");
  expect(pupil.rules()).not.toContain("pref-no-emoji");
  expect(notices()).toHaveLength(2);
});
