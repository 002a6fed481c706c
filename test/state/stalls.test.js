import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { createChat, readInput, states, texts } from "../support/chat.js";
import { createControlled } from "../support/control.js";
import { expectRefusal, helperBrain, runHelper, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const attention = async (brain) => (await brain.json(["status"])).attention;
const stateOf = (pid) => execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })[0];

test("status says when nothing listens: no watch, a suspended one, or one started for other work", async () => {
  const { brain } = createChat({ assistants: { other: {} } });
  expect(await attention(brain)).toEqual([
    expect.stringMatching(/nothing listens on channel chat.*watch is not running/),
  ]);

  const watch = await brain.watch();
  expect(await attention(brain)).toEqual([]);
  process.kill(watch.pid, "SIGSTOP");
  const whileSuspended = await attention(brain).finally(() => process.kill(watch.pid, "SIGCONT"));
  expect(whileSuspended).toEqual([`bf watch is suspended; resume it with kill -CONT ${watch.pid}`]);
  await watch.stop();

  await brain.watch(["--assistant", "other"]);
  expect(await attention(brain)).toEqual([
    expect.stringMatching(/nothing listens on channel chat.*without --assistant/),
  ]);
});

test("status names a channel's missing secret, unless another machine runs the brain", async () => {
  const channels = { phone: { telegram: { token: "BOT_TOKEN", allow: [1] } } };
  const [here, elsewhere] = [createBrain({ channels }), createBrain({ channels, host: "another-machine" })];

  expect(await attention(here)).toEqual([expect.stringMatching(/channel phone: the secret BOT_TOKEN is not set/)]);
  expect(await attention(elsewhere)).toEqual([]);
});

test("an answer that came in time counts, though watch was suspended past the timeout", slow, async () => {
  const { brain, provider, harness, queue } = createChat({ assistant: { timeout: 2 } });
  const watch = await brain.watch();
  harness.hold();
  provider.say("hello");
  const { pid } = await harness.started();
  const overdue = Date.now() + 2500;

  process.kill(watch.pid, "SIGSTOP");
  harness.release();
  await until(() => stateOf(pid) === "Z" && Date.now() > overdue).finally(() => process.kill(watch.pid, "SIGCONT"));

  await watch.event({ event: "job" });
  expect(states((await queue()).jobs)).toEqual(["done"]);
  expect(texts(await provider.received(1))).toEqual(["re: hello"]);
});

test.runIf(process.platform === "linux")("jobs wait while there are no file descriptors", slow, async () => {
  const { brain, provider, harness } = createChat();
  const watch = await brain.watch();
  provider.say("before");
  await watch.event({ state: "delivered" });
  const limitTo = (count) => execFileSync("prlimit", ["--pid", String(watch.pid), `--nofile=${count}:`]);
  // A few are left, as for reading a file, but not the six that a child's pipes take.
  const open = fs.readdirSync(`/proc/${watch.pid}/fd`).map(Number);
  const free = [...Array(100).keys()].filter((descriptor) => !open.includes(descriptor));
  limitTo(free[2]);

  provider.say("during");
  expect(await watch.event({ event: "job" }, 2)).toMatchObject({
    state: "queued",
    attempts: 0,
    error: expect.stringMatching(/too many files/),
  });
  limitTo(1024);
  brain.advance(11);

  expect(texts(await provider.received(2))).toEqual(["re: before", "re: during"]);
  expect(harness.inputs()).toEqual(["before", "during"]);
});

test.each(["bf run helper --stdin", "bf run helper --stdin --dry-run", "bf chat --stdin --assistant helper"])(
  "a harness that calls `%s` gets four runs below its own",
  slow,
  async (call) => {
    const brain = helperBrain({
      command: shell(`echo 1 >>starts.jsonl; echo again | ${call} 2>>errors.txt; echo done`),
    });

    await runHelper(brain);

    expect(brain.lines("starts.jsonl")).toHaveLength(5);
    expect(brain.read("errors.txt")).toMatch(/^bf: calls are nested more than 4 deep[^\n]*\n$/);
  },
);

test("no command starts work from below that depth", async () => {
  const brain = helperBrain();
  const from = (depth, args) => brain.bf(args, { stdin: "hello", env: { BF_DEPTH: String(depth) } });

  const refused = await Promise.all([["run", "helper"], ["update"], ["watch"]].map((args) => from(5, args)));

  for (const result of refused) expectRefusal(result, /nested more than 4 deep/);
  expect((await from(4, ["run", "helper", "--stdin"])).code).toBe(0);
});

test("the owner is told of a batch input that keeps failing", slow, async () => {
  const { brain, provider } = createControlled({ assistant: { inputs: [readInput()] }, read: { command: ["false"] } });
  const watch = await brain.watch();
  await watch.complaint(/read failed/);
  expect(provider.sent()).toEqual([]);

  brain.advance(15 * 60);

  expect(texts(await provider.received(1))).toEqual([
    expect.stringMatching(/^Something is failing: channel chat: read failed/),
  ]);
});
