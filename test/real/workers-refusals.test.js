// What a worker refuses, and what the engine gives away. The engine is the test's own.
import fs from "node:fs";
import { join } from "node:path";
import { Queue, Relay } from "bullmq";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { EngineKey } from "../../src/remote/key.ts";
import { queueName } from "../../src/remote/members.ts";
import { ticketPurpose } from "../../src/remote/protocol.ts";
import { bfScript } from "../support/brain.js";
import { LIVE_CLAUDE } from "../support/claude.js";
import { afterTest } from "../support/cleanup.js";
import { createControlled } from "../support/control.js";
import { copyPackage } from "../support/package-copy.js";
import { until } from "../support/wait.js";
import { engine, jobWith, KEY, PASSWORD, POOL, reveals, statusOf, withWorkers } from "./support/engine.js";

const OTHER_KEY = "another-made-up-key-that-is-long-enough";
const QUEUE = queueName(new EngineKey(KEY).fingerprint, POOL);

const TWO_SLOTS = { flags: ["--concurrency", "2"] };

const createRemote = () => createControlled({ engine, assistant: { runs_on: POOL } });

/** What someone who has the engine's password, but not the key, can use. */
function openEngine(network) {
  const options = { connection: network.client(), prefix: "bf" };
  const [queue, relay] = [new Queue(QUEUE, options), new Relay(options)];
  afterTest(() => Promise.all([queue.close(), relay.close()]));
  return { queue, relay };
}

/** Makes a machine run a copy of the build that has another version. */
function installVersion(home, version) {
  const copy = copyPackage(join(home.scratch, "package"))("dist");
  const bundle = fs.readFileSync(join(copy, "cli.cjs"), "latin1");
  fs.writeFileSync(join(copy, "cli.cjs"), bundle.replaceAll(`"${manifest.version}"`, `"${version}"`), "latin1");
  const command = home.command;
  home.command = (...args) => command(...args).map((word) => (word === bfScript ? join(copy, "bf.js") : word));
}

describe.concurrent("a worker", () => {
  test.each([
    ["key", (home) => Object.assign(home.env, { BF_ENGINE_KEY: OTHER_KEY }), "has another key"],
    ["version", (home) => installVersion(home, "99.0.0"), "install the same version on both"],
  ])("with another %s takes nothing, and both ends say why", async (_, change, why) => {
    const { brain, provider, network } = await withWorkers(createRemote(), []);
    const odd = await network.addMachine("odd");
    change(odd.home);
    await brain.watch();
    await odd.start();
    provider.say("hello");

    await jobWith(brain, { state: "queued", attempts: 0, error: new RegExp(`the worker odd .*${why}`) });
    expect(await statusOf(brain)).toContain(why);
    expect((await odd.process.event({ event: "problem" })).message).toContain(why);

    await network.addWorker("right");
    await jobWith(brain, { state: "done" });
    expect(odd.harness.runs()).toEqual([]);
  });

  test("with a wrong password says so, and does not print it", async () => {
    const { home, launch } = await (await withWorkers(createRemote(), [])).network.addMachine("one");
    const worker = launch({ env: { BF_ENGINE_URL: home.env.BF_ENGINE_URL.replace(PASSWORD, "mistyped") } });

    expect((await worker.event({ event: "problem" })).message).toContain("the engine refused the password");
    const { code, stdout, stderr } = await worker.stop();
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).not.toContain("mistyped");
  });

  test("refuses forged tickets and messages, and copies of real ones start nothing", async () => {
    const { brain, provider, network, worker, replyTo, ask } = await withWorkers(createRemote(), ["one"], TWO_SLOTS);
    const { harness } = worker;
    const { queue, relay } = openEngine(network);
    const refusal = async (count) => (await worker.process.event({ event: "refused" }, count)).message;
    const overheard = [];
    const tap = await relay.subscribe("node.*", ({ topic, data }) => overheard.push({ topic, data }));
    const replayAll = () => Promise.all(overheard.map(({ topic, data }) => relay.publish(topic, data)));
    await brain.watch();
    harness.hold();
    const message = provider.say("pay");
    await harness.started();
    const [ticket] = await queue.getActive();
    await until(() => overheard.length >= 2);
    await tap.unsubscribe();
    const [toBrain, toWorker] = overheard.map(({ topic }) => topic);

    const forger = new EngineKey(OTHER_KEY);
    await queue.add("turn", forger.seal(ticketPurpose(QUEUE, "forged"), { brain: relay.nodeId }), { jobId: "forged" });
    expect(await refusal(1)).toBe("refused a turn that was not sealed with this key");
    await queue.add("turn", ticket.data, { jobId: "renamed" });
    expect(await refusal(2)).toBe("refused a turn that was not sealed with this key");
    const stop = { message: { kind: "stop", turn: ticket.id }, from: relay.nodeId };
    for (const topic of [toBrain, toWorker]) await relay.publish(topic, forger.seal(topic, stop));
    expect(await refusal(3)).toBe("refused a message that was not sealed with this key");
    await until(() => brain.exists("logs/engine.log") && brain.read("logs/engine.log").includes("refused a message"));
    await replayAll();
    harness.release();
    expect(await replyTo(message)).toBe("re: pay");

    await until(async () => !(await queue.getJob(ticket.id)));
    await queue.add("turn", ticket.data, { jobId: ticket.id });
    await replayAll();
    expect(await refusal(4)).toContain("it is a copy");
    expect(await ask("next")).toBe("re: next");
    expect(harness.inputs()).toEqual(["pay", "next"]);
  });

  test.each([
    ["command", { command: ["cat"] }, "cat"],
    ["harness", LIVE_CLAUDE, "claude"],
    ["MCP server", { ...LIVE_CLAUDE, tools: ["mcp__shop"], mcp: { shop: { command: "node" } } }, "node"],
    ["HostBash", { ...LIVE_CLAUDE, ask: ["HostBash"] }, "bash"],
  ])("starts no %s that it was not told to allow", async (_, settings, program) => {
    const chat = createControlled({ engine, assistant: { runs_on: POOL, ...settings } });
    const allow = program === "claude" ? "sh" : "claude";
    const { brain, provider, worker } = await withWorkers(chat, ["one"], { allow });
    await brain.watch();
    provider.say("hello");

    const error = new RegExp(`on the worker one, ${program} is not allowed; start that worker with --allow ${program}`);
    const { id } = await jobWith(brain, { state: "failed", error });
    expect(worker.claude.events("start")).toEqual([]);

    await worker.process.stop();
    await worker.start({ allow: `${allow},${program}` });
    await brain.json(["queue", id, "--retry"]);
    await worker.process.event({ event: "ended" });
    expect(worker.process.stdout).not.toContain("not allowed");
    expect(worker.claude.events("start")).toHaveLength(program === "cat" ? 0 : 1);
  });
});

test("the engine holds no prompt or answer, even while an answer waits there", async () => {
  const { brain, provider, network, worker } = await withWorkers(createRemote());
  const words = "the herring is in the biscuit tin";
  const recorded = await network.record();
  const { queue } = openEngine(network);
  const watch = await brain.watch();
  worker.harness.hold();
  provider.say(words);
  await worker.harness.started();
  await watch.stop("SIGKILL");
  worker.harness.release();
  const { returnvalue } = await until(async () => (await queue.getCompleted())[0]);

  const revealing = async () => Object.values(await recorded()).map((text) => reveals(text, words));
  expect((await recorded()).dump).toContain(returnvalue);
  expect(await revealing()).toEqual([false, false]);
  await network.client().set("control", Buffer.from(`re: ${words}`).toString("base64"));
  expect(await revealing()).toEqual([true, true]);
});
