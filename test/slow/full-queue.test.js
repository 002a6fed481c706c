import { expect, test } from "vitest";
import { channelConfig, openProvider } from "../support/channel.js";
import { createChat, readInput, streamInput, texts } from "../support/chat.js";
import { createTelegramChat } from "../support/telegram.js";
import { OWNER } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

// A hundred messages to a hundred subscribers fill the queue in few commits.
const subscriber = () => ({ inputs: [streamInput("bulk")] });
const subscribers = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`idle-${index}`, subscriber()]));

async function watchFullQueue(brain) {
  const bulk = openProvider(brain, "bulk");
  for (let count = 0; count < 100; count += 1) bulk.say("filler");
  brain.write("harness/idle-0/hold", "");
  const watch = await brain.watch(["--assistant", "helper", "--assistant", "idle-0"]);
  // In steps, since each wait has a limit that all of them could pass on a busy machine.
  for (let count = 10; count <= 100; count += 10) await bulk.acknowledged(count);
  return watch;
}

test("a full queue is told once, and with control a message and the command behind it are both answered", async () => {
  const { brain, provider, telegram, harness, edit, shown, shownTexts } = await createTelegramChat({
    assistant: { inputs: [streamInput("phone"), streamInput("chat"), readInput("polled")] },
    assistants: subscribers,
    owners: [`phone:${OWNER}`, "chat:owner", "polled:owner"],
    workers: { reactive: 2 },
  });
  edit(({ channels }) => Object.assign(channels, { bulk: channelConfig("bulk"), polled: channelConfig("polled") }));
  const polled = openProvider(brain, "polled");
  await watchFullQueue(brain);
  await shown("My queue is full");

  const places = [
    ["phone", (text) => telegram.say(text), shownTexts],
    ["stream", provider.say, () => texts(provider.sent())],
    ["read", polled.say, () => texts(polled.sent())],
  ];
  for (const [name, say] of places) for (const text of [name, "/status"]) say(text);
  brain.advance(61);
  for (const [name, , answers] of places) {
    await until(() => answers().some((text) => text.includes("the queue is full")));
    await until(() => answers().includes(`re: ${name}`));
  }
  expect(harness.inputs().sort()).toEqual(["phone", "read", "stream"]);
  expect(places.flatMap(([, , answers]) => answers()).filter((text) => text.includes("My queue"))).toHaveLength(1);
});

test("without control, at 10,000 unfinished items, new work is refused and nothing is acknowledged until there is room", async () => {
  const { brain, provider, harness, run, queue } = createChat({
    channels: { bulk: channelConfig("bulk") },
    assistants: subscribers,
  });
  const watch = await watchFullQueue(brain);

  provider.say("one too many");
  await watch.complaint(/^bf: .*10,?000/m);
  const refusal = { code: 1, stderr: expect.stringMatching(/^bf: .*10,?000.*\n$/) };
  expect(await run("by hand")).toMatchObject(refusal);
  expect(await brain.bf(["channel", "send", "chat", "--stdin"], { stdin: "hello" })).toMatchObject(refusal);
  expect(provider.acks()).toEqual([]);
  expect(provider.tries()).toEqual([]);

  const waiting = (await queue()).jobs.find((job) => job.state === "queued");
  await brain.json(["queue", waiting.id, "--cancel"]);
  brain.advance(61);
  expect(await provider.acknowledged(1)).toMatchObject([{ id: "m1" }]);
  await watch.event({ event: "admitted", assistant: "helper" });
  expect(harness.inputs()).not.toContain("by hand");
  expect(watch.events({ event: "problem" })).toHaveLength(1);
});
