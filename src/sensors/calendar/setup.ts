import { resolve } from "node:path";
import type { Answers } from "../../channels/setup.ts";
import { isCalendarAddress } from "../../config/calendar-sensor.ts";
import { Failure } from "../../system/failure.ts";
import { abbreviateHome, expandHome } from "../../system/paths.ts";
import type { SensorSetup } from "../sensor.ts";

const WHERE_TO_FIND_IT = `Copy the calendar's ICS address. It is kept as a secret.
  Google   Settings, the calendar, "Secret address in iCal format"
  Outlook  Settings, Calendar, Shared calendars, Publish, the ICS link
  iCloud   Share the calendar, turn on Public Calendar, copy the link
For a file, give --path FILE instead. For a CalDAV account, as at iCloud,
Fastmail or Nextcloud, give --caldav URL.`;

const isNotCaldav = ({ caldav }: Answers) => caldav === undefined;

export const setup: SensorSetup = {
  summary: "the events of a calendar",
  guide: "Collects the events of a calendar, from its ICS address, an ICS file or a CalDAV account.",
  questions: [
    { key: "path", label: "an ICS file", optional: true },
    { key: "caldav", label: "the address of a CalDAV server", optional: true },
    {
      key: "url",
      label: "the calendar's ICS address",
      help: WHERE_TO_FIND_IT,
      secret: true,
      skip: ({ path, caldav }) => !!(path || caldav),
    },
    { key: "user", label: "the CalDAV user", skip: isNotCaldav },
    { key: "password", label: "the CalDAV password", secret: true, skip: isNotCaldav },
  ],
  refresh: "30m",
  // So that "when did I last see her?" has an answer from the first day.
  lookback: "30d",
  settings({ path, caldav, url = "", user, password = "" }, store) {
    if (path && caldav) throw new Failure("a sensor reads one source; give either --path or --caldav");
    if (path) return { path: abbreviateHome(resolve(expandHome(path))) };
    if (caldav) return { caldav: { url: caldav, user, password: store("password", password) } };
    if (isCalendarAddress(url)) return { url: store("url", url) };
    throw new Failure("the address must start with https:// or webcal://; for a file, give --path FILE");
  },
};
