import { describe, expect, test } from "vitest";
import { createChat, createPolledChat, states, texts } from "../support/chat.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

describe("bf queue", () => {
  test("is empty in a new brain", async () => {
    expect(await createChat().brain.json(["queue"])).toMatchObject({ jobs: [], deliveries: [], wakes: [] });
  });

  test("lists jobs and deliveries without their bodies", slow, async () => {
    const { brain, provider, harness, poll } = await createPolledChat();
    provider.say("private words");
    await poll();
    const { json, stdout } = await brain.bf(["queue"]);

    const [{ job }] = harness.runs();
    const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT/);
    expect(json).toMatchObject({
      jobs: [{ id: job, assistant: "helper", kind: "input", state: "done", attempts: 1, created: time, updated: time }],
      deliveries: [{ id: provider.sent()[0].id, channel: "chat", job, state: "delivered", attempts: 1 }],
    });
    expect(json.jobs[0]).toHaveProperty("error");
    expect(json.deliveries[0]).toHaveProperty("error");
    expect(stdout).not.toContain("private words");
  });

  test("puts unresolved work first, so that --limit cannot hide it", slow, async () => {
    const { brain, provider, harness, poll } = await createPolledChat();
    harness.fail("b");
    for (const name of ["a", "b", "c", "d"]) provider.say(name, { conversation: name });
    await poll();

    expect((await brain.json(["queue", "--limit", "2"])).jobs).toMatchObject([
      { state: "uncertain" },
      { state: "done" },
    ]);
  });

  test("shows one item with its bodies, by a prefix of its id", slow, async () => {
    const { brain, provider, harness, poll } = await createPolledChat();
    provider.say("hello");
    await poll();
    const [{ job }] = harness.runs();

    expect(await brain.json(["queue", job.slice(0, -4)])).toMatchObject({
      id: job,
      message: { id: "m1", text: "hello" },
      output: "re: hello\n",
      text: "re: hello",
      record: `helper:${brain.records("helper")[0].id}`,
    });
  });

  test("refuses a prefix that fits several items", slow, async () => {
    const { brain, provider, poll, queue } = await createPolledChat({ assistant: { command: ["false"] } });
    for (let count = 0; count < 37; count += 1) provider.say("hello");
    await poll();
    const before = await queue();
    const initials = before.jobs.map((job) => job.id[0]);
    const shared = initials.find((initial, index) => initials.indexOf(initial) < index);

    const { code, stderr } = await brain.bf(["queue", shared, "--cancel"]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^bf: .*(several|more than one|ambiguous).*\n$/i);
    expect(await queue()).toEqual(before);
  });

  test.each([["no-such-id"], ["%"], ["_"]])("finds nothing for %j", async (id) => {
    const { brain, run } = createChat({ assistant: { post: undefined } });
    await run("hello");

    expect(await brain.bf(["queue", id])).toMatchObject({ code: 1, stderr: expect.stringMatching(/^bf: .*\n$/) });
  });

  test.each([[["--retry"]], [["abc", "--retry", "--cancel"]], [["--limit", "many"]]])(
    "%j is bad usage",
    async (args) => {
      const result = await createChat().brain.bf(["queue", ...args]);

      expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/^bf: .*\n$/) });
    },
  );

  test("keeps finished items 35 days, and unresolved ones for good", slow, async () => {
    const { brain, harness, run, poll, queue } = createChat();
    harness.fail("unresolved");
    await run("finished");
    await run("unresolved");
    brain.advance(34 * 86_400);
    await poll();
    expect(states((await queue()).jobs)).toEqual(["done", "uncertain"]);

    brain.advance(2 * 86_400);
    await poll();
    expect(await queue()).toMatchObject({ jobs: [{ state: "uncertain" }], deliveries: [] });
  });
});

describe("retry and cancel", () => {
  test("a running watch takes up a retried job, then the ones that it held", slow, async () => {
    const { brain, provider, harness } = createChat();
    harness.fail();
    const watch = await brain.watch();
    provider.say("first");
    provider.say("second");
    const { job } = await watch.event({ event: "job", state: "uncertain" });
    harness.mend();
    await brain.json(["queue", job, "--retry"]);

    expect(texts(await provider.received(2))).toEqual(["re: first", "re: second"]);
  });

  test("finished work can be neither retried nor cancelled", slow, async () => {
    const { brain, provider, harness, run, poll, queue } = createChat();
    await run("hello");
    const before = await queue();

    for (const { id } of [...before.jobs, ...before.deliveries]) {
      for (const flag of ["--retry", "--cancel"]) {
        const stderr = expect.stringMatching(/done|delivered|has been sent/);
        expect(await brain.bf(["queue", id, flag])).toMatchObject({ code: 1, stderr });
      }
    }
    await poll();
    expect(await queue()).toEqual(before);
    expect([harness.runs().length, provider.sent().length]).toEqual([1, 1]);
  });

  test("a running job cannot be retried; cancelling ends it and frees its conversation", slow, async () => {
    const { brain, provider, harness } = createChat();
    harness.hold("stuck");
    await brain.watch();
    provider.say("stuck");
    provider.say("next");
    const { job, pid } = await harness.started();
    expect((await brain.bf(["queue", job, "--retry"])).code).toBe(1);

    await brain.json(["queue", job, "--cancel"]);
    await until(() => !isAlive(pid));
    expect(texts(await provider.received(1))).toEqual(["re: next"]);
    expect(await brain.json(["queue", job])).toMatchObject({ state: "cancelled" });
    expect(texts(brain.records("helper"))).toEqual(["re: next"]);
  });
});
