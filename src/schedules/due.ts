import { brainZone } from "../config/brain-zone.ts";
import type { Timing } from "../config/schema.ts";
import { DAY, HOUR, MINUTE, SECOND, type Window } from "../system/time.ts";
import { dayAt, momentOn, momentsAround, momentsBetween, onRunningDay, patternOf } from "./calendar.ts";

export type { Timing };

const REMEMBERED_MOMENTS = 366;

/** What a schedule remembers. */
export interface Position {
  /** The time from which the next run is counted. Absent for an `every` schedule that has not run. */
  anchor?: number;
  /** The moments of `at` or `cron` that ran last, so that a clock which goes back and forth cannot run them again. */
  fired?: number[];
  /** Where the last done or cancelled window ended. */
  end?: number;
  /** The settings of `at` or `cron` that `anchor` belongs to. */
  calendar?: string;
}

/** Fits a position to a new schedule, an edited one, or a clock that went back. Gives the same object if it fits. */
export function realign(timing: Timing, position: Position, now: number): Position {
  const times = timing.cron ?? timing.at;
  const zone = timing.timezone ?? brainZone();
  const calendar = times && JSON.stringify([times, zone, timing.date ?? timing.cycle ?? timing.days]);
  const isAhead = position.anchor !== undefined && position.anchor > now;
  return isAhead || calendar !== position.calendar ? { ...position, calendar, anchor: now } : position;
}

/** When the schedule is next due, given a position that fits. A time that has passed means now, and Infinity never. */
export function nextDue(timing: Timing, { anchor, fired = [] }: Position, now: number): number {
  const { every, date, cycle, skipped = Number.NEGATIVE_INFINITY } = timing;
  if (date) {
    const moment = momentOn(timing, date, String(timing.at));
    return moment > (anchor ?? now) ? moment : Number.POSITIVE_INFINITY;
  }
  if (every !== undefined) {
    const due = anchor === undefined ? now : Math.max(anchor, skipped) + Math.round(every * SECOND);
    return onRunningDay(timing, Math.max(due, now));
  }
  const { last, next } = momentsAround(timing, now);
  let due = last > (anchor ?? now) ? last : next;
  const notUntil = cycle ? Math.max(skipped, momentOn(timing, cycle.first, "00:00") - 1) : skipped;
  if (due <= notUntil) due = momentsAround(timing, notUntil).next;
  while (fired.includes(due)) due = momentsAround(timing, due).next;
  return due;
}

/** Whether its coming time has run already, by a clock that has since gone back by more than a small correction. */
export function skipsNextTime(timing: Timing, { fired = [] }: Position, now: number): boolean {
  if (timing.every !== undefined || timing.date) return false;
  const { next } = momentsAround(timing, now);
  return fired.includes(next) && Math.max(...fired) > now + HOUR;
}

/** The window of the run that starts now, and the position after it. However many times were missed, it is one run. */
export function fire(timing: Timing, position: Position, now: number): { window: Window; position: Position } {
  const window = { start: windowStart(timing, position, now), end: now };
  if (timing.every === undefined) {
    const fired = [...(position.fired ?? []), momentsAround(timing, now).last].slice(-REMEMBERED_MOMENTS);
    return { window, position: { ...position, anchor: now, fired } };
  }
  // Counting from when it was due keeps the beat, so a timer with the same period does not miss every other run.
  const period = Math.round(timing.every * SECOND);
  const due = (position.anchor ?? Number.NEGATIVE_INFINITY) + period;
  const isOnBeat = due <= now && now - due <= Math.min(period / 4, MINUTE);
  return { window, position: { ...position, anchor: isOnBeat ? due : now } };
}

function windowStart({ lookback }: Timing, { end, anchor = Number.POSITIVE_INFINITY }: Position, now: number): number {
  if (end === undefined) return now - Math.round(lookback * SECOND);
  // A window that ended in the future did so by a wrong clock. Evidence resumes where that was noticed.
  return end <= now ? end : Math.min(anchor, now);
}

/** The position that a schedule would have just before `time`, had every run until then been on time. */
export function positionBefore({ every }: Timing, { anchor }: Position, time: number): Position {
  if (every === undefined) return { anchor: time - 1 };
  if (anchor === undefined) return {};
  const period = Math.round(every * SECOND);
  return { anchor: anchor + Math.floor((time - 1 - anchor) / period) * period };
}

/** The times at which the schedule would run from `from` until `until`, if every run were on time. */
export function* comingRuns(timing: Timing, known: Position, from: number, until: number): Generator<number> {
  let position = known;
  let time = Math.max(nextDue(timing, position, from), from);
  while (time < until) {
    yield time;
    position = fire(timing, position, time).position;
    time = nextDue(timing, position, time);
  }
}

/** The same as `comingRuns`, and fast for a cron of many times a day. */
export function runsBetween(timing: Timing, known: Position, from: number, until: number): number[] {
  if (timing.every !== undefined || timing.date) return [...comingRuns(timing, known, from, until)];
  const [first] = comingRuns(timing, known, from, until);
  if (first === undefined) return [];
  return [first, ...momentsBetween(timing, first + 1, until).filter((moment) => !known.fired?.includes(moment))];
}

/** How many runs it makes in 30 days, on average. */
export function monthlyRuns(timing: Timing, now: number, runsLeft = Number.POSITIVE_INFINITY): number {
  const { every, date } = timing;
  if (date) return 0;
  const daily = every === undefined ? patternOf(timing).times.length : 86_400 / every;
  return Math.min(Math.round(30 * shareOfDays(timing, now) * daily), runsLeft);
}

function shareOfDays(timing: Timing, now: number): number {
  if (timing.cycle) return 1 / timing.cycle.days;
  if (!timing.cron) return timing.days ? new Set(timing.days).size / 7 : 1;
  const today = dayAt(timing, now);
  const year = Array.from({ length: 364 }, (_, days) => today + days * DAY);
  return year.filter(patternOf(timing).runsOn).length / year.length;
}
