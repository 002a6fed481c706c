import { expect, test } from "vitest";
import { frozenAt } from "../support/faults.js";
import { helperBrain, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const DAY = 86_400;

/** An assistant that answers with the file `reply`, on a clock that moves only when told. */
function createSleeper(settings = { wake: {} }) {
  const command = shell('cat >prompt; echo "$BF_TRIGGER" >trigger; cat reply; [ ! -e fail ]');
  const brain = helperBrain({ command, reply: { path: "" }, ...settings }, { prompt: "{{context}}" });
  const start = Date.parse("2027-03-01T12:00:00Z");
  const reply = (wake) => brain.write("reply", JSON.stringify({ say: null, wake }));
  const bfAt = async (seconds, ...args) => (await brain.bf(args, frozenAt(start + seconds * 1000))).json;
  return {
    brain,
    reply,
    bfAt,
    time: (seconds) => new Date(start + seconds * 1000).toISOString().replace("Z", "000Z"),
    context: () => JSON.parse(brain.read("prompt")),
    runsAt: async (seconds) => (await bfAt(seconds, "update")).assistants,
    wakes: async () => (await bfAt(0, "queue")).wakes,
    async ask(seconds, reason = "private reason") {
      reply(seconds === null ? null : { in: seconds, reason });
      await bfAt(0, "run", "helper");
    },
  };
}

test("a wake runs once when due, with its reason, from the end of the run that asked", async () => {
  const { brain, ask, reply, bfAt, runsAt, wakes, time, context } = createSleeper();
  await ask(1800);
  reply(null);

  const listings = [await bfAt(0, "queue"), await bfAt(0, "agenda")];
  expect(listings.map((listing) => listing.wakes)).toEqual([
    [{ assistant: "helper", due: time(1800), job: null }],
    [{ assistant: "helper", due: time(1800) }],
  ]);
  expect(JSON.stringify(listings)).not.toContain("private");
  expect(brain.records("helper")[0].attributes.wake).toEqual({ due: time(1800), reason: "private reason" });

  expect(await runsAt(1799)).toEqual([]);
  expect(await runsAt(1800)).toHaveLength(1);
  expect(context()).toEqual({ kind: "wake", start: time(0), end: time(1800), wake: { reason: "private reason" } });
  expect(brain.read("trigger")).toBe("wake\n");
  expect(await wakes()).toEqual([]);
});

test("a request is clamped and replaces the last; null and a failed run leave it", slow, async () => {
  const { brain, ask, wakes, time } = createSleeper();

  await ask(30 * DAY);
  expect(await wakes()).toMatchObject([{ due: time(7 * DAY) }]);
  await ask(1);
  await ask(null);
  brain.write("fail", "");
  await ask(DAY);

  expect(await wakes()).toMatchObject([{ due: time(600) }]);
});

test("a request has no effect unless the assistant declares wake", async () => {
  const { brain, ask, wakes } = createSleeper({});

  await ask(600);

  expect(brain.records("helper")).toHaveLength(1);
  expect(await wakes()).toEqual([]);
});

test("a wake names its job, and cancelling that job drops it for good", slow, async () => {
  const { brain, ask, bfAt, runsAt, wakes } = createSleeper({ wake: { min: 60, max: 120 } });
  await ask(DAY);
  brain.write("fail", "");

  const [{ job }] = await runsAt(120);
  expect(await wakes()).toMatchObject([{ job }]);
  await bfAt(120, "queue", job, "--cancel");

  expect(await wakes()).toEqual([]);
  expect(await runsAt(DAY)).toEqual([]);
});

test("a wake may ask for the next, and moves no schedule's window", slow, async () => {
  const { reply, runsAt, time, context } = createSleeper({ wake: {}, schedules: { daily: { every: DAY } } });
  reply({ in: 600, reason: "again" });
  await runsAt(0);
  await runsAt(600);
  reply(null);

  await runsAt(1200);
  expect(context()).toMatchObject({ kind: "wake", start: time(600) });
  await runsAt(DAY);
  expect(context()).toMatchObject({ kind: "schedule", start: time(0) });
});

test("when the clock is put back, the delay starts over", slow, async () => {
  const { ask, runsAt, time, context } = createSleeper();
  const yearAgo = -365 * DAY;
  await ask(600);

  expect(await runsAt(yearAgo)).toEqual([]);
  await runsAt(yearAgo + 600);

  expect(context()).toMatchObject({ kind: "wake", start: time(yearAgo), end: time(yearAgo + 600) });
});

test("an answer owns up to a wake that was not set, was moved, or replaces another", async () => {
  const answerOf = async ({ brain, bfAt }, wake) => {
    brain.write("reply", JSON.stringify({ say: "Done.", wake }));
    return (await bfAt(0, "run", "helper")).assistants[0].text;
  };
  const [without, allowed] = [createSleeper({}), createSleeper()];

  expect(await answerOf(without, { in: 3600, reason: "oven" })).toBe(
    "Done.\n\nI will not come back to this by myself, since bf.yaml does not give helper the setting wake.",
  );
  expect(await answerOf(allowed, { in: 3600, reason: "oven" })).toBe("Done.");
  expect((await answerOf(allowed, { in: 60, reason: "tea" })).split("\n\n")).toEqual([
    "Done.",
    expect.stringMatching(/^I will come back to this at 2027-03-01 12:10/),
    expect.stringMatching(/^This replaces the check that I had planned for 2027-03-01 13:00/),
  ]);
});

test("a model is told when it cannot ask for a wake: in its context, or under a driver in its schema", async () => {
  const [without, allowed] = [createSleeper({}), createSleeper()];
  const describedTo = async (settings) => {
    const brain = helperBrain({ command: undefined, harness: "claude", ...settings });
    const schema = await brain.json(["schema", "--kind", "assistant-reply", "--assistant", "helper"]);
    return schema.properties.wake.description;
  };

  await Promise.all([without.ask(null), allowed.ask(null)]);

  expect(without.context().unavailable).toMatch(/do not promise/);
  expect(allowed.context()).not.toHaveProperty("unavailable");
  expect(await Promise.all([{}, { wake: {} }].map(describedTo))).toEqual([
    expect.stringMatching(/do not promise/),
    expect.stringMatching(/^Asks for one later run/),
  ]);
});
