import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { ActivityList } from "../../src/console/activity/list.ts";
import { saveBody, saveOutput } from "../../src/queue/bodies.ts";
import { sql } from "../../src/queue/connection.ts";
import { pruneQueue } from "../../src/queue/prune.ts";
import { addQuestion } from "../../src/queue/questions.ts";
import { holdOf } from "../../src/runtime/reports/holds.ts";
import { lastLinesOf, recipientOf } from "../../src/runtime/reports/job-words.ts";
import { createQueue } from "../support/store.js";

const END = Number.MAX_SAFE_INTEGER;
const config = parseConfig(`
version: 8
name: test
channels: { chat: { send: { command: [cat] }, stream: { command: [cat] } } }
people: { ann: { ids: ["chat:1"], owner: true } }
assistants: { clerk: { prompt: clerk.md, command: [cat], enabled: false } }
`);

function createActivity() {
  const queue = createQueue();
  const runtime = { store: queue.store, config: () => config, stopping: new AbortController().signal };
  const list = new ActivityList(runtime);
  async function ids(query, cursor = [END, END]) {
    const { rows, next } = await list.page({ q: "", ...query, cursor });
    return [...rows.map(({ id }) => id), ...(next ? await ids(query, next.split(".").map(Number)) : [])];
  }
  const save = (id, name, body) => queue.store.commit((tx) => saveBody(tx, queue.get(id), name, body));
  return { queue, runtime, ids, save };
}

const said = (text, more) => ({
  request: { channel: "chat", message: { text, sender: "1", conversation: "c", ...more } },
});

test("paging reaches each job and send once, though the clock goes back", async () => {
  const { queue, ids } = createActivity();
  const added = [];
  for (let number = 0; number < 45; number++) {
    queue.advance(number === 20 ? -100 : 1);
    queue.addJob(`job-${number}`, said("boiler"));
    queue.addDelivery(`boiler-${number}`);
    added.unshift(`boiler-${number}`, `job-${number}`);
  }
  for (const q of ["", "boil"]) expect((await ids({ q })).sort()).toEqual(added.toSorted());
  expect((await ids()).slice(0, 4)).toEqual(added.slice(0, 4));
});

test("each filter gives the same with a search as without", async () => {
  const { queue, ids } = createActivity();
  const input = 'tea "webhook":{';
  queue.addJob("failed", said("tea"));
  queue.addJob("done", { kind: "manual", agent: "clerk", request: { input } });
  queue.addJob("asking", { kind: "manual", request: { input } });
  queue.startJobs();
  queue.fail("failed", "final");
  queue.succeed("done", { answer: "tea-answer" });
  queue.succeed(queue.startSends()[0]);
  queue.store.commit((tx) => addQuestion(tx, { job: "asking", request: { kind: "host", host: "example.org" } }));
  queue.addJob("hook", { kind: "schedule", request: { webhook: { name: "tea", events: 1 } } });
  queue.addJob("daily", { kind: "schedule", request: { schedule: "daily", prompt: input } });
  queue.addJob("task", { kind: "manual", request: { task: { title: "tea" } } });
  queue.cancel("daily");
  queue.addDelivery("tea-unsent");

  for (const [filter, expected] of [
    [{}, ["tea-unsent", "task", "daily", "hook", "asking", "done", "failed"]],
    [{ state: "needs-you" }, ["asking", "failed"]],
    [{ state: "other" }, ["tea-unsent", "task", "daily", "hook", "done"]],
    [{ state: "under-way" }, ["tea-unsent", "task", "hook"]],
    [{ state: "done" }, ["done"]],
    [{ state: "cancelled" }, ["daily"]],
    [{ assistant: "clerk" }, ["done"]],
    [{ kind: "message" }, ["failed"]],
    [{ kind: "schedule" }, ["daily"]],
    [{ kind: "webhook" }, ["hook"]],
    [{ kind: "task" }, ["task"]],
    [{ kind: "manual", state: "needs-you" }, ["asking"]],
    [{ kind: "send" }, ["tea-unsent", "tea-answer"]],
  ]) {
    for (const q of ["", "tea"]) expect(await ids({ ...filter, q }), JSON.stringify([filter, q])).toEqual(expected);
  }
});

test("a search follows a job through its error, its answer and its pruning", async () => {
  const { queue, ids, save } = createActivity();
  const found = (...words) => Promise.all(words.map(async (q) => (await ids({ q })).join()));
  queue.addJob("abc12345", said("Crème brûlée"));
  expect(await found("creme", "broke", "abc123", "abc", "sender")).toEqual(["abc12345", "", "abc12345", "", ""]);

  queue.startJobs();
  queue.fail("abc12345", "final");
  save("abc12345", "harness_error", "No oven found");
  expect(await found("broke", "oven")).toEqual(["abc12345", "abc12345"]);

  queue.retry("abc12345");
  queue.startJobs();
  save("abc12345", "answer", { text: "Use a torch." });
  queue.succeed("abc12345");
  expect(await found("broke", "creme torch")).toEqual(["", "abc12345"]);

  queue.advance(40 * 86_400);
  Array.from(pruneQueue(queue.store, Date.parse("2027-04-10"), false));
  queue.addJob("later", said("Soup"));
  expect(sql(queue.store).column("SELECT seq FROM jobs")).toEqual([1]);
  expect(await found("torch", "soup")).toEqual(["", "later"]);
});

test("a queued job says what holds it", () => {
  const { queue, runtime } = createActivity();
  const hold = (id) => holdOf(runtime, queue.get(id));
  for (const id of ["first", "second"]) queue.addJob(id, { orderKey: "c", ...said(id) });
  expect(hold("first")).toEqual({ reason: "It is next in line" });
  queue.startJobs();
  expect(hold("first")).toBeUndefined();
  expect(hold("second")).toEqual({ reason: "It waits for an earlier message", by: { id: "first", title: "first" } });
  queue.fail("first", "waiting");
  expect(hold("first")).toEqual({ reason: "It is delayed: it broke", until: expect.stringContaining("12:00:10") });
  queue.advance(10);
  queue.startJobs();
  queue.succeed("first", { answer: "answer" });
  expect(hold("second")).toMatchObject({
    reason: "It waits until an earlier answer has been sent",
    by: { id: "answer" },
  });
  queue.addJob("off", { agent: "clerk" });
  expect(hold("off")).toMatchObject({ reason: expect.stringContaining("enabled again"), needsYou: true });
});

test("a send names its reader, and a command that says nothing on stderr shows the end of its output", () => {
  const { queue, runtime } = createActivity();
  queue.addJob("private", said("hi"));
  queue.addJob("group", said("hi", { group: true }));
  queue.addJob("stranger", said("hi", { sender: "9" }));
  queue.addJob("task", { kind: "manual", request: { task: { title: "Tea", sender: "1" } } });
  for (const [to, expected] of [
    [{ job: queue.get("task") }, "ann"],
    [{ job: queue.get("private") }, "ann"],
    [{ job: queue.get("group"), conversation: "-100" }, "the group -100"],
    [{ job: queue.get("stranger") }, "9"],
    [{ conversation: "1" }, "ann"],
    [{ conversation: "" }, "the channel's usual chat"],
  ]) {
    const id = JSON.stringify(to);
    queue.addDelivery(id, to);
    expect(recipientOf(runtime, queue.get(id))).toBe(expected);
  }

  queue.startJobs();
  queue.fail("private", "doubtful");
  const lines = Array.from({ length: 30 }, (_, number) => `line ${number}`);
  queue.store.commit((tx) => saveOutput(tx, queue.get("private"), Buffer.from(`${lines.join("\n")}\n`)));
  expect(lastLinesOf(queue.store, queue.get("private"))).toBe(lines.slice(-12).join("\n"));
});
