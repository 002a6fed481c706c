import { expect, test } from "vitest";
import { channelConfig, openProvider } from "../support/channel.js";
import { createChat, streamInput } from "../support/chat.js";

test("at 10,000 unfinished items, new work is refused and nothing is acknowledged until there is room", async () => {
  // A hundred messages to a hundred subscribers fill the queue in few commits.
  const subscriber = () => ({ inputs: [streamInput("bulk")] });
  const subscribers = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`idle-${index}`, subscriber()]));
  const { brain, provider, harness, run, queue } = createChat({
    channels: { bulk: channelConfig("bulk") },
    assistants: subscribers,
  });
  const bulk = openProvider(brain, "bulk");
  for (let count = 0; count < 100; count += 1) bulk.say("filler");
  brain.write("harness/idle-0/hold", "");
  const watch = await brain.watch(["--assistant", "helper", "--assistant", "idle-0"]);
  // In steps, since each wait has a limit that all of them could pass on a busy machine.
  for (let count = 10; count <= 100; count += 10) await bulk.acknowledged(count);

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
