// @module-tag slow
// The routes of the Agenda in this process, on a real queue and bf.yaml, and a clock that only the test moves.
import { expect, onTestFinished, test, vi } from "vitest";
import { LiveConfig } from "../../src/config/live.ts";
import { consoleApp } from "../../src/console/app.ts";
import { addDelivery, claimDelivery, deliveriesInState, moveDelivery } from "../../src/queue/deliveries.ts";
import { jobsInState } from "../../src/queue/job-queries.ts";
import { claimJob, getJob, moveJob } from "../../src/queue/jobs.ts";
import { listReminders } from "../../src/queue/reminders.ts";
import { findSchedule } from "../../src/queue/schedules.ts";
import { addSpending } from "../../src/queue/spending.ts";
import { Scheduler } from "../../src/runtime/intake/schedules.ts";
import { consumeTrigger } from "../../src/runtime/jobs/schedules.ts";
import { holdOf } from "../../src/runtime/reports/holds.ts";
import { createRuntime } from "../../src/runtime/service/runtime.ts";
import { Watch } from "../../src/runtime/service/watch.ts";
import { planner } from "../support/agenda.js";
import { createBrain } from "../support/brain.js";

const YAML = `version: 8
name: test
owners: ["chat:owner"]
channels:
  chat: { send: { command: [cat] } }
assistants:
  helper:
    prompt: helper.md
    harness: claude
    abilities: [schedules]
    post: chat
    wake: {}
`;
const MORNING = `${YAML}    schedules:\n      morning: { at: "08:00" } # before work\n`;

function routesOf(runtime) {
  const access = { token: "t", port: () => 80, outsideOrigin() {} };
  const app = consoleApp({ runtime, access, changes: { announce() {} }, readPageFile: () => "" });
  async function call(path, init) {
    const reply = await app.request(`/api/${path}`, { ...init, headers: { host: "localhost", authorization: "t" } });
    const value = await reply.json();
    if (!reply.ok) throw new Error(`${reply.status} ${value.error}`);
    return value;
  }
  return { get: call, post: (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) }) };
}

/** It is noon on Monday 22 March in Paris, where the clocks go forward on the Sunday after. */
function openAgenda(yaml = YAML) {
  vi.stubEnv("TZ", "Europe/Paris");
  onTestFinished(() => vi.unstubAllEnvs());
  const files = createBrain(yaml, { "helper.md": "{{input}}" });
  const brain = { root: files.root, stateDir: files.env.HOME };
  const live = new LiveConfig(brain);
  let now = Date.parse("2027-03-22T12:00");
  const runtime = createRuntime({ brain, config: () => live.config, clock: { now: () => now }, report() {} });
  runtime.reloadConfig = () => live.refresh();
  const { store } = runtime;
  onTestFinished(() => store.close());
  const { get, post } = routesOf(runtime);
  const scheduler = new Scheduler(runtime);
  return {
    ...planner(store),
    files,
    runtime,
    store,
    get,
    post,
    plan: async (path) => (await get("agenda/plans")).plans.find((one) => one.path === path),
    /** Moves the clock, admits what is due as watch would, and gives the jobs that wait. */
    at(time) {
      now = typeof time === "number" ? time : Date.parse(time);
      scheduler.admitDue(["helper", ""]);
      return jobsInState(store, "queued");
    },
    end(id, state, error = null) {
      store.commit((tx) => {
        const job = moveJob(tx, claimJob(tx, getJob(tx, id), "test"), { state, error, owner: null });
        if (state === "done") consumeTrigger(tx, job);
      });
    },
  };
}

const entriesIn = ({ days }) => days.flatMap(({ entries }) => entries);
const timesIn = (reply) => entriesIn(reply).map(({ first }) => first.slice(5, 16));

test.each([
  ["a time that the clocks skip", { at: "02:30" }],
  ["two times in another zone", { at: ["23:30", "01:00"], days: [1, 6], timezone: "Asia/Tokyo" }],
  ["a cron", { cron: "15 2,3 * * 0,1" }],
  ["an interval", { every: 9 * 3600 }],
  ["an interval on some days", { every: 7 * 3600, days: [2, 7] }],
  ["an interval on most days", { every: 7 * 3600, days: [1, 2, 3, 6, 7] }],
  ["a cycle", { at: "19:00", cycle: { first: "2027-03-25", days: 5 } }],
  ["skipped days", { at: "08:00", skippedDays: ["2027-03-23", "2027-03-30"] }],
  ["a pause with an end", { at: "08:00", skipped: Date.parse("2027-04-01T00:00Z") }],
  ["one run", { at: "08:00", date: "2027-04-02" }],
])("the days list just the runs that are then made: %s", async (_what, timing) => {
  const { schedule, get, at, end } = openAgenda();
  schedule("one", timing);
  const until = Date.parse("2027-04-12T00:00");
  const listed = [];
  for (let cursor = "2027-03-01"; cursor && Date.parse(cursor) < until; ) {
    const reply = await get(`agenda/days?cursor=${cursor}`);
    listed.push(...entriesIn(reply).map(({ first }) => Date.parse(first)));
    cursor = reply.next;
  }
  const made = [];
  for (let time = Date.parse("2027-03-22T12:15"); time < until; time += 15 * 60_000) {
    for (const job of at(time)) {
      made.push(time);
      end(job.id, "done");
    }
  }
  expect(made).not.toEqual([]);
  expect(listed.filter((time) => time < until)).toEqual(made);
});

test("a frequent schedule is one counted entry a day, empty weeks are passed over, and a last run ends the list", async () => {
  const { schedule, remind, get, post, plan } = openAgenda();
  schedule("often", { cron: "*/5 * * * *" });
  const { days } = await get("agenda/days?from=2027-03-27");
  expect(days.map(({ entries }) => entries.map(({ count }) => count))).toEqual(
    [288, 276, 288, 288, 288, 288, 288].map((count) => [count]),
  );
  await post("schedules/often/pause", { seen: (await plan("schedules/often")).version });

  schedule("twice", { at: "09:00" }, { prompt: "Go.", runsLeft: 2 });
  for (let number = 0; number < 150; number++) remind("2031-05-04T10:00", `Number ${number}`);
  const first = await get("agenda/days");
  expect(timesIn(first)).toEqual(["03-23T09:00", "03-24T09:00"]);
  expect(first.next).toBe("2031-05-04");
  const last = await get(`agenda/days?cursor=${first.next}`);
  expect(entriesIn(last)).toHaveLength(150);
  expect(last.next).toBeNull();
  await expect(get("agenda/days?from=2027-02-30")).rejects.toThrow(/^400 the query is invalid: from/);
});

test("what is blocked is not coming, names its cause and its item, and cannot be run", async () => {
  const { schedule, remind, wake, store, get, post, plan, at, end } = openAgenda(MORNING);
  schedule("stray", { at: "09:00" }, { prompt: "Go.", agent: "gone" });
  const { id } = remind("2027-03-24T10:00", "Call.", "mail");
  wake("2027-03-24T11:00", "Look.", "gone");
  const path = "assistants/helper/schedules/morning";
  at("2027-03-22T12:01");
  expect(timesIn(await get("agenda/days"))).toHaveLength(7);
  const [job] = at("2027-03-23T08:00");
  expect(await plan(path)).toMatchObject({ isRunning: true, block: null, lastRun: { item: job.id } });
  end(job.id, "failed", "it broke");

  expect(await get("agenda/days")).toEqual({ days: [], next: null });
  const { plans } = await get("agenda/plans");
  expect(Object.fromEntries(plans.map(({ path, block }) => [path, block]))).toEqual({
    [path]: { cause: "its last run failed", item: job.id },
    "schedules/stray": { cause: "the assistant gone is not in bf.yaml" },
    [`reminders/${id}`]: { cause: "bf.yaml has no channel mail that can send" },
    "wakes/gone": { cause: "the assistant gone is not in bf.yaml" },
  });
  const lastRun = (await plan(path)).lastRun.at;
  await expect(post(`${path}/run`, { lastRun })).rejects.toThrow("it cannot run, since its last run failed");
  await expect(post("wakes/gone/run", { seen: (await plan("wakes/gone")).version })).rejects.toThrow(/cannot run/);

  const answer = store.commit((tx) => {
    moveJob(tx, getJob(tx, job.id), { state: "cancelled" });
    const pending = addDelivery(tx, { job, channel: "chat", route: "", message: { text: "Hi.", conversation: "" } });
    return moveDelivery(tx, claimDelivery(tx, pending, "test"), { state: "uncertain", owner: null });
  });
  expect((await plan(path)).block).toEqual({ cause: "its last answer may not have arrived", item: answer.id });
});

test("a run by hand counts once, leaves the times as they are, and its window joins the next", async () => {
  const { schedule, store, post, plan, at, end } = openAgenda();
  schedule("brief", { at: "08:00" }, { prompt: "Go.", runsLeft: 3 });
  const run = () => post("schedules/brief/run", { lastRun: null });
  const [first, second] = await Promise.all([run(), run()]);
  expect([first.started, second.started].sort()).toEqual([false, true]);
  const [job, ...others] = jobsInState(store, "queued");
  expect([first.item, second.item, ...others]).toEqual([job.id, job.id]);
  end(job.id, "done");
  expect(await run()).toEqual({ started: false, item: job.id });
  expect(await plan("schedules/brief")).toMatchObject({ next: "2027-03-23T08:00:00+01:00", runsLeft: 3 });
  expect(at("2027-03-23T08:00")).toMatchObject([{ request: { start: job.request.end, prompt: "Go." } }]);

  schedule("rent", { cron: "0 9 1 * *" }, { text: "Pay." });
  const sent = await post("schedules/rent/run", { lastRun: null });
  expect(deliveriesInState(store, "pending")).toMatchObject([{ id: sent.item, message: { text: "Pay." } }]);
});

test("a pause of a schedule of bf.yaml changes one key, and its missed times are not made up for", async () => {
  const { files, post, plan, at } = openAgenda(MORNING);
  const path = "assistants/helper/schedules/morning";
  at("2027-03-22T12:01");
  expect(at("2027-03-23T08:00")).toHaveLength(1);
  await post(`${path}/pause`);
  await post(`${path}/pause`);
  expect(files.read("bf.yaml")).toBe(MORNING.replace('"08:00"', '"08:00", enabled: false'));
  expect(await plan(path)).toMatchObject({ isPaused: true, next: null, key: "assistants.helper.schedules.morning" });
  expect(at("2027-03-25T12:00")).toEqual([]);
  await post(`${path}/resume`);
  expect(at("2027-03-25T12:01")).toEqual([]);
  expect(at("2027-03-26T08:00")).toHaveLength(1);

  files.configure(`${MORNING}oops: 1\n`);
  await expect(post(`${path}/pause`)).rejects.toThrow(/^400 bf.yaml:\d+: oops/);
  expect(files.read("bf.yaml")).toBe(`${MORNING}oops: 1\n`);
});

test.each([
  ["a byte-order mark and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["mixed line ends", (text) => text.replace("\n", "\r\n")],
  ["CR alone", (text) => text.replaceAll("\n", "\r")],
  ["no last line end", (text) => text.trimEnd()],
  ["a fence and no-break spaces", (text) => `\`\`\`yaml\n${text.replace("name: ", "name:\u00a0")}\`\`\`\n`],
])("a pause leaves the rest of bf.yaml as it was saved: %s", async (_what, saved) => {
  const { files, post } = openAgenda(saved(MORNING));
  await post("assistants/helper/schedules/morning/pause");
  expect(files.read("bf.yaml")).toBe(saved(MORNING.replace('"08:00"', '"08:00", enabled: false')));
});

test("a watch that is paused, or was started for other work, says so wherever work waits for it", async () => {
  const { files, store } = openAgenda(MORNING);
  const brain = { root: files.root, stateDir: files.env.HOME };
  const options = { brain, clock: { now: Date.now }, stopping: new AbortController().signal, report() {} };
  const watch = new Watch(options, { sensors: ["mail"], routines: [], assistants: [] });
  onTestFinished(() => watch.runtime.store.close());
  // No pass starts anything here.
  watch.pass = async () => {};
  const { get, post } = routesOf(watch.runtime);
  const troubles = async () => (await get("inbox")).troubles.map(({ kind }) => kind);
  expect(await troubles()).toEqual([]);
  const { job } = await post("chat", { assistant: "helper", text: "Hello" });
  const hold = () => holdOf(watch.runtime, getJob(store, job)).reason;
  expect(hold()).toMatch(/started for other work/);

  watch.paused = true;
  expect(await troubles()).toEqual(["paused", "left-out"]);
  expect(hold()).toMatch(/bf watch is paused/);
  expect(await get("agenda/plans")).toMatchObject({ isWatchPaused: true, leftOut: ["helper"] });
  await post("inbox/try", { kind: "paused", name: "watch" });
  expect(watch.paused).toBe(false);
  expect(await troubles()).toEqual(["left-out"]);
});

test("an edit keeps the zone and the skips, and obeys the limits of the tool", async () => {
  const { schedule, store, post, plan, at } = openAgenda();
  schedule("bins", { at: "19:00", timezone: "Europe/London" }, { space: "sam", text: "Bins." });
  const path = "schedules/sam%2Fbins";
  const act = async (action, body) => post(`${path}/${action}`, { seen: (await plan(path)).version, ...body });
  const stale = (await plan(path)).version;
  await act("skip");
  await act("edit", { rule: { at: ["20:00"], days: ["mon", "tue"] }, words: " Green bin. " });
  expect(await plan(path)).toMatchObject({
    when: "20:00 on Mon and Tue (Europe/London), but not on Mon 22 Mar",
    next: "2027-03-23T21:00:00+01:00",
    words: "Green bin.",
    isReminder: true,
  });

  const before = findSchedule(store, "sam/bins");
  for (const [body, words] of [
    [{ rule: { every: "4m" } }, /at most every 5 minutes/],
    [{ rule: { at: ["08:00", "08:01"] } }, /at most every 5 minutes/],
    [{ rule: { at: ["08:00"], date: "2027-03-01" } }, /its time has passed/],
    [{ rule: { cron: "0 0 30 2 *" } }, /^400 the cron rule never fires/],
    [{ rule: { cron: "daily" } }, /^400 the cron rule must have five fields; give minute/],
    [{ rule: { at: ["08:00"], date: "20270-03-01" } }, /^400 the date must be a day such as/],
    [{ rule: { at: ["08:00"], colour: "red" } }, /^400 the request is not valid/],
    [{ rule: {} }, /needs a time/],
    [{ words: " " }, /^400 the text is empty/],
    [{ words: "x".repeat(4001) }, /^400 the text is over the limit of 4,000 characters/],
  ]) {
    await expect(act("edit", body)).rejects.toThrow(words);
  }
  for (const action of ["pause", "resume", "skip", "edit", "drop"]) {
    await expect(act(action, { seen: stale })).rejects.toThrow(/has changed meanwhile/);
  }
  expect(findSchedule(store, "sam/bins")).toEqual(before);

  at("2027-03-22T23:00");
  await act("resume");
  expect((await plan(path)).next).toBe("2027-03-23T21:00:00+01:00");

  await act("pause");
  at("2027-04-01T12:00");
  await act("resume");
  expect((await plan(path)).next).toBe("2027-04-05T21:00:00+02:00");
});

test("a reminder is moved by the brain's clock, never into the past, and only as it was seen", async () => {
  const { remind, store, post, plan } = openAgenda();
  const path = `reminders/${remind("2027-03-24T10:00", "Call.").id}`;
  const { version: seen } = await plan(path);
  await expect(post(`${path}/edit`, { seen, due: "2027-03-22T11:59" })).rejects.toThrow(/has passed/);
  await post(`${path}/edit`, { seen, due: "2027-04-01T09:00" });
  await expect(post(`${path}/drop`, { seen })).rejects.toThrow(/has changed meanwhile/);
  expect(listReminders(store)).toMatchObject([{ due: Date.parse("2027-04-01T07:00Z"), message: { text: "Call." } }]);
});

test("spending stands beside each budget, and says what waits", async () => {
  const { store, get } = openAgenda(`${YAML}    budget: { runs_per_day: 4 }\nbudget: { usd_per_day: 5 }\n`);
  store.commit((tx) => {
    addSpending(tx, "helper", tx.now, { runs: 4, usd: 4.25 });
    addSpending(tx, "digest.editor", Date.parse("2027-03-02T12:00"), { runs: 2, usd: 9 });
    addSpending(tx, "helper", Date.parse("2027-02-28T12:00"), { runs: 1, usd: 1 });
  });
  const { days, ...spending } = await get("spending");
  expect(spending).toMatchObject({
    today: { runs: 4, usd: 4.25 },
    month: { runs: 6, usd: 13.25 },
    refusal: "the rest of the budget of $5.00 a day is kept for messages",
    agents: [
      { name: "digest.editor", today: { runs: 0 }, budget: null, refusal: null },
      { name: "helper", budget: { runs_per_day: 4 }, refusal: "helper has used its budget of 4 runs a day" },
    ],
  });
  expect(days).toHaveLength(30);
  expect(days.filter(({ runs }) => runs).map(({ day }) => day)).toEqual(["2027-02-28", "2027-03-02", "2027-03-22"]);
});
