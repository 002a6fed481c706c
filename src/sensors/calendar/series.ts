import { Failure } from "../../system/failure.ts";
import { DAY, type Window } from "../../system/time.ts";
import type { CalendarEvent, Length } from "./event.ts";
import { recurrences } from "./recurrence.ts";
import { endingOnDate } from "./rule.ts";
import { dateBeginningAt, instantOf, midnightOf, type WallTime, type ZonedTime } from "./times.ts";
import { MACHINE_ZONE } from "./zones.ts";

const MAX_OCCURRENCES = 10_000;

export interface Span extends Window {
  /** Whether it also holds what began earlier and is under way at its start. */
  holdsUnderWay: boolean;
}

export interface Occurrence {
  /** The version that describes it. */
  event: CalendarEvent;
  start: ZonedTime;
  length: Length;
  /** In a series, the instant or the date for which it was first planned. That stays when it is moved. */
  planned?: number;
}

/** The occurrences in `window`, of the events that share a UID. Of two versions of one, the later counts. */
export function occurrencesOf(versions: CalendarEvent[], window: Span): Occurrence[] {
  const main = versions.findLast((event) => !event.replaces);
  if (main?.isCancelled) return [];
  const overrides = new Map<number, CalendarEvent>();
  for (const event of versions) {
    if (event.replaces) overrides.set(plannedTime(event.replaces, main?.start ?? event.replaces), event);
  }
  const changed = [...overrides].map(([planned, event]) => ({ ...asWritten(event), planned }));
  const regular = main ? regularOccurrences(main, overrides, window) : [];
  return [...regular, ...changed].filter((one) => !one.event.isCancelled && isWithin(window, one));
}

/** A day begins at the machine's midnight, so that an all-day event is found under its date. */
export function startInstant({ wall, zone, isDate }: ZonedTime): number {
  return instantOf(wall, isDate ? MACHINE_ZONE : zone);
}

/** An all-day event lasts at least its day. */
export function endInstant({ start, length }: Occurrence): number {
  const days = start.isDate ? Math.max(1, length.days + Math.ceil(length.exact / DAY)) : length.days;
  return startInstant({ ...start, wall: start.wall + days * DAY }) + (start.isDate ? 0 : length.exact);
}

function isWithin(window: Span, occurrence: Occurrence): boolean {
  const start = startInstant(occurrence.start);
  if (start >= window.start) return start < window.end;
  return window.holdsUnderWay && endInstant(occurrence) > window.start;
}

function asWritten(event: CalendarEvent): Occurrence {
  return { event, start: event.start, length: event.length };
}

function regularOccurrences(main: CalendarEvent, overrides: Map<number, CalendarEvent>, window: Span): Occurrence[] {
  if (main.rules.length + main.added.length + main.excluded.length + overrides.size === 0) return [asWritten(main)];
  const found = new Map<number, Occurrence>();
  for (const stretch of stretchesOf(main, overrides)) {
    for (const occurrence of occurrencesIn(stretch, main, window)) {
      if (!overrides.has(occurrence.planned)) found.set(occurrence.planned, occurrence);
      if (found.size > MAX_OCCURRENCES) {
        throw new Failure(
          `it repeats over ${MAX_OCCURRENCES.toLocaleString("en-US")} times in the dates that are read`,
        );
      }
    }
  }
  return [...found.values()];
}

function* occurrencesIn(stretch: Stretch, main: CalendarEvent, window: Span): Generator<Required<Occurrence>> {
  const { event, from, until, shift } = stretch;
  const isExcluded = exclusionTest(main);
  const earliest = window.start - Math.max(1, event.length.days) * DAY - Math.max(0, event.length.exact);
  // No zone is a day away from UTC.
  const span = { start: earliest - shift - DAY, end: window.end - shift + DAY };
  for (const { start, length = event.length } of plannedStarts(main, span)) {
    const planned = plannedTime(start, main.start);
    if (planned < from || planned >= until || isExcluded(start, planned)) continue;
    const moved = event === main ? start : { ...inZoneOf(main, event), wall: wallIn(start, main.start) + shift };
    const occurrence = { event, start: moved, length, planned };
    if (isWithin(window, occurrence)) yield occurrence;
  }
}

/** A part of a series that one version describes. An override for "this and all later ones" begins the next. */
interface Stretch {
  event: CalendarEvent;
  from: number;
  until: number;
  /** How far its occurrences are moved on the clock. */
  shift: number;
}

function stretchesOf(main: CalendarEvent, overrides: Map<number, CalendarEvent>): Stretch[] {
  const later = [...overrides].filter(([, event]) => event.changesLaterOnes).sort(([a], [b]) => a - b);
  const beginnings: [number, CalendarEvent][] = [[-Infinity, main], ...later];
  return beginnings.map(([from, event], index) => ({
    event,
    from,
    until: later[index]?.[0] ?? Infinity,
    shift: event.replaces ? inZoneOf(main, event).wall - wallIn(event.replaces, main.start) : 0,
  }));
}

/** An override's start, so that the later occurrences keep to the clock of their series. */
function inZoneOf(main: CalendarEvent, { start }: CalendarEvent): ZonedTime {
  return start.isDate || main.start.isDate ? start : { ...main.start, wall: wallIn(start, main.start) };
}

function* plannedStarts(
  { start, rules, added }: CalendarEvent,
  span: Window,
): Generator<CalendarEvent["added"][number]> {
  if (rules.length === 0) yield { start };
  for (const rule of start.isDate ? rules.map(endingOnDate) : rules) {
    for (const wall of recurrences(rule, start.wall, start.zone, span)) yield { start: { ...start, wall } };
  }
  for (const extra of added) {
    const isSameKind = extra.start.isDate === start.isDate;
    yield isSameKind ? extra : { start: { ...start, wall: wallIn(extra.start, start) } };
  }
}

/** An EXDATE that is only a date takes out all of that day. */
function exclusionTest({ start, excluded }: CalendarEvent): (time: ZonedTime, planned: number) => boolean {
  const days = new Set(excluded.filter(({ isDate }) => isDate).map(({ wall }) => wall));
  const times = new Set(excluded.map((time) => plannedTime(time, start)));
  return (time, planned) => times.has(planned) || days.has(midnightOf(time.wall));
}

/** One number for all the ways to write an occurrence of the series that begins at `first`. */
function plannedTime(time: ZonedTime, first: ZonedTime): number {
  if (time.isDate || first.isDate) return instantOf(wallIn(time, first), first.zone);
  return instantOf(time.wall, time.zone);
}

/** `time` on the clock of the series that begins at `first`. Programs mix dates and times, whatever the series uses. */
function wallIn(time: ZonedTime, first: ZonedTime): WallTime {
  if (first.isDate) return time.isUtc ? dateBeginningAt(time.wall) : midnightOf(time.wall);
  if (time.isDate) return time.wall + first.wall - midnightOf(first.wall);
  if (time.zone === first.zone) return time.wall;
  const instant = instantOf(time.wall, time.zone);
  return instant + first.zone(instant);
}
