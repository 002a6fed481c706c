import type { Temporal } from "temporal-polyfill";
import { type Pattern, parseCron } from "../config/cron.ts";
import type { Timing as WholeTiming } from "../config/schema.ts";
import { DAY, localIso } from "../system/time.ts";

// A schedule's times in its own zone. A local time that daylight saving skips comes that much later, and one that it
// repeats counts the first time, so every day has each time exactly once.

type Timing = Pick<WholeTiming, "at" | "cron" | "timezone" | "days" | "cycle" | "skippedDays">;

/** The span between two of a schedule's moments. */
interface Stretch {
  /** The latest moment at or before the time asked about. */
  last: number;
  next: number;
}

// Watch may ask every second, and the answer changes only when a moment passes.
const stretches = new WeakMap<Timing, Stretch>();
const days = new WeakMap<Timing, Stretch & { runs: boolean }>();

function covers<Known extends Stretch>(known: Known | undefined, time: number): known is Known {
  return known !== undefined && known.last <= time && time < known.next;
}

/** The moments of an `at` or `cron` schedule on either side of `time`. */
export function momentsAround(timing: Timing, time: number): Stretch {
  const known = stretches.get(timing);
  if (covers(known, time)) return known;
  const today = dayAt(timing, time);
  const stretch = {
    last: Math.max(...firstMoments(timing, today + DAY, -DAY, (moment) => moment <= time)),
    next: Math.min(...firstMoments(timing, today - DAY, DAY, (moment) => moment > time)),
  };
  stretches.set(timing, stretch);
  return stretch;
}

/** `time` itself when it falls on one of the schedule's days, or else the start of the next such day. */
export function onRunningDay(timing: Timing, time: number): number {
  if (!timing.days && !timing.skippedDays) return time;
  let day = days.get(timing);
  if (!covers(day, time)) {
    const today = dayAt(timing, time);
    const startOf = (one: number) => momentOn(timing, dateOf(one), "00:00");
    day = { last: startOf(today), next: startOf(today + DAY), runs: patternOf(timing).runsOn(today) };
    days.set(timing, day);
  }
  return day.runs ? time : momentsAround(midnightsOf(timing), time).next;
}

const midnights = new WeakMap<Timing, Timing>();

function midnightsOf(timing: Timing): Timing {
  const known = midnights.get(timing) ?? { ...timing, at: "00:00" };
  midnights.set(timing, known);
  return known;
}

const patterns = new WeakMap<Timing, Pattern>();

export function patternOf(timing: Timing): Pattern {
  const known = patterns.get(timing) ?? readPattern(timing);
  patterns.set(timing, known);
  return known;
}

function readPattern(timing: Timing): Pattern {
  const { at = [], cron, skippedDays } = timing;
  const pattern = cron ? parseCron(cron) : { times: [...new Set([at].flat())].sort(), runsOn: dayTestOf(timing) };
  if (!skippedDays) return pattern;
  return { ...pattern, runsOn: (day) => pattern.runsOn(day) && !skippedDays.includes(dateOf(day)) };
}

function dayTestOf({ days, cycle }: Timing): Pattern["runsOn"] {
  if (cycle) return (day) => (day - Date.parse(cycle.first)) % (cycle.days * DAY) === 0;
  return (day) => days?.includes(weekdayOf(day)) ?? true;
}

/** From 1 for Monday. */
export function weekdayOf(day: number): number {
  return new Date(day).getUTCDay() || 7;
}

/** The moments that fit on the first day that has any, and on the day beyond, into which a skipped time can move. */
function firstMoments(timing: Timing, from: number, step: number, fits: (moment: number) => boolean) {
  for (let day = from; ; day += step) {
    const found = momentsOn(timing, day).filter(fits);
    if (found.length > 0) return [...found, ...momentsOn(timing, day + step).filter(fits)];
  }
}

/** The moments of an `at` or `cron` schedule from `from` until `until`, earliest first. */
export function momentsBetween(timing: Timing, from: number, until: number): number[] {
  const moments = new Set<number>();
  const lastDay = dayAt(timing, until);
  // A time that daylight saving skips can move into the next day.
  for (let day = dayAt(timing, from) - DAY; day <= lastDay; day += DAY) {
    for (const moment of momentsOn(timing, day)) if (from <= moment && moment < until) moments.add(moment);
  }
  return [...moments].sort((a, b) => a - b);
}

function momentsOn(timing: Timing, day: number): number[] {
  const { times, runsOn } = patternOf(timing);
  if (!runsOn(day)) return [];
  const date = dateOf(day);
  const offsetAt = (time = "00:00") => momentOn(timing, date, time) - sinceMidnight(time);
  // Asking the zone is slow, and a cron can have 1,440 times a day. On most days one offset serves them all.
  const first = offsetAt(times[0]);
  const isSteady = times.length === 1 || first === offsetAt(times.at(-1));
  return times.map((time) => (isSteady ? first : offsetAt(time)) + sinceMidnight(time));
}

/** Of HH:MM, on a day whose clocks do not change. */
export function sinceMidnight(time: string): number {
  return Date.parse(`1970-01-01T${time}Z`);
}

let library: typeof import("temporal-polyfill") | undefined;

/** Loaded at first use, since most commands need none of it. */
function temporal(): typeof Temporal {
  library ??= require("temporal-polyfill") as typeof import("temporal-polyfill");
  return library.Temporal;
}

// The machine's zone may have no name, as with TZ=CST-8. Date follows it anyway, as it does for reminders and budgets.

export function momentOn({ timezone }: Timing, date: string, time: string): number {
  if (timezone === undefined) return Date.parse(`${date}T${time}`);
  return temporal().PlainDate.from(date).toZonedDateTime({ timeZone: timezone, plainTime: time }).epochMilliseconds;
}

/** What a clock in the schedule's zone shows at `time`. */
export function wallTimeAt({ timezone }: Timing, time: number): Temporal.PlainDateTime {
  if (timezone === undefined) return temporal().PlainDateTime.from(localIso(time).slice(0, 19));
  return temporal().Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(timezone).toPlainDateTime();
}

/** The date in the schedule's zone, as its midnight in UTC. Such days can be counted by adding, which is fast. */
export function dayAt(timing: Timing, time: number): number {
  const { year, month, day } = wallTimeAt(timing, time);
  return Date.UTC(year, month - 1, day);
}

export function dateOf(day: number): string {
  return new Date(day).toISOString().slice(0, 10);
}
