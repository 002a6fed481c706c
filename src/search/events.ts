import type { BrainRecord } from "../records/store.ts";
import { oneLine, shorten } from "../system/text.ts";
import { localMidnight, parseIsoTime, spokenTime } from "../system/time.ts";

// What a list shows of an event besides its title, so that a day can be told without opening each record.

export interface Details {
  isAllDay?: boolean;
  location?: string;
  status?: string;
}

const lineOf = (value: unknown) => (typeof value === "string" && shorten(oneLine(value), 100)) || undefined;

export function detailsOf({ attributes }: BrainRecord): Details {
  const { all_day: firstDay, location, status } = attributes ?? {};
  const isAllDay = typeof firstDay === "string" || undefined;
  return { isAllDay, location: lineOf(location), status: lineOf(status) };
}

/** Undefined for a record that takes no time. */
export function endOf({ attributes }: BrainRecord): number | undefined {
  const { all_day: firstDay, last_day: lastDay = firstDay, end } = attributes ?? {};
  const last = timeIn(lastDay);
  return last === undefined ? timeIn(end) : localMidnight(last, 1);
}

/** An attribute may hold any JSON. */
export function timeIn(attribute: unknown): number | undefined {
  return typeof attribute === "string" ? parseIsoTime(attribute) : undefined;
}

/** Such as `Mon 27 Sep, 08:00 to 09:30`, or `Mon 27 Sep, all day`, in the machine's zone. */
export function describeWhen(start: number, end: number | undefined, { isAllDay }: Details, now: number): string {
  const [firstDay, from] = spokenTime(start, now).split(", ");
  if (end === undefined) return `${firstDay}, ${from}`;
  const [lastDay, to] = spokenTime(isAllDay ? end - 1 : end, now).split(", ");
  if (isAllDay) return firstDay === lastDay ? `${firstDay}, all day` : `${firstDay} to ${lastDay}, all day`;
  return `${firstDay}, ${from} to ${firstDay === lastDay ? to : `${lastDay}, ${to}`}`;
}

/** Undefined for a record that takes no time. */
export function whenOfEvent(record: BrainRecord, now: number): string | undefined {
  const [start, end] = [parseIsoTime(record.time ?? ""), endOf(record)];
  return start === undefined || end === undefined ? undefined : describeWhen(start, end, detailsOf(record), now);
}
