// The tests' machine is in UTC, as a service's often is.
import { expect, test } from "vitest";
import { inspectConfig } from "../../src/config/load.ts";
import { startConsole } from "../support/console.js";
import { createScheduled } from "../support/scheduled.js";
import { slow } from "../support/tags.js";

test("the brain's zone governs schedules, the model's time and reading, and watch follows an edit", slow, async () => {
  const settings = { timezone: "Asia/Kolkata", assistant: { reminders: true, reply: {} } };
  const { brain, harness, after } = createScheduled({ evening: { at: "19:00" } }, settings);
  brain.write("notes/late.md", "---\ndate: 2027-03-01T20:00:00Z\n---\nAfter midnight in India.");
  expect((await brain.json(["read", "tomorrow"])).items).toMatchObject([{ ref: "notes/late.md" }]);
  expect(await after(0)).toEqual([]);

  const { get } = await startConsole(brain);
  expect((await get("read?ref=2027-03-02")).items).toHaveLength(1);
  brain.setClock("2027-03-01T13:30:00Z");
  expect((await harness.started()).context.now).toMatch(/^2027-03-01T19:0.*\+05:30$/);

  const moved = brain.read("bf.yaml").replace("Asia/Kolkata", "Europe/Paris");
  brain.write("bf.yaml", moved.replace("schedules:", "schedules:\n      soon: { every: 1w }"));
  const { context } = await harness.started(2);
  expect(context).toMatchObject({ schedule: "soon", timezone: "Europe/Paris" });
  expect((await brain.json(["read", "tomorrow"])).items).toEqual([]);
  expect((await get("read?ref=2027-03-02")).items).toEqual([]);
});

test.each([
  ["timezone: Europe/Paris", undefined],
  ['timezone: "Asia/Kolkata" # home', undefined],
  ["timezone: Etc/GMT-8", undefined],
  ["timezone: UTC", undefined],
  ["timezone: europe/paris", "did you mean Europe/Paris?"],
  ["timezone: America/New_york", "did you mean America/New_York?"],
  ['timezone: "+02:00"', "not a time zone's name"],
  ["timezone: BST", "not a time zone's name"],
  ["timezone:\n  Europe/Paris", "must start a line of its own"],
])("%j", (line, problem) => {
  const { problems } = inspectConfig(`version: 8\nname: test\n${line}\n`);
  expect(problems).toEqual(problem ? [expect.stringContaining(problem)] : []);
});
