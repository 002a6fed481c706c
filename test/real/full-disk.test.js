import { describe, expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { channelConfig, openProvider } from "../support/channel.js";
import { until } from "../support/wait.js";
import { mountSmallDisk } from "./support/isolation.js";

/** A brain whose assistant repeats each message, and notes each of its starts in `runs.jsonl`. */
function echoBrain() {
  const echo = {
    prompt: "prompts/echo.md",
    command: ["sh", "-c", "echo 1 >> runs.jsonl; head -n 1"],
    inputs: [{ channel: { name: "chat", mode: "stream" } }],
  };
  const brain = createBrain(
    { channels: { chat: channelConfig() }, assistants: { echo } },
    { "prompts/echo.md": "{{input}}\n" },
  );
  return { brain, chat: openProvider(brain) };
}

/** Moves the clock past every backoff until `list` gives `count` answers, and gives their texts. */
async function textsAfterRetries(brain, list, count) {
  await until(() => {
    brain.advance(1);
    return list().length >= count;
  });
  return list().map((answer) => answer.text);
}

describe.runIf(process.platform === "linux")("on a disk that is really full", () => {
  test("a message is not acknowledged until the queue can hold it, and is then answered once", async () => {
    const { brain, chat } = echoBrain();
    const disk = mountSmallDisk(brain.env.HOME);
    const watch = await brain.watch();
    chat.say("before");
    await watch.event({ event: "delivery", state: "delivered" });

    disk.fill();
    chat.say("during");
    await watch.complaint(/^bf: .*(disk|space)/im);
    expect(chat.acks().map((ack) => ack.id)).toEqual(["m1"]);

    disk.free();
    expect(await textsAfterRetries(brain, chat.sent, 2)).toEqual(["before", "during"]);
    expect((await chat.acknowledged(2)).map((ack) => ack.id)).toEqual(["m1", "m2"]);
    expect(brain.lines("runs.jsonl")).toHaveLength(2);
    expect((await watch.stop()).code).toBe(0);
  });

  test("an answer whose record cannot be written is kept, and the harness does not run again", async () => {
    const { brain, chat } = echoBrain();
    const disk = mountSmallDisk(brain.path("memories"));
    disk.fill();
    const watch = await brain.watch();

    chat.say("keep this");
    await watch.complaint(/^bf: .*(disk|space)/im);
    expect(brain.records("echo")).toEqual([]);

    disk.free();
    expect(await textsAfterRetries(brain, chat.sent, 1)).toEqual(["keep this"]);
    expect(await textsAfterRetries(brain, () => brain.records("echo"), 1)).toEqual(["keep this"]);
    expect(brain.lines("runs.jsonl")).toHaveLength(1);
  });

  test("bf run fails in one line before the harness starts, and works once there is room", async () => {
    const { brain } = echoBrain();
    const disk = mountSmallDisk(brain.env.HOME);
    await brain.json(["run", "echo", "--stdin"], { stdin: "before" });

    disk.fill();
    const refused = await brain.bf(["run", "echo", "--stdin"], { stdin: "during" });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^bf: .*(disk|space).*\n$/i) });
    expect(brain.lines("runs.jsonl")).toHaveLength(1);

    disk.free();
    const { assistants } = await brain.json(["run", "echo", "--stdin"], { stdin: "after" });
    expect(assistants).toMatchObject([{ status: "ran", text: "after" }]);
  });
});
