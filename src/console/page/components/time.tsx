/** "07:30" on a clock of 24 hours, and "7:30 AM" on one of 12. */
const HOUR = new Intl.DateTimeFormat(undefined, { hour: "numeric" }).resolvedOptions().hour12 ? "numeric" : "2-digit";

/** For a time that stands under its day. */
export function Hour({ at }: { at: string }) {
  return <time dateTime={at}>{new Date(at).toLocaleTimeString(undefined, { hour: HOUR, minute: "2-digit" })}</time>;
}

interface Props {
  at: string;
  /** Leaves out the hour, unless it is today's. */
  isBrief?: boolean;
}

/** As short as it can be: the day unless it is today, and the year unless it is this one. */
export function Time({ at, isBrief }: Props) {
  const [date, now] = [new Date(at), new Date()];
  const isToday = date.toDateString() === now.toDateString();
  const format: Intl.DateTimeFormatOptions = {
    ...((isToday || !isBrief) && { hour: HOUR, minute: "2-digit" }),
    ...(!isToday && { month: "short", day: "numeric" }),
    ...(date.getFullYear() !== now.getFullYear() && { year: "numeric" }),
  };
  return (
    <time dateTime={at} title={date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" })}>
      {date.toLocaleString(undefined, format)}
    </time>
  );
}

/** As a heading above what happened on that day. */
export function dayHeading(time: string): string {
  const [date, today, yesterday] = [new Date(time), new Date(), new Date()];
  yesterday.setDate(today.getDate() - 1);
  if (date.toDateString() === today.toDateString()) return "Today";
  if (date.toDateString() === yesterday.toDateString()) return "Yesterday";
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { weekday: "long", day: "numeric", month: "long", year });
}
