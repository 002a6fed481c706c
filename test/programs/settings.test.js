import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createCaller } from "../support/callers.js";
import { slow } from "../support/tags.js";

const HOUR = 3600;

const planner = (prompt) => `
import { agent } from "brainframe";
export const planner = agent("planner", {
  prompt: "${prompt}",
  command: ["sh", "-c", "cat >prompt; cat reply"],
  reply: { path: "" },
  reminders: true,
  wake: { min: "1h" },
  post: "chat",
  keep: 1,
  instructions: ["style.md"],
});
export const main = async () => void (await planner("Plan.", { wait: true }));`;

/** A program whose agent has just been called, and has asked for a wake and for `remind`. */
async function afterPlanning(remind = () => []) {
  const files = { "programs/job/main.ts": planner("First wording."), "programs/job/style.md": "Be brief." };
  const { brain, provider } = createCaller("", { files });
  const reply = (members) => brain.write("reply", JSON.stringify({ wake: null, remind: [], unremind: [], ...members }));
  reply({ say: "Planned.", wake: { in: HOUR, reason: "Look at the oven." }, remind: remind(brain.now()) });
  await brain.json(["program", "run", "job"]);
  reply({ say: "The oven is off." });
  brain.advance(2 * HOUR);
  return { brain, provider };
}

test("a program's agent wakes as it is declared by then, reminds, posts and keeps as an assistant does", async () => {
  const { brain, provider } = await afterPlanning((now) => [{ at: new Date(now + 60_000).toISOString(), text: "Tea" }]);
  brain.write("programs/job/main.ts", planner("Second wording."));

  await brain.json(["update"]);

  const texts = provider.sent().map(({ text }) => text);
  expect(texts.sort()).toEqual([expect.stringMatching(/^Reminder.*: Tea$/), "The oven is off."]);
  expect(brain.read("prompt")).toMatch(/^Second wording.\n\nBe brief.*Look at the oven/s);
  expect(brain.records("job.planner")).toMatchObject([{ text: "The oven is off." }]);
});

test("a wake that outlasts its program is on the agenda, and fails without running", slow, async () => {
  const { brain, provider } = await afterPlanning();
  rmSync(brain.path("programs"), { recursive: true });

  expect((await brain.json(["agenda"])).wakes).toMatchObject([{ assistant: "job.planner" }]);
  const { json } = await brain.bf(["update"]);

  expect(json.assistants).toMatchObject([{ status: "failed", error: expect.stringContaining("no program job") }]);
  expect(provider.sent()).toEqual([]);
});
