import { describe, expect, test } from "vitest";
import { createChat, states, texts } from "../support/chat.js";
import { crashAfterSpawn } from "../support/faults.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

/** A watch whose held harness has started a helper that ignores SIGTERM and keeps stdout open. */
async function litteringRun(assistant) {
  const chat = createChat({ assistant });
  chat.harness.litter();
  chat.harness.hold();
  const watch = await chat.brain.watch();
  chat.provider.say("hello");
  const started = await chat.harness.started();
  return { ...chat, watch, ...started };
}

describe("a grandchild that ignores SIGTERM", () => {
  test("does not survive a success", async () => {
    const { harness, provider, helper } = await litteringRun();
    expect(isAlive(helper)).toBe(true);
    harness.release();

    expect(texts(await provider.received(1))).toEqual(["re: hello"]);
    await until(() => !isAlive(helper));
  });

  test("does not survive a timeout", slow, async () => {
    const { watch, helper } = await litteringRun({ timeout: 1 });

    expect(await watch.event({ event: "job" })).toMatchObject({ state: "uncertain" });
    expect(isAlive(helper)).toBe(false);
  });

  test("does not survive a cancel", slow, async () => {
    const { brain, job, helper, queue } = await litteringRun();
    await brain.json(["queue", job, "--cancel"]);

    await until(() => !isAlive(helper));
    expect(states((await queue()).jobs)).toEqual(["cancelled"]);
  });

  test("does not survive the end of watch", slow, async () => {
    const { watch, helper } = await litteringRun();
    await watch.stop();

    expect(isAlive(helper)).toBe(false);
  });

  test("does not survive a kill and a restart, and is gone before the retry starts", slow, async () => {
    const { brain, harness, watch, pid, helper } = await litteringRun({ idempotent: true });
    await watch.stop("SIGKILL");
    expect(isAlive(helper)).toBe(true);
    await brain.watch();
    await until(() => brain.advance(10) ?? harness.runs().length === 2);

    expect([isAlive(pid), isAlive(helper)]).toEqual([false, false]);
  });

  test("is found after a kill even when the harness has since exited", slow, async () => {
    const { harness, watch, pid, helper, poll } = await litteringRun();
    await watch.stop("SIGKILL");
    harness.release();
    await until(() => !isAlive(pid));
    await poll();

    expect(isAlive(helper)).toBe(false);
  });
});

test.each(["stream", "send"])("a %s adapter left by a kill is ended at the next start", async (verb) => {
  const lingering = ["sh", "-c", "echo $$ >> adapters; while [ -e bf.yaml ]; do sleep 0.2; done"];
  const { brain, provider } = createChat({ [verb]: { command: lingering } });
  const watch = await brain.watch();
  provider.say("hello");
  const orphan = await until(() => brain.lines("adapters")[0]);
  await watch.stop("SIGKILL");
  expect(isAlive(orphan)).toBe(true);

  await brain.watch();
  await until(() => !isAlive(orphan));
});

test("a harness whose pid was never noted is ended too", slow, async () => {
  const command = ["sh", "-c", "echo $$ >> started; while [ -e bf.yaml ]; do sleep 0.2; done"];
  const { brain, run } = createChat({ assistant: { command } });
  expect(await run("hello", crashAfterSpawn)).toMatchObject({ signal: "SIGKILL" });
  const orphan = await until(() => brain.lines("started")[0]);

  await brain.bf(["update"]);
  expect(isAlive(orphan)).toBe(false);
});
