import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { expectRefusal } from "../support/one-assistant.js";
import { createScheduled, secondsBetween } from "../support/scheduled.js";
import { slow } from "../support/tags.js";

const HOUR = 3600;
const DAY = 24 * HOUR;

test("each schedule has its own windows, which a sleep, a listing and a run by hand leave joined", async () => {
  const { brain, provider, after, run, contexts } = createScheduled(
    {
      hourly: { every: "1h", lookback: "2h" },
      morning: { at: "08:00", timezone: "Europe/Paris" },
      off: { every: 60, enabled: false },
    },
    { assistant: { post: "chat" } },
  );
  const of = (name) => contexts().filter(({ schedule }) => schedule === name);

  await after(0);
  expect(contexts()).toMatchObject([{ kind: "schedule", schedule: "hourly" }]);
  expect(provider.sent()).toMatchObject([{ conversation: "" }]);

  brain.advance(3 * DAY);
  await run("by hand");
  await brain.json(["agenda"]);
  const listed = await brain.json(["update", "--dry-run"]);
  expect(listed.assistants.map(({ schedule }) => schedule)).toEqual(["hourly", "morning"]);
  expect(await after(0)).toHaveLength(2);
  expect(await after(0)).toEqual([]);

  const [first, catchUp] = of("hourly");
  expect(secondsBetween(first.start, first.end)).toBe(2 * HOUR);
  expect(catchUp.start).toBe(first.end);
  expect(of("morning").map(({ start, end }) => secondsBetween(start, end))).toEqual([DAY]);
  expect(of("off")).toEqual([]);
});

test("a job in doubt blocks its schedule; a retry keeps its window and a cancel skips it", slow, async () => {
  const { brain, harness, after, contexts } = createScheduled({ hourly: { every: HOUR } });
  harness.fail();
  const [{ job }] = await after(0);
  expect(await after(5 * HOUR)).toEqual([]);

  await brain.json(["queue", job, "--retry"]);
  await after(0);
  await brain.json(["queue", job, "--cancel"]);
  harness.mend();
  await after(0);

  const [failed, retried, next] = contexts();
  expect(retried).toEqual(failed);
  expect(next.start).toBe(failed.end);
});

test("a silent run moves the window, and leaves no record or delivery", slow, async () => {
  const { brain, harness, after, contexts, queue } = createScheduled(
    { hourly: { every: HOUR } },
    { assistant: { post: "chat" } },
  );
  harness.mute();

  await after(0);
  await after(HOUR);

  expect(contexts()[1].start).toBe(contexts()[0].end);
  expect(await queue()).toMatchObject({ jobs: [{ state: "done" }, { state: "done" }], deliveries: [] });
  expect(brain.records("helper")).toEqual([]);
});

test("a disabled assistant gets no work and reports no failure, and its old job stays listed", slow, async () => {
  const { brain, harness, after, edit, queue } = createScheduled({ hourly: { every: HOUR } });
  harness.fail();
  await after(0);

  edit(({ assistants: { helper } }) => Object.assign(helper, { enabled: false, schedules: { added: { every: 60 } } }));

  expect(await brain.json(["update"])).toMatchObject({ ok: true, assistants: [] });
  expect((await queue()).jobs).toMatchObject([{ state: "uncertain" }]);
});

test(
  "a run that outlasts its interval is not doubled by later ticks, a second process or a restart",
  slow,
  async () => {
    const { brain, harness, after, contexts, queue } = createScheduled({ hourly: { every: HOUR } });
    harness.hold();
    const watch = await brain.watch();
    await harness.started();

    expect(await after(3 * HOUR)).toEqual([]);
    harness.release();
    await watch.event({ event: "job", state: "done" }, 2);
    await watch.stop("SIGKILL");
    await after(0);

    expect((await queue()).jobs).toHaveLength(2);
    expect(contexts()[1].start).toBe(contexts()[0].end);
  },
);

test("processes that race for a due time make one run", async () => {
  const { after, contexts } = createScheduled({ hourly: { every: HOUR } });

  await Promise.all([after(0), after(0), after(0)]);

  expect(contexts()).toHaveLength(1);
});

test("a clock that is put back a year neither runs a schedule at once nor silences it", slow, async () => {
  const { after, contexts } = createScheduled({ hourly: { every: HOUR } });
  await after(0);

  expect(await after(-365 * DAY)).toEqual([]);
  await after(HOUR);

  const { start, end } = contexts()[1];
  expect(secondsBetween(start, end)).toBeCloseTo(HOUR, -2);
});

test("thirty idle days on a new brain start no harness", slow, async () => {
  const brain = createBrain(null);
  await brain.json(["init", "--harness", "cat"]);

  for (const days of [0, 1, 29]) {
    brain.advance(days * DAY);
    expect(await brain.json(["update"])).toMatchObject({ ok: true, assistants: [] });
  }

  expect(await brain.json(["agenda", "--days", "30"])).toMatchObject({ runs: [], monthly: 0 });
  expect((await brain.json(["queue"])).jobs).toEqual([]);
});

test("a bad schedule or wake is named, runs nothing and moves no window", slow, async () => {
  const { brain, after, edit, contexts } = createScheduled({ hourly: { every: HOUR } });
  await after(0);
  brain.advance(HOUR);
  const sound = brain.read("bf.yaml");

  for (const [settings, named] of [
    [{ schedules: { hourly: { at: "08:00", timezone: "Europe/Pariss" } } }, /Europe\/Pariss.*Europe\/Paris/],
    [{ schedules: { hourly: { at: "08:00", timezone: "BST" } } }, /BST is not a time zone/],
    [{ schedules: { hourly: { at: "25:00" } } }, /25:00 is not a time of day/],
    [{ schedules: { hourly: { every: HOUR } }, wake: { min: 600 } }, /wake requires reply/],
  ]) {
    edit((config) => Object.assign(config.assistants.helper, settings));
    expectRefusal(await brain.bf(["update"]), named);
  }
  brain.configure(sound);
  await after(0);

  expect(contexts()).toMatchObject([{}, { start: contexts()[0].end }]);
});

test("the agenda lists coming times in the machine's zone or the schedule's, and the runs of a month", async () => {
  const { brain } = createScheduled({
    local: { at: "8:00", days: ["Sat", "sunday"] },
    paris: { at: "02:30", timezone: "Europe/Paris" },
  });

  const span = ["--from", "2027-03-27T00:00:00Z", "--days", "2"];
  const { runs, monthly } = await brain.json(["agenda", ...span], { env: { TZ: "America/New_York" } });

  expect(runs.map(({ assistant, schedule, at }) => `${assistant} ${schedule} ${at.slice(5, 16)}`)).toEqual([
    "helper paris 03-27T01:30",
    "helper local 03-27T12:00",
    "helper paris 03-28T01:30",
    "helper local 03-28T12:00",
  ]);
  expect(monthly).toBe(39);
});

test("a machine with an empty TZ keeps UTC", async () => {
  const { brain } = createScheduled({ morning: { at: "08:00" } });

  const { runs } = await brain.json(["agenda", "--days", "1"], { env: { TZ: "" } });

  expect(runs).toMatchObject([{ at: "2027-03-02T08:00:00.000000Z" }]);
});

test("the agenda keeps an interval's beat on a later day, and says when it is cut short", async () => {
  const { brain, after, contexts } = createScheduled({ often: { every: 1800 } });
  await after(0);

  const later = await brain.json(["agenda", "--from", "2027-04-01T00:10:00Z", "--days", "1"]);

  expect(later).toMatchObject({ monthly: 1440, truncated: false, runs: { length: 48 } });
  expect(Math.round(secondsBetween(contexts()[0].end, later.runs[0].at)) % 1800).toBe(0);
  expect(await brain.json(["agenda", "--days", "365"])).toMatchObject({ truncated: true, runs: { length: 5000 } });
});
