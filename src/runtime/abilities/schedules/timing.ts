import { isDeepStrictEqual } from "node:util";
import type { Timing } from "../../../config/schema.ts";
import { dateOf, dayAt, momentOn, patternOf, sinceMidnight, weekdayOf } from "../../../schedules/calendar.ts";
import { Failure } from "../../../system/failure.ts";
import { DAY, MINUTE, SECOND } from "../../../system/time.ts";
import type { ScheduleArguments } from "./arguments.ts";

// The timing that comes of a model's arguments.

export const SHORTEST_GAP = 5 * MINUTE;
const LONGEST_CYCLE = 366;

type Rule = Pick<Timing, "at" | "days" | "date" | "every" | "cron" | "cycle" | "timezone">;

/** What the arguments leave open is taken from `old`. It is `old` if they name no time. */
export function timingOf(given: ScheduleArguments, old: Timing | undefined, now: number): Timing {
  const { at, days, every, cron, timezone = old?.timezone } = given;
  // Beside an action, it is the day of that.
  const date = given.action ? undefined : given.date;
  if (old && [at, days, date, every, cron, given.timezone].every((one) => one === undefined)) return old;
  const asked = { at, days, date, every, cron, timezone };
  const rule = cycleOf(asked, old, now) ?? ruleOf(asked, old);
  if (old && !old.date && rule.date) {
    throw new Failure(
      `${given.name} repeats, and date would end that. To move one run, skip that date and set a schedule of another name`,
    );
  }
  const timing = { ...rule, timezone, lookback: DAY / SECOND, skipped: old?.skipped, skippedDays: old?.skippedDays };
  if (shortestGap(timing) < SHORTEST_GAP) {
    throw new Failure("a schedule runs at most every 5 minutes; give times that are further apart");
  }
  return timing;
}

/** Times of day, once in so many days. Undefined when the arguments ask for another kind of rule. */
function cycleOf(asked: Rule, old: Rule = {}, now: number): Rule | undefined {
  const { days, date, cron } = asked;
  const every = asked.every ?? (days?.length === 1 ? periodOf(old) : undefined);
  if (cron) return undefined;
  if (!every) return days ? undefined : movedCycle(asked, old);
  const length = (every * SECOND) / DAY;
  const at = asked.at ?? (Number.isInteger(length) ? old.at : undefined);
  if (!at) return undefined;
  if (!Number.isInteger(length) || length > LONGEST_CYCLE) {
    throw new Failure("with at, every is a number of days up to a year, such as 14d; otherwise give only one of them");
  }
  if (days && (days.length > 1 || length % 7 !== 0)) {
    throw new Failure("with at and every, days is one day, and every is whole weeks; or give its first day in date");
  }
  return { at, cycle: { first: date ?? firstDay({ ...asked, at }, now), days: length } };
}

function periodOf({ cycle }: Rule): number | undefined {
  return cycle && (cycle.days * DAY) / SECOND;
}

function movedCycle({ at, date }: Rule, old: Rule): Rule | undefined {
  return old.cycle && { at: at ?? old.at, cycle: { ...old.cycle, first: date ?? old.cycle.first } };
}

/** The first that fits `days`, and still has one of the times ahead. */
function firstDay(rule: Rule, now: number): string {
  const latest = patternOf(rule).times.at(-1) ?? "00:00";
  for (let day = dayAt(rule, now); ; day += DAY) {
    const fits = rule.days?.includes(weekdayOf(day)) ?? true;
    if (fits && momentOn(rule, dateOf(day), latest) > now) return dateOf(day);
  }
}

function ruleOf(asked: Rule, old: Rule = {}): Rule {
  requireOneRule(asked);
  const { at, days, date, every, cron } = asked;
  if (cron) return { cron };
  if (every) return { every, days: days ?? (old.every ? old.days : undefined) };
  if (old.cron && !days && !date) {
    if (at) throw new Failure(`its cron is "${old.cron}"; give a new cron, or at with days`);
    return { cron: old.cron };
  }
  if (old.every && !at && !date) return { every: old.every, days: days ?? old.days };
  return dailyRule(at ?? old.at, days || date ? { days, date } : old);
}

function requireOneRule({ at, days, date, every, cron }: Rule): void {
  const clash = (...values: unknown[]) => values.filter(Boolean).length > 1;
  if (clash(at, every, cron) || clash(days, date, cron) || clash(date, every)) {
    throw new Failure("give one of: at, at with days, at with date, at with every, every, every with days, or cron");
  }
}

function dailyRule(at: Rule["at"], { days, date }: Rule): Rule {
  if (!at) throw new Failure("it needs a time; give at, every or cron");
  if (date && [at].flat().length > 1) throw new Failure("with date it runs once; give one time in at");
  return { at, days, date };
}

/** From one time to the next, past midnight too. */
export function shortestGap(timing: Timing): number {
  if (timing.every !== undefined) return timing.every * SECOND;
  const times = patternOf(timing).times.map(sinceMidnight);
  const [first = 0] = times;
  return Math.min(...times.map((time, index) => (times[index + 1] ?? first + DAY) - time));
}

/** Ignores what is skipped. They are compared as JSON, in which an undefined member is an absent one. */
export function hasSameRule(...timings: [Timing, Timing]): boolean {
  const [one, other] = timings.map(({ skipped: _time, skippedDays: _days, ...rule }) =>
    JSON.parse(JSON.stringify(rule)),
  );
  return isDeepStrictEqual(one, other);
}
