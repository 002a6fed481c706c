// What the built-in sensors read. Each either gives records that can be stored, or refuses in its own words.
import assert from "node:assert/strict";
import { checkRecord } from "../../../src/records/sensor-output.ts";
import { calendarsIn } from "../../../src/sensors/calendar/components.ts";
import { expandCalendars } from "../../../src/sensors/calendar/expand.ts";
import { parseFeedDate, unknownZoneOf } from "../../../src/sensors/feed/dates.ts";
import { readFeed } from "../../../src/sensors/feed/parse.ts";
import { recordsOf } from "../../../src/sensors/feed/records.ts";
import { Failure } from "../../../src/system/failure.ts";

// A sensor may read more, but in a process of its own, which has its own limits on time and memory.
const LIMIT = 2 ** 20;
const SPRING = { start: Date.UTC(2026, 2, 1), end: Date.UTC(2026, 4, 1), holdsUnderWay: true };

function assertSoundOrRefused(read) {
  try {
    for (const record of read()) assert.equal(checkRecord(record).fault, undefined);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

const ZONE = `BEGIN:VTIMEZONE\nTZID:Own\nBEGIN:DAYLIGHT\nDTSTART:16010325T020000\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
TZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nEND:DAYLIGHT\nEND:VTIMEZONE`;

export default {
  "a calendar": {
    pieces: [
      ...[
        "\nBEGIN:VEVENT",
        "\nEND:VEVENT",
        "\nBEGIN:X",
        "\nEND:Y",
        "\nUID:a",
        "\nSUMMARY:",
        "\nATTENDEE;CN=",
        "\n ",
        ...';:,="-9',
      ],
      ...[
        "\nDTSTART:20260310T090000",
        "\nDTEND:",
        "\nDURATION:P",
        "\nRDATE:",
        "\nEXDATE:",
        "\nRECURRENCE-ID:",
        "20260317T090000Z",
      ],
      ...[
        "\nRRULE:FREQ=DAILY",
        ";INTERVAL=",
        ";COUNT=",
        ";UNTIL=",
        ";BYDAY=MO",
        ";BYSETPOS=-1",
        ";BYHOUR=",
        ";TZID=Own",
        "99999999",
      ],
    ],
    samples: [
      `${ZONE}\nBEGIN:VEVENT\nUID:a\nDTSTART;TZID=Own:20260310T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=9\nEND:VEVENT`,
      "BEGIN:VEVENT\nUID:a\nSUMMARY:Trip\nDTSTART;VALUE=DATE:20260310\nDTEND;VALUE=DATE:20260314\nRDATE:20260401",
    ],
    limit: LIMIT,
    check(body) {
      const file = Buffer.from(`BEGIN:VCALENDAR\n${body}\nEND:VEVENT\nEND:VCALENDAR`);
      const calendars = () => calendarsIn(file).map((component) => ({ component }));
      assertSoundOrRefused(() => expandCalendars(calendars(), SPRING).records);
    },
  },
  "a feed's item": {
    pieces: [..."<>&:/", "&lt;p&gt;", "&lt;/", "&amp;", "https://a.example/", "//", "1 May 2026", "9"],
    limit: LIMIT,
    check(text) {
      const item = {
        id: text,
        title: text,
        url: text,
        content_text: text,
        date_published: text,
        authors: [{ name: text }],
      };
      const feed = JSON.stringify({ version: "https://jsonfeed.org/version/1.1", title: "News", items: [item] });
      const rss = `<rss version="2.0"><channel><title>News</title><item><title><![CDATA[${text}]]></title></item></channel></rss>`;
      for (const file of [feed, rss]) {
        assertSoundOrRefused(() => recordsOf(readFeed(file), { key: "news", base: "https://a.example/" }));
      }
    },
  },
  "a feed's date": {
    pieces: [
      ..."-+:,/T",
      "Fri, ",
      "1 ",
      "May",
      " 2026",
      "2026-05-01",
      " 09:00",
      "PM",
      " CEST",
      " IST",
      " +0200",
      "Z",
      "9",
    ],
    samples: ["Fri, 01 May 2026 09:00:00 +0200 CEST", "2026-05-01T09:00:00Z"],
    limit: LIMIT,
    check(text) {
      const time = parseFeedDate(text);
      assert.ok(time === undefined || time > 0);
      assert.match(unknownZoneOf(text) ?? "", /^[A-Z_/]*$/i);
    },
  },
};
