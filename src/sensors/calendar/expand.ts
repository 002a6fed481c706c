import type { CompleteSpan } from "../../records/merge.ts";
import type { BrainRecord } from "../../records/store.ts";
import { endOf } from "../../search/events.ts";
import { Failure } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import { shorten } from "../../system/text.ts";
import { DAY } from "../../system/time.ts";
import type { Collected } from "../sensor.ts";
import type { Component } from "./components.ts";
import { type CalendarEvent, readEvent } from "./event.ts";
import { Properties } from "./properties.ts";
import { type Details, detailsOf, recordOf, seriesIdOf } from "./record.ts";
import { occurrencesOf, type Span } from "./series.ts";
import { Zones } from "./zones.ts";

const MAX_RECORDS = 200_000;

/** A VCALENDAR, with the name that a server gives it. */
export interface Calendar {
  component: Component;
  name?: string;
}

/** A VEVENT that is not read yet, with what its calendar says of it. */
interface Entry {
  component: Component;
  zones: Zones;
  calendar?: string;
  isCancelled: boolean;
}

type Version = CalendarEvent & { calendar?: string };

/** One record for each occurrence in `window`. An event that cannot be read keeps the records that it has. */
export function expandCalendars(calendars: Calendar[], window: Span): Required<Omit<Collected, "state">> {
  const records: BrainRecord[] = [];
  const warnings: string[] = [];
  const unreadable = new Set<string>();
  for (const [uid, entries] of entriesByUid(calendars)) {
    if (entries.every((entry) => isFarFrom(window, entry))) continue;
    const id = sha256(uid).slice(0, 16);
    const passOver = (properties: Properties, error: unknown) => {
      unreadable.add(id);
      warnings.push(warningOf(properties.text("SUMMARY") ?? uid, error));
    };
    const versions = readVersions(entries, passOver);
    for (const twin of twinsIn(versions)) passOver(twin.properties, new Failure("another event has its UID"));
    for (const record of recordsOf(id, versions, window, passOver)) records.push(record);
    if (records.length > MAX_RECORDS) {
      throw new Failure(
        `it has over ${MAX_RECORDS.toLocaleString("en-US")} events in the time that is read; shorten lookback or ahead`,
      );
    }
  }
  return { records, warnings, complete: completeSpan(window, unreadable) };
}

function completeSpan({ start, end, holdsUnderWay }: Span, unreadable: Set<string>): CompleteSpan {
  const isOver = (stored: BrainRecord) => Date.parse(stored.time ?? "") < start && (endOf(stored) ?? start) <= start;
  const keeps = (stored: BrainRecord) => unreadable.has(seriesIdOf(stored)) || isOver(stored);
  return { start: holdsUnderWay ? -Infinity : start, end, keeps };
}

function entriesByUid(calendars: Calendar[]): Map<string, Entry[]> {
  const byUid = new Map<string, Entry[]>();
  for (const { component: calendar, name } of calendars) {
    const properties = new Properties(calendar);
    const shared = {
      zones: new Zones(calendar),
      calendar: name ?? properties.text("X-WR-CALNAME"),
      isCancelled: properties.text("METHOD")?.toUpperCase() === "CANCEL",
    };
    for (const component of calendar.children.filter((child) => child.name === "VEVENT")) {
      const uid = uidOf(component);
      const entries = byUid.get(uid) ?? [];
      entries.push({ component, ...shared });
      byUid.set(uid, entries);
    }
  }
  return byUid;
}

function uidOf(component: Component): string {
  const uid = new Properties({ body: /\nUID[;:][^\n]*/i.exec(component.body)?.[0] ?? "" }).text("UID");
  if (uid !== undefined) return uid;
  const properties = new Properties(component);
  return `${properties.text("DTSTART")} ${properties.text("SUMMARY")}`;
}

/** Most of a calendar is single events of long ago. They are neither read nor, if they are faulty, complained of. */
function isFarFrom(window: Span, { component: { body } }: Entry): boolean {
  if (/\n(RRULE|RDATE|RECURRENCE-ID|DURATION)[;:]/i.test(body)) return false;
  const lines = body.matchAll(/\nDT(?:START|END)(?:;[^\n]*)?:(?:(\d{4})(\d\d)(\d\d))?/gi);
  const dates = Array.from(lines, ([, year, month, day]) => Date.parse(`${year}-${month}-${day}`));
  const isPast = dates.every((date) => date < window.start - 2 * DAY);
  const isAhead = dates.every((date) => date > window.end + DAY);
  return dates.length > 0 && (isPast || isAhead);
}

type PassOver = (properties: Properties, error: unknown) => void;

/** Oldest first: by SEQUENCE, then by when they were changed, then as they stand in the file. */
function readVersions(entries: Entry[], passOver: PassOver): Version[] {
  const versions = entries.flatMap(({ component, zones, calendar, isCancelled }) => {
    const properties = new Properties(component);
    try {
      if (!component.isClosed) throw new Failure("it has no END:VEVENT");
      const event = readEvent(properties, zones);
      return { ...event, calendar, isCancelled: isCancelled || event.isCancelled };
    } catch (error) {
      passOver(properties, error);
      return gapFor(component, zones);
    }
  });
  return versions.sort(byAge);
}

/** An override that cannot be read must not bring back the time that it has replaced. */
function gapFor({ body }: Component, zones: Zones): Version | [] {
  const [replaces] = /\nRECURRENCE-ID[;:][^\n]*/i.exec(body) ?? [];
  if (!replaces) return [];
  const [sequence = ""] = /\nSEQUENCE:[^\n]*/i.exec(body) ?? [];
  const start = replaces.replace(/RECURRENCE-ID/i, "DTSTART");
  try {
    return { ...readEvent(new Properties({ body: replaces + start + sequence }), zones), isCancelled: true };
  } catch {
    return [];
  }
}

/** Those that lose to another at a different time, though nothing shows them to be older. */
function twinsIn(versions: Version[]): Version[] {
  const [winner, ...others] = versions.filter((version) => !version.replaces).reverse();
  return others.filter((other) => winner && byAge(other, winner) === 0 && other.start.wall !== winner.start.wall);
}

function byAge(a: Version, b: Version): number {
  return sequenceOf(a) - sequenceOf(b) || changedAt(a) - changedAt(b);
}

function sequenceOf({ properties }: Version): number {
  return Number(properties.text("SEQUENCE")) || 0;
}

function changedAt({ properties }: Version): number {
  return Date.parse(properties.text("LAST-MODIFIED") ?? properties.text("DTSTAMP") ?? "") || 0;
}

function recordsOf(id: string, versions: Version[], window: Span, passOver: PassOver): BrainRecord[] {
  const main = versions.findLast((version) => !version.replaces) ?? versions[0];
  if (!main) return [];
  const known = new Map<CalendarEvent, Details>();
  const describe = (event: CalendarEvent) => {
    const details = known.get(event) ?? detailsOf(event.properties, main.calendar);
    known.set(event, details);
    return { ...details, title: details.title ?? main.properties.text("SUMMARY") };
  };
  try {
    return occurrencesOf(versions, window).map((occurrence) => recordOf(id, occurrence, describe(occurrence.event)));
  } catch (error) {
    passOver(main.properties, error);
    return [];
  }
}

function warningOf(title: string, error: unknown): string {
  // Such as a date past the range of a Date. A library's message might quote the event.
  const cause = error instanceof Failure ? error.message : "it cannot be read";
  return `the event "${shorten(title, 60)}" was skipped, since ${cause}; fix it in the calendar`;
}
