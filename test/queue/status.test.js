import { cpSync, existsSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createChat } from "../support/chat.js";
import { slow } from "../support/tags.js";

describe("bf status", () => {
  test("is healthy when all work is done", async () => {
    const { brain, run } = createChat({ assistant: { inputs: [] } });
    await run("hello");

    expect(await brain.json(["status", "--check"])).toMatchObject({ healthy: true, attention: [] });
  });

  test.each([
    ["job", "jobs", ({ harness }) => harness.fail()],
    ["delivery", "deliveries", ({ provider }) => provider.trouble("refuse")],
  ])("asks for attention to an uncertain %s until it is resolved", async (_, list, cause) => {
    const chat = createChat({ assistant: { inputs: [] } });
    cause(chat);
    await chat.run("private words");
    const [{ id }] = (await chat.queue())[list];

    const status = await chat.brain.bf(["status"]);
    expect(status).toMatchObject({ code: 0, json: { healthy: false } });
    expect(JSON.stringify(status.json.attention)).toContain("bf queue");
    expect(status.stdout).not.toContain("private words");
    expect((await chat.brain.bf(["status", "--check"])).code).toBe(1);

    await chat.brain.json(["queue", id, "--cancel"]);
    expect(await chat.brain.json(["status", "--check"])).toMatchObject({ healthy: true });
  });

  test("shows a stream that watch cannot keep up", slow, async () => {
    const { brain } = createChat({ stream: { command: ["false"] } });
    const watch = await brain.watch();
    await watch.event({ event: "problem" });

    const { healthy, attention } = await brain.json(["status"]);
    expect(healthy).toBe(false);
    expect(JSON.stringify(attention)).toContain("channel chat");
  });
});

describe("the queue's folder", () => {
  test("is private, and under XDG_STATE_HOME", slow, async () => {
    const { brain, run } = createChat();
    const env = { XDG_STATE_HOME: join(brain.scratch, "state") };
    await run("hello", { env });
    const { state_dir } = await brain.json(["status"], { env });

    expect(dirname(state_dir)).toBe(join(env.XDG_STATE_HOME, "brainframe"));
    expect(statSync(state_dir).mode & 0o777).toBe(0o700);
    expect(existsSync(join(state_dir, "queue.db"))).toBe(true);
  });

  test("follows a renamed brain, and not a copy", slow, async () => {
    const { brain, run, queue } = createChat();
    await run("hello");
    const original = await queue();
    const [copy, renamed] = ["copy", "renamed"].map((name) => join(brain.scratch, name));

    cpSync(brain.root, copy, { recursive: true });
    expect(await brain.json(["queue"], { cwd: copy })).toMatchObject({ jobs: [], deliveries: [] });
    renameSync(brain.root, renamed);
    expect(await brain.json(["queue"], { cwd: renamed })).toEqual(original);
    expect(original.jobs).toHaveLength(1);
  });
});
