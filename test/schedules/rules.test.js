import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { comingRuns, fire, nextDue, realign } from "../../src/schedules/due.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const NEW_YEAR = Date.parse("2027-01-01T00:00:00Z");
const seeded = { seed: 20270101, numRuns: 60 };

/** Looks at a schedule at each of the times, as watch does, and gives the windows of the runs that it makes. */
function simulate(settings, times) {
  const timing = { lookback: 86_400, timezone: "UTC", ...settings };
  const runs = [];
  let position = {};
  for (const [look, now] of times.entries()) {
    position = realign(timing, position, now);
    const due = nextDue(timing, position, now);
    if (due > now) continue;
    const run = fire(timing, position, now);
    position = { ...run.position, end: now };
    runs.push({ ...run.window, due, look });
  }
  return runs;
}

const ticks = (from, span, step) => Array.from({ length: span / step }, (_, index) => from + index * step);
const ends = (runs) => runs.map(({ end }) => new Date(end).toISOString().slice(5, 16));

function walk(steps) {
  const times = [NEW_YEAR];
  for (const step of steps) times.push(times.at(-1) + step);
  return times;
}

describe("daylight saving", () => {
  test.each([
    ["Europe/Paris", "02:30", "2027-03-28 03:30"],
    ["America/New_York", "01:30", undefined],
    ["Australia/Sydney", "02:30", "2027-10-03 03:30"],
    ["Australia/Lord_Howe", "02:00", "2027-10-03 02:30"],
    ["America/Santiago", "00:00", "2027-09-05 01:00"],
  ])("%s at %s runs once on each local day of a year", (timezone, at, skipped) => {
    const local = new Intl.DateTimeFormat("sv", { timeZone: timezone, dateStyle: "short", timeStyle: "short" });

    const runs = simulate({ at, timezone }, ticks(NEW_YEAR, 365 * DAY, 30 * MINUTE)).map(({ end }) =>
      local.format(end),
    );

    expect(runs).toHaveLength(365);
    expect(new Set(runs.map((run) => run.slice(0, 10))).size).toBe(365);
    expect(runs.filter((run) => !run.endsWith(at))).toEqual(skipped ? [skipped] : []);
  });
});

test("days are those of the schedule's zone", () => {
  const week = ticks(NEW_YEAR, 7 * DAY, HOUR);
  const mondayInTokyo = { timezone: "Asia/Tokyo", days: [1] };

  expect(ends(simulate({ ...mondayInTokyo, at: "08:00" }, week))).toEqual(["01-03T23:00"]);
  expect(ends(simulate({ ...mondayInTokyo, every: 43_200 }, week))).toEqual(["01-03T15:00", "01-04T03:00"]);
});

test("an interval keeps its beat under a timer of the same period that is a little late", () => {
  const timer = ticks(NEW_YEAR, 100 * MINUTE, MINUTE).map((time, index) => time + (index % 3) * 700);

  expect(simulate({ every: 60 }, timer)).toHaveLength(100);
});

test("editing the time of day to one that has passed does not run it today", () => {
  const [before, after] = ["20:00", "08:00"].map((at) => ({ at, timezone: "UTC" }));
  const noon = NEW_YEAR + 12 * HOUR;

  const position = realign(after, realign(before, {}, NEW_YEAR), noon);

  expect(nextDue(after, position, noon)).toBe(NEW_YEAR + DAY + 8 * HOUR);
});

test("a clock that goes a year ahead and comes back runs no time twice", () => {
  const eight = NEW_YEAR + 8 * HOUR;

  const runs = simulate({ at: "08:00" }, [NEW_YEAR, eight, eight + 400 * DAY, eight - MINUTE, eight, eight + DAY]);

  expect(runs.map(({ due }) => due)).toEqual([eight, eight + 400 * DAY, eight + DAY]);
});

describe("whatever the clock does", () => {
  const daily = fc.record({
    at: fc.constantFrom("00:00", "02:30", "23:59"),
    timezone: fc.constantFrom("UTC", "Europe/Paris", "Pacific/Auckland"),
  });
  const interval = fc.record({ every: fc.integer({ min: 1, max: 48 }).map((hours) => hours * 3600) });
  const timings = fc.oneof(daily, interval);
  const steps = (min, max) => fc.array(fc.integer({ min, max }), { minLength: 10, maxLength: 25 });
  const jumps = fc.oneof(steps(-2 * DAY, 2 * DAY), steps(-400 * DAY, 400 * DAY));
  const check = (...parts) => fc.assert(fc.property(...parts), seeded);

  test("going forward, windows join without gap or overlap", () => {
    check(timings, steps(0, 5 * DAY), (timing, forward) => {
      const runs = simulate(timing, walk([...forward, 3 * DAY, 3 * DAY]));
      expect(runs[0].end - runs[0].start).toBe(DAY);
      expect(runs.slice(1).map(({ start }) => start)).toEqual(runs.slice(0, -1).map(({ end }) => end));
    });
  });

  test("a jump makes at most one run, and its window is never upside down", () => {
    check(timings, jumps, (timing, moves) => {
      const thrice = walk(moves).flatMap((time) => [time, time, time]);
      const runs = simulate(timing, thrice);
      expect(runs.filter(({ look, start, end }) => look % 3 !== 0 || start > end)).toEqual([]);
    });
  });

  test("stumbling back and forth over weeks, no time of day runs twice", () => {
    check(daily, steps(0, 20 * DAY), (timing, offsets) => {
      const times = offsets.map((offset) => NEW_YEAR + offset);
      const dues = simulate(timing, times).map(({ due }) => due);
      expect(dues).toEqual([...new Set(dues)]);
    });
  });

  test("once it is steady again, runs resume at their usual rate", () => {
    check(timings, jumps, (timing, moves) => {
      const wild = walk(moves);
      const period = (timing.every ?? 86_400) * 1000;
      const steady = ticks(wild.at(-1), 8 * period, period / 8);
      const all = simulate(timing, [...wild, ...steady]);
      const runs = all.filter(({ look }) => look >= wild.length);
      // A daily schedule passes over the times that it has run, should the clock cross them again.
      const passed = all.filter(
        ({ look, end }) => timing.at && look < wild.length && end > steady[0] && end < steady.at(-1) + DAY,
      );
      expect(runs.length + passed.length).toBeGreaterThanOrEqual(7);
      expect(runs.length).toBeLessThanOrEqual(8);
    });
  });

  test("the agenda names the times at which runs then happen", () => {
    check(timings, (timing) => {
      const planned = comingRuns(timing, realign(timing, {}, NEW_YEAR), NEW_YEAR, NEW_YEAR + 2 * DAY);
      expect(simulate(timing, ticks(NEW_YEAR, 2 * DAY, MINUTE)).map(({ end }) => end)).toEqual([...planned]);
    });
  });
});
