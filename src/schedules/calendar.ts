import { Temporal } from "temporal-polyfill";
import type { Schedule } from "../config/schema.ts";
import { localIso } from "../system/time.ts";

// A schedule's times in its own zone. A local time that daylight saving skips comes that much later, and one that it
// repeats counts the first time, so every day has exactly one.

type Timing = Pick<Schedule, "at" | "timezone" | "days">;

/** The span between two of a schedule's moments. */
interface Stretch {
  /** The latest moment at or before the time asked about. */
  last: number;
  next: number;
}

// Watch asks every second, and the answer changes about once a day.
const stretches = new WeakMap<Timing, Stretch>();
const days = new WeakMap<Timing, Stretch & { runs: boolean }>();

function covers<Known extends Stretch>(known: Known | undefined, time: number): known is Known {
  return known !== undefined && known.last <= time && time < known.next;
}

/** The moments of an `at` schedule on either side of `time`. */
export function momentsAround(timing: Timing, time: number): Stretch {
  const known = stretches.get(timing);
  if (covers(known, time)) return known;
  const today = dateAt(timing, time);
  const stretch = {
    last: firstMoment(timing, today.add({ days: 1 }), -1, (moment) => moment <= time),
    next: firstMoment(timing, today.subtract({ days: 1 }), 1, (moment) => moment > time),
  };
  stretches.set(timing, stretch);
  return stretch;
}

/** `time` itself when it falls on one of the schedule's days, or else the start of the next such day. */
export function onRunningDay(timing: Timing, time: number): number {
  if (!timing.days) return time;
  let day = days.get(timing);
  if (!covers(day, time)) {
    const date = dateAt(timing, time);
    const startOf = (plain: Temporal.PlainDate) => momentOn(midnightsOf(timing), plain);
    day = { last: startOf(date), next: startOf(date.add({ days: 1 })), runs: runsOn(timing, date) };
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

function firstMoment(timing: Timing, from: Temporal.PlainDate, step: number, fits: (moment: number) => boolean) {
  for (let date = from; ; date = date.add({ days: step })) {
    if (!runsOn(timing, date)) continue;
    const moment = momentOn(timing, date);
    if (fits(moment)) return moment;
  }
}

function runsOn({ days }: Timing, date: Temporal.PlainDate): boolean {
  return days?.includes(date.dayOfWeek) ?? true;
}

// The machine's zone may have no name, as with TZ=CST-8. Date follows it anyway, as it does for reminders and budgets.

function momentOn({ at = "00:00", timezone }: Timing, date: Temporal.PlainDate): number {
  if (timezone === undefined) return Date.parse(`${date}T${at}`);
  return date.toZonedDateTime({ timeZone: timezone, plainTime: at }).epochMilliseconds;
}

function dateAt({ timezone }: Timing, time: number): Temporal.PlainDate {
  if (timezone === undefined) return Temporal.PlainDate.from(localIso(time).slice(0, 10));
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(timezone).toPlainDate();
}
