// @module-tag slow
import { expect, test } from "vitest";
import { showDetail } from "../../src/cli/queue-detail.ts";
import { bash, createAsking } from "../support/asking.js";
import { createControlled } from "../support/control.js";
import { until } from "../support/wait.js";

/** What a terminal shows of the item. None of its fields may be left as JSON. */
async function shown(brain, id) {
  const text = showDetail(await brain.json(["queue", id]));
  expect(text.replace(/── prompt ──.*?(?=\n\n── |$)/s, "")).not.toMatch(/[{[]"|\[\]|\[object|\dT\d\d:/);
  return text;
}

test("a job that did not finish ends with its error, and with what each choice would do", async () => {
  const { brain, provider, harness, replyTo } = createControlled();
  harness.fail("book it");
  await brain.watch();
  await replyTo(provider.say("book it"));
  const id = harness.runs()[0].job.slice(0, 8);

  const text = await shown(brain, id);
  expect(text).toMatch(/^created +2027-03-01 12:0\d$/m);
  expect(text).toContain("── message ──\nbook it\n");
  expect(text.split("\n").slice(-7)).toEqual([
    "helper started, but did not finish. Its tools may already have acted.",
    expect.stringMatching(/^Error: the harness exited with status 1/),
    "",
    `bf queue ${id} --retry`,
    expect.stringContaining("may be done twice"),
    `bf queue ${id} --cancel`,
    expect.stringContaining("stays unanswered"),
  ]);
});

test("an uncertain send shows its text, and says that it may have arrived", async () => {
  const { brain, provider } = createControlled({ send: { command: ["false"] } });
  await brain.watch();
  provider.say("hello");
  const uncertain = async () =>
    (await brain.json(["queue"])).deliveries.find(({ advice, kind }) => advice && kind === "answer");
  const { id, job } = await until(uncertain);

  expect(await shown(brain, id)).toMatch(/── text ──\nre: hello\n\n.*It may have arrived.*--retry\n.*see it twice/s);
  expect(await shown(brain, job)).toMatch(new RegExp(`^deliveries +${id.slice(0, 8)} on chat: uncertain$`, "m"));
});

test("a question ends with the call, and with how to answer", async () => {
  const { brain, provider, claude, question } = createAsking();
  claude.onTurn(bash("make"));
  await brain.watch();
  provider.say("build it");
  const { id } = await question();

  const text = await shown(brain, id);
  expect(text).toMatch(/^state +waiting for an answer$/m);
  expect(text).toMatch(new RegExp(`│ make\n.*\nRun bf queue ${id} with --allow.*$`));
});
