import { describe, expect, test } from "vitest";
import { calendarsIn } from "../../src/sensors/calendar/components.ts";
import { expandCalendars } from "../../src/sensors/calendar/expand.ts";
import { calendar, event, outlookZone } from "../support/ics.js";

// In 2028 the clocks go forward on 12 March in New York and on 26 March in Berlin, and back on 29 October there.
function expand(file, from = "2028-03-01", until = "2028-04-01") {
  const calendars = calendarsIn(Buffer.from(file)).map((component) => ({ component }));
  return expandCalendars(calendars, { start: Date.parse(from), end: Date.parse(until) });
}

/** Such as `03-20T08:00` in UTC, or `03-20` for a whole day. */
function starts(file, ...window) {
  const { records, warnings } = expand(file, ...window);
  expect(warnings).toEqual([]);
  return records.map(({ time, attributes }) => attributes.all_day?.slice(5) ?? time.slice(5, 16)).sort();
}

const BERLIN = "TZID=Europe/Berlin";
const MONDAYS = [`DTSTART;${BERLIN}:20280103T090000`, `DTEND;${BERLIN}:20280103T093000`, "RRULE:FREQ=WEEKLY"];
const mondays = (...lines) => event("Sync", ...MONDAYS, ...lines);
const override = (title, ...lines) => event(title, "UID:Sync", ...lines);

describe("zones", () => {
  const custom = outlookZone(
    "(UTC+01:00) Office\\, main",
    ["STANDARD", "030000", "+0200", "+0100", "BYDAY=-1SU;BYMONTH=10"],
    ["DAYLIGHT", "020000", "+0100", "+0200", "BYDAY=-1SU;BYMONTH=3"],
  );
  const CUSTOM = 'TZID="(UTC+01:00) Office, main"';

  test.each([BERLIN, "TZID=W. Europe Standard Time", "TZID=/mozilla.org/20070129_1/Europe/Berlin", CUSTOM])(
    "%s follows the clocks, through the hour that is skipped and the one that comes twice",
    (zone) => {
      const file = calendar(custom, event("Night", `DTSTART;${zone}:20270101T023000`, "RRULE:FREQ=DAILY"));
      expect(starts(file, "2028-03-25", "2028-03-28")).toEqual(["03-25T01:30", "03-26T01:30", "03-27T00:30"]);
      expect(starts(file, "2028-10-28", "2028-10-31")).toEqual(["10-28T00:30", "10-29T00:30", "10-30T01:30"]);
    },
  );

  test.each([
    ["a full IANA name beats a stale definition", "Asia/Kathmandu", "03-10T06:15"],
    ["a definition beats an ambiguous name", "BST", "03-10T11:00"],
  ])("%s", (_, name, start) => {
    const zone = outlookZone(name, ["STANDARD", "000000", "+0100", "+0100"]);
    expect(starts(calendar(event("Call", `DTSTART;TZID=${name}:20280310T120000`), zone))).toEqual([start]);
  });

  test("a zone that gave up daylight saving keeps its last offset", () => {
    const zone = outlookZone(
      "Former",
      ["DAYLIGHT", "020000", "+0300", "+0400", "BYDAY=-1SU;BYMONTH=3;UNTIL=20110326T230000Z"],
      ["STANDARD", "030000", "+0400", "+0300", "BYDAY=-1SU;BYMONTH=10;UNTIL=20101030T230000Z"],
    );
    expect(starts(calendar(zone, event("Call", "DTSTART;TZID=Former:20280310T120000")))).toEqual(["03-10T08:00"]);
  });

  test("a time without a zone takes that of its own calendar", () => {
    const inZone = (zone) => calendar(`X-WR-TIMEZONE:${zone}`, event(zone, "DTSTART:20280315T120000"));
    expect(starts(inZone("Asia/Tokyo") + inZone("America/New_York"))).toEqual(["03-15T03:00", "03-15T16:00"]);
  });
});

describe("rules", () => {
  test.each([
    ["20280131", "FREQ=MONTHLY;COUNT=3", "2028-01-31 2028-03-31 2028-05-31"],
    ["20240229", "FREQ=YEARLY", "2028-02-29"],
    ["20240229", "FREQ=YEARLY;COUNT=2", "2028-02-29"],
    ["20280130", "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1;COUNT=3", "2028-01-30 2028-02-29 2028-03-30"],
    ["20280331", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=2", "2028-03-31 2028-04-28"],
    ["20280128", "FREQ=MONTHLY;INTERVAL=9;BYDAY=-1FR", "2028-01-28 2028-10-27 2029-07-27"],
    ["20001123", "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "2028-11-23 2029-11-22"],
    ["20270104", "FREQ=YEARLY;BYWEEKNO=1;BYDAY=MO", "2028-01-03 2029-01-01 2029-12-31"],
    ["20280515", "FREQ=YEARLY;BYDAY=20MO", "2028-05-15 2029-05-14"],
    ["20281231", "FREQ=YEARLY;BYYEARDAY=-1", "2028-12-31 2029-12-31"],
    ["20280307", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=3", "2028-03-07 2028-03-12 2028-03-21"],
    ["20280307", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=3;WKST=SU", "2028-03-07 2028-03-19 2028-03-21"],
    ["20271220", "FREQ=WEEKLY;INTERVAL=3;UNTIL=20280131", "2028-01-10 2028-01-31"],
    ["20280301", "FREQ=WEEKLY;BYDAY=FR;COUNT=2", "2028-03-01 2028-03-03"],
    ["20280301", "FREQ=DAILY;UNTIL=20280229", ""],
    ["20200101", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", ""],
    ["20280301", "", "2028-03-01"],
  ])("from %s, %s", (date, rule, dates) => {
    const file = calendar(event("Rule", `DTSTART:${date}T120000Z`, `RRULE:${rule}`));
    const { records, warnings } = expand(file, "2028-01-01", "2030-01-01");
    expect([records.map(({ time }) => time.slice(0, 10)).join(" "), warnings]).toEqual([dates, []]);
  });

  test("hours multiply a day, and filter a shorter period", () => {
    const on = (rule) => starts(calendar(event("Dose", "DTSTART:20280301T081500Z", `RRULE:${rule};COUNT=3`)));
    expect(on("FREQ=DAILY;BYHOUR=20,8")).toEqual(["03-01T08:15", "03-01T20:15", "03-02T08:15"]);
    expect(on("FREQ=MINUTELY;INTERVAL=30;BYHOUR=8")).toEqual(["03-01T08:15", "03-01T08:45", "03-02T08:15"]);
  });

  test.each([
    ["20280313T080000Z", 2],
    ["20280313T075959Z", 1],
    ["20280313T090000", 2],
    ["20280313", 2],
  ])("UNTIL=%s leaves %i", (until, count) => {
    const file = calendar(event("Sync", MONDAYS[0], `RRULE:FREQ=WEEKLY;UNTIL=${until}`));
    expect(starts(file)).toEqual(["03-06T08:00", "03-13T08:00"].slice(0, count));
  });

  test("EXDATE takes out an occurrence, however it is written", () => {
    const file = calendar(mondays("EXDATE:20280306T080000Z,20280313T090000", "EXDATE;VALUE=DATE:20280320"));
    expect(starts(file)).toEqual(["03-27T07:00"]);
  });

  test("RDATE adds times and periods, each once", () => {
    const dates = [`RDATE;${BERLIN}:20280302T090000,20280304T100000`, "RDATE;VALUE=PERIOD:20280305T120000Z/PT2H"];
    const { records } = expand(calendar(event("Course", "DTSTART:20280302T080000Z", "DURATION:PT1H", ...dates)));
    expect(records.map(({ time, attributes }) => `${time.slice(8, 13)} ${attributes.end.slice(8, 13)}`)).toEqual([
      "02T08 02T09",
      "04T09 04T10",
      "05T12 05T14",
    ]);
  });
});

describe("overrides", () => {
  const moved = (from, to, ...lines) =>
    override("Moved", `RECURRENCE-ID;${BERLIN}:${from}T090000`, `DTSTART;${BERLIN}:${to}T150000`, ...lines);

  test("an occurrence moves within, out of and into the window, or is cancelled", () => {
    const cancelled = override("Sync", "RECURRENCE-ID:20280320T080000Z", "STATUS:CANCELLED");
    const moves = [moved("20280306", "20280307"), moved("20280313", "20280501"), moved("20281204", "20280330")];
    expect(starts(calendar(...moves, mondays(), cancelled))).toEqual(["03-07T14:00", "03-27T07:00", "03-30T13:00"]);
  });

  test("a moved occurrence keeps its id, with or without its series", () => {
    const [planned] = expand(calendar(mondays())).records;
    for (const series of [mondays(), []]) {
      const { records } = expand(calendar(series, moved("20280306", "20280307")));
      expect(records.find(({ id }) => id === planned.id)).toMatchObject({ title: "Moved" });
    }
  });

  test("the highest SEQUENCE counts, wherever it stands", () => {
    const file = calendar(
      event("Lunch", "DTSTART:20280302T120000Z", "SEQUENCE:10"),
      event("Lunch", "DTSTART:20280301T120000Z", "SEQUENCE:9"),
      moved("20280306", "20280308", "SEQUENCE:2"),
      moved("20280306", "20280307", "SEQUENCE:1"),
    );
    expect(starts(file)).toEqual(["03-02T12:00", "03-08T14:00"]);
  });

  test("a cancelled series takes its overrides with it", () => {
    expect(starts(calendar(mondays("STATUS:CANCELLED"), moved("20280306", "20280307")))).toEqual([]);
  });

  test("THISANDFUTURE moves and renames the later ones, also into the window", () => {
    const from = `RECURRENCE-ID;RANGE=THISANDFUTURE;${BERLIN}:20280320T090000`;
    const file = calendar(mondays(), override("Earlier", from, "DTSTART:20280316T100000Z"));
    expect(starts(file)).toEqual(["03-06T08:00", "03-13T08:00", "03-16T10:00", "03-23T10:00", "03-30T09:00"]);
    expect(expand(file).records.filter(({ title }) => title === "Earlier")).toHaveLength(3);
    const ended = calendar(mondays(), override("Sync", from, "STATUS:CANCELLED"));
    expect(starts(ended)).toEqual(["03-06T08:00", "03-13T08:00"]);
  });

  test("an all-day series takes the midnights that Outlook writes for its days", () => {
    const file = calendar(
      event("Sync", "DTSTART;VALUE=DATE:20280306", "RRULE:FREQ=WEEKLY", "EXDATE:20280312T230000Z"),
      override("Sync", `RECURRENCE-ID;${BERLIN}:20280320T000000`, "DTSTART;VALUE=DATE:20280322"),
    );
    expect(starts(file)).toEqual(["03-06", "03-22", "03-27"]);
  });
});

describe("records", () => {
  test("hold what a brief needs, and nothing of an alarm or a task", () => {
    const lines = [
      `DTSTART;${BERLIN}:20280310T090000`,
      "DTEND;TZID=America/New_York:20280310T120000",
      ...["BEGIN:VALARM", "DESCRIPTION:Ring", "END:VALARM"],
      "DESCRIPTION:Gate 4\\; seat 12\\nBring a passport",
      "LOCATION:Airport\\, terminal 1",
      "STATUS:TENTATIVE",
      "URL:https://example.org/ticket",
      "ORGANIZER;CN=Travel desk:mailto:desk@example.org",
      "ATTENDEE;PARTSTAT=DECLINED:mailto:guest@example.org",
      'ATTENDEE;CN="garbled:mailto:x@example.org',
    ];
    const task = ["BEGIN:VTODO", "UID:task", "DTSTART:20280310T090000Z", "END:VTODO"];
    expect(expand(calendar("X-WR-CALNAME:Trips", task, event("Flight", ...lines))).records).toEqual([
      {
        id: expect.stringMatching(/^[0-9a-f]{16}$/),
        title: "Flight",
        time: "2028-03-10T08:00:00.000000Z",
        text: "Gate 4; seat 12\nBring a passport",
        url: "https://example.org/ticket",
        attributes: {
          end: "2028-03-10T17:00:00.000000Z",
          location: "Airport, terminal 1",
          status: "tentative",
          organizer: "Travel desk",
          attendees: ["guest@example.org (declined)"],
          calendar: "Trips",
        },
      },
    ]);
  });

  test.each([
    [["DTSTART:20280310"], { all_day: "2028-03-10" }],
    [["DTSTART;VALUE=DATE:20280310", "DTEND;VALUE=DATE:20280311"], { all_day: "2028-03-10" }],
    [["DTSTART;VALUE=DATE:20280324", "DTEND;VALUE=DATE:20280403"], { all_day: "2028-03-24", last_day: "2028-04-02" }],
    [["DTSTART;VALUE=DATE:20280310", "DURATION:P1W"], { all_day: "2028-03-10", last_day: "2028-03-16" }],
    [[`DTSTART;${BERLIN}:20280310T000000`, "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], { all_day: "2028-03-10" }],
    [[`DTSTART;${BERLIN}:20280325T120000`, "DURATION:P1D"], { end: "2028-03-26T10:00:00.000000Z" }],
    [[`DTSTART;${BERLIN}:20280325T120000`, "DURATION:PT24H"], { end: "2028-03-26T11:00:00.000000Z" }],
  ])("%j is one record", (lines, attributes) => {
    expect(expand(calendar(event("Away", ...lines))).records.map((record) => record.attributes)).toEqual([attributes]);
  });

  test("the window holds its start, and not its end", () => {
    const file = calendar(event("First", "DTSTART:20280301T000000Z"), event("Next", "DTSTART:20280401T000000Z"));
    expect(starts(file)).toEqual(["03-01T00:00"]);
  });
});

describe("files", () => {
  const clean = calendar(event("Café", "UID:cafe", "DTSTART:20280310T120000Z"));
  const bytes = Buffer.from(clean);
  const inside = bytes.indexOf("é") + 1;

  test.each([
    ["a BOM", `\uFEFF${clean}`],
    ["LF ends", clean.replaceAll("\r\n", "\n")],
    ["blank lines, and no last line end", `\n${clean.replaceAll("\r\n", "\r\n\r\n").trim()}`],
    ["folds", clean.replace("Café", "C\r\n a\r\n\tfé").replace("20280310", "2028\r\n 0310")],
    ["a fold in a character", Buffer.concat([bytes.subarray(0, inside), Buffer.from("\r\n "), bytes.subarray(inside)])],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["Windows-1252", Buffer.from(clean, "latin1")],
    ["names in lower case", clean.replace(/^[A-Z]+:(V[A-Z]+)?/gm, (name) => name.toLowerCase())],
    ["a copy of itself", `${clean}\uFEFF${clean}`],
    ["a copy joined to its last line", clean.trim() + clean],
  ])("one with %s reads like a clean one", (_, file) => {
    expect(expand(file).records).toEqual([{ ...expand(clean).records[0], title: "Café" }]);
  });

  test("one that is cut anywhere is refused", () => {
    const twice = clean + clean;
    for (let length = "BEGIN:VCALENDAR".length; length < twice.trim().length; length++) {
      const cut = twice.slice(0, length);
      if (cut.trim() !== clean.trim()) expect(() => expand(cut), cut).toThrow("the calendar is cut short");
    }
    expect(() => expand(clean.replace("END:VCALENDAR\r\n", "") + clean)).toThrow("cut short");
  });

  const START = "DTSTART:20280301T120000Z";
  test.each([
    [event("Bad"), "it has no DTSTART"],
    [event("Bad", "DTSTART:20280230T120000Z"), "its DTSTART cannot be read"],
    [event("Bad", "DTSTART:next week"), "its DTSTART cannot be read"],
    [event("Bad", "DTSTART;TZID=Moon Time:20280310T120000"), "its time zone is unknown"],
    [event("Bad", START, "RRULE:FREQ=SOMETIMES"), "its RRULE cannot be read"],
    [event("Bad", START, "RRULE:RSCALE=HEBREW;FREQ=YEARLY"), "its RRULE cannot be read"],
    [event("Bad", START, "DURATION:P99999999999999D"), "it cannot be read"],
    [event("Bad", START).slice(0, -1), "it has no END:VEVENT"],
    [event("Bad", START, "UID:Good"), "another event has its UID"],
  ])("bad event %# is named, and spoils no other", (bad, cause) => {
    const { records, warnings } = expand(calendar(bad, event("Good", "DTSTART:20280310T120000Z")));
    expect(records.map(({ title }) => title)).toEqual(["Good"]);
    expect(warnings).toEqual([expect.stringContaining(`the event "Bad" was skipped, since ${cause}`)]);
  });
});

describe("an all-day series with times in UTC", () => {
  const daily = (rule, ...lines) => calendar(event("Fair", "DTSTART;VALUE=DATE:20280306", `RRULE:${rule}`, ...lines));

  test.each([
    ["Berlin's midnight", "20280307T230000Z"],
    ["New York's midnight", "20280308T050000Z"],
    ["Auckland's midnight", "20280307T110000Z"],
    ["the day's last second in UTC", "20280308T235959Z"],
    ["the day's last second in New York", "20280309T045959Z"],
  ])("ends on the day that is written as %s", (_, until) => {
    expect(starts(daily(`FREQ=DAILY;UNTIL=${until}`))).toEqual(["03-06", "03-07", "03-08"]);
  });

  test("leaves out the day whose midnight in Auckland is excluded", () => {
    expect(starts(daily("FREQ=DAILY;COUNT=3", "EXDATE:20280306T110000Z"))).toEqual(["03-06", "03-08"]);
  });
});

test("an override that cannot be read does not bring back the time that it replaced", () => {
  const broken = override("Moved", `RECURRENCE-ID;${BERLIN}:20280313T090000`, "DTSTART;TZID=Nowhere:20280315T090000");
  const { records, warnings } = expand(calendar(mondays(), broken));
  expect(records.map(({ time }) => time.slice(5, 10))).toEqual(["03-06", "03-20", "03-27"]);
  expect(warnings).toEqual([expect.stringContaining('"Moved" was skipped')]);
});

test.each([
  ["a great many ends", "DTEND:20200101\r\n".repeat(200_000)],
  ["parts that are never closed", `${"BEGIN:X\r\n".repeat(100_000)}${"END:Y\r\n".repeat(100_000)}`],
])("an event with %s spoils no other", (_, lines) => {
  const file = calendar(event("Odd", "DTSTART:20200101", lines.trim()), event("Dentist", "DTSTART:20280320T080000Z"));
  expect(starts(file)).toEqual(["03-20T08:00"]);
});
