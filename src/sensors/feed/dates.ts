import { oneLine } from "../../system/text.ts";
import { parseIsoTime } from "../../system/time.ts";

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
/** Date.parse finds a date in almost anything, such as "Episode 5", and reads the year 0001 as 2001. */
const SPELLED = new RegExp(`\\b(?:\\d\\d? ${MONTH}|${MONTH} \\d\\d?),? (?:19|20)?\\d\\d(?![\\d:])`, "i");
/** A record's time has a year of four digits. */
const YEAR_10000 = Date.UTC(10_000, 0);
/** A last word, after the time of day and with no offset before it. */
const NAMED_ZONE = /(?<=\d|[AP]M)(?<![+-]\d\d:?\d\d) (?![AP]M$)([A-Z][A-Z_/]*)$/i;

/** Those of RFC 822, and others that have one usual meaning. IST, for one, is used in India, Ireland and Israel. */
const ZONES_BY_OFFSET = {
  "-1000": "HST",
  "-0900": "AKST",
  "-0800": "PST AKDT",
  "-0700": "MST PDT",
  "-0600": "CST MDT",
  "-0500": "EST CDT",
  "-0400": "EDT",
  "-0300": "ADT ART BRT",
  "+0000": "GMT UT UTC WET Z",
  "+0100": "BST CET MEZ WAT WEST",
  "+0200": "CAT CEST EET MESZ SAST",
  "+0300": "EAT EEST IDT MSK",
  "+0500": "PKT",
  "+0700": "ICT WIB",
  "+0800": "AWST HKT PHT SGT",
  "+0900": "JST KST",
  "+0930": "ACST",
  "+1000": "AEST",
  "+1030": "ACDT",
  "+1100": "AEDT",
  "+1200": "NZST",
  "+1300": "NZDT",
};
const OFFSETS = new Map(
  Object.entries(ZONES_BY_OFFSET).flatMap(([offset, names]) => names.split(" ").map((name) => [name, offset] as const)),
);

/** A date of RFC 3339 or RFC 822. Undefined for any other, since 01/02/2026 can be read in two ways. */
export function parseFeedDate(written = ""): number | undefined {
  const text = oneLine(written);
  const time = parseIsoTime(text) ?? (SPELLED.test(text) ? parseSpelled(text) : undefined);
  // Generators write the year 1 or 1970 where they have no date.
  return time !== undefined && time > 0 && time < YEAR_10000 ? time : undefined;
}

/** The name of the date's zone, if its offset is not known. It then counts as UTC, as RFC 5322 says. */
export function unknownZoneOf(written = ""): string | undefined {
  const [, name] = NAMED_ZONE.exec(oneLine(written)) ?? [];
  return name && !OFFSETS.has(name.toUpperCase()) ? name : undefined;
}

function parseSpelled(text: string): number {
  const withOffset = text.replace(NAMED_ZONE, (_, name) => ` GMT${OFFSETS.get(name.toUpperCase()) ?? ""}`);
  // Go writes both an offset and a name.
  return Date.parse(withOffset.replace(/( [+-]\d\d:?\d\d) [A-Z]+$/, "$1"));
}
