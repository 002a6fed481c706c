import { expect, test } from "vitest";
import { texts } from "../support/chat.js";
import { createReminding } from "../support/control.js";
import { createScheduled } from "../support/scheduled.js";
import { slow } from "../support/tags.js";

const DAY = 86_400;

test("a daily schedule repeats no day when the clock goes back, and says until when it waits", slow, async () => {
  const { brain, provider, harness, after, edit } = createScheduled(
    { morning: { at: "08:00" } },
    { assistant: { control: true, post: "chat" } },
  );
  for (const days of [0, 1, 1, 1, 1, 1, -5, 1, 1]) await after(days * DAY);

  expect(harness.runs()).toHaveLength(5);
  const pause = expect.stringMatching(/schedule morning of helper .* waits until 2027-03-07 08:00; .*change its time/);
  expect(texts(provider.sent()).filter((text) => text.includes("clock"))).toEqual([pause]);
  expect((await brain.json(["status"])).attention).toEqual([pause]);

  edit(({ assistants }) => Object.assign(assistants.helper.schedules.morning, { at: "08:01" }));
  await after(0);
  await after(DAY);
  expect(harness.runs()).toHaveLength(6);
  expect((await brain.json(["status"])).attention).toEqual([]);
});

test.each([
  ["CST-8", "2027-03-02T00:00"],
  ["GMT+3", "2027-03-02T11:00"],
  [":Asia/Tokyo", "2027-03-01T23:00"],
])("with TZ=%s, 08:00 is the local 08:00", async (TZ, moment) => {
  const { brain } = createScheduled({ morning: { at: "08:00" } });
  brain.env.TZ = TZ;

  const [{ runs }, { warnings }] = await Promise.all([brain.json(["agenda"]), brain.json(["validate"])]);

  expect(runs[0].at.slice(0, 16)).toBe(moment);
  expect(warnings).toEqual([]);
});

test.each(["IST-5:30", "CET-1CEST,M3.5.0,M10.5.0/3", "Europe/Pariss"])("TZ=%s gets a warning", async (TZ) => {
  const { brain } = createScheduled({ morning: { at: "08:00" } });
  brain.env.TZ = TZ;

  const [{ attention }, { warnings }] = await Promise.all([brain.json(["status"]), brain.json(["validate"])]);

  expect(warnings).toEqual([expect.stringContaining("set TZ to an IANA name")]);
  expect(attention).toEqual(warnings);
});

test.each(["CST-8", "GMT-8"])("with TZ=%s, the model is told a zone that fits the time", slow, async (TZ) => {
  const { run, replies, context } = createReminding();
  replies();

  await run("When is it?", { env: { TZ } });

  expect(context()).toMatchObject({ now: expect.stringMatching(/T20:00:\d\d\+08:00$/), timezone: "UTC+08:00" });
});
