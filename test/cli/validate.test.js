import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { helperBrain, shell } from "../support/one-assistant.js";

test("a sound brain has no problem and no warning, and checking it starts nothing", async () => {
  const command = shell("echo > started");
  const brain = helperBrain({ command, post: "out" }, { channels: { out: { send: { command } } } });

  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [], warnings: [] });
  expect(brain.exists("started")).toBe(false);
});

test("a missing prompt is a problem of that file", async () => {
  const brain = helperBrain();
  rmSync(brain.path("prompts/helper.md"));

  const { code, json } = await brain.bf(["validate"]);

  expect(code).toBe(1);
  expect(json).toMatchObject({
    valid: false,
    problems: [{ file: "prompts/helper.md", error: expect.stringContaining("cannot read assistant helper's prompt") }],
  });
});

test("a prompt that can never fit is a problem", async () => {
  const { json } = await helperBrain({}, { prompt: "x".repeat(120_001) }).bf(["validate"]);

  expect(json.problems).toMatchObject([{ file: "prompts/helper.md", error: expect.stringMatching(/120,?000/) }]);
});

test("a pattern that the harness cannot keep to is a problem", async () => {
  const tools = ["Read(notes/**)", "Grep(notes/**)"];

  const { json } = await helperBrain({ command: undefined, harness: "claude", tools }).bf(["validate"]);

  expect(json.problems).toMatchObject([{ file: "bf.yaml", error: expect.stringContaining("Grep(notes/**)") }]);
});

test("a harness that is not installed is pointed out", async () => {
  const { json } = await helperBrain({ command: ["absent-harness"] }).bf(["validate"]);

  expect(JSON.stringify([...json.problems, ...json.warnings])).toContain("absent-harness");
});
