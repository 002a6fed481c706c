import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createChat, createPolledChat, texts } from "../support/chat.js";
import { atEveryStep, crashAt } from "../support/faults.js";
import { until } from "../support/wait.js";

/** Whether watch was killed before it had delivered an answer. */
async function watchUntilKilled(brain, step) {
  const watch = brain.start(["watch", "--json"], crashAt(step));
  await until(() => watch.stderr.includes("killed") || watch.events({ state: "delivered" }).length > 0);
  await watch.stop("SIGKILL");
  return watch.events({ state: "delivered" }).length === 0;
}

/** Restarts watch and lets it answer a later message of another conversation. */
async function restart({ brain, provider }) {
  const watch = await brain.watch();
  provider.say("marker", { conversation: "elsewhere" });
  await until(() => {
    const { job } = watch.events({ event: "admitted" }).at(-1) ?? {};
    return texts(provider.sent()).includes("re: marker") && watch.events({ job, state: "delivered" }).length > 0;
  });
  await watch.stop();
}

const countOf = (wanted, values) => values.filter((value) => value === wanted).length;

test.concurrent("killed at any step, a streamed message is neither lost nor repeated unasked", async () => {
  const outcomes = await atEveryStep(async (step) => {
    const chat = createChat();
    const { brain, provider, harness } = chat;
    const runs = () => countOf("hello", harness.inputs());
    const sends = () => countOf("re: hello", texts(provider.sent()));
    provider.say("hello");
    if (!(await watchUntilKilled(brain, step))) return undefined;
    await restart(chat);

    const { jobs, deliveries } = await chat.queue();
    const doubtful = [...jobs, ...deliveries].filter(({ state }) => !["done", "delivered"].includes(state));
    expect(jobs).toHaveLength(2);
    expect(provider.acks().map((ack) => ack.id)).toContain("m1");
    expect(runs()).toBeLessThanOrEqual(1);
    expect(sends()).toBeLessThanOrEqual(1);

    if (doubtful.length > 0) {
      expect(doubtful).toMatchObject([{ state: "uncertain" }]);
      await brain.json(["queue", doubtful[0].id, "--retry"]);
      await brain.json(["update"]);
    }
    const doubt = doubtful.map((item) => (jobs.includes(item) ? "job" : "delivery"))[0];
    expect(runs()).toBeOneOf(doubt === "job" ? [1, 2] : [1]);
    expect(sends()).toBeOneOf(doubt === "delivery" ? [1, 2] : [1]);
    expect(texts(brain.records("helper")).sort()).toEqual(["re: hello", "re: marker"]);
    return doubt ?? "no doubt";
  });

  expect(new Set(outcomes)).toEqual(new Set(["no doubt", "job", "delivery"]));
});

test.concurrent("killed at any step, idempotent work on a batch message finishes by itself", async () => {
  const outcomes = await atEveryStep(async (step) => {
    const idempotent = { idempotent: true };
    const { brain, provider, poll, queue } = await createPolledChat({ assistant: idempotent, send: idempotent });
    provider.say("hello");
    const killed = await poll([], crashAt(step));
    if (killed.signal !== "SIGKILL") return undefined;
    // The first cycle finds the interrupted attempt, and the second comes after its backoff.
    await poll();
    await poll();

    const { jobs, deliveries } = await queue();
    expect(jobs).toMatchObject([{ state: "done" }]);
    expect(deliveries).toMatchObject([{ state: "delivered" }]);
    expect(new Set(provider.sent().map(({ id, text }) => `${id} ${text}`))).toEqual(
      new Set([`${deliveries[0].id} re: hello`]),
    );
    expect(texts(brain.records("helper"))).toEqual(["re: hello"]);
    expect(readdirSync(brain.path("memories/helper")).filter((name) => !name.startsWith("."))).toHaveLength(1);
    return killed.stderr;
  });

  expect(outcomes.join()).toMatch(/after a commit.*before writing .*memories\/helper/s);
});
