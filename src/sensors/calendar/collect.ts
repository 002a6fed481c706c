import { type CalendarSettings, isCalendarAddress } from "../../config/calendar-sensor.ts";
import { describe, Failure, systemFault } from "../../system/failure.ts";
import { readBounded } from "../../system/files.ts";
import { userPath } from "../../system/paths.ts";
import { download, requireSuccess } from "../download.ts";
import type { Collected, SensorRun } from "../sensor.ts";
import { calendarsIn } from "./components.ts";
import { type Calendar, expandCalendars } from "./expand.ts";
import type { Span } from "./series.ts";

type Run = SensorRun<CalendarSettings>;

export async function collect(run: Run): Promise<Collected> {
  const { url = "", path, caldav } = run.settings;
  if (caldav) return collectFromServer(run, caldav);
  const components = calendarsIn(path ? readFile(run, path) : await fetchFile(run, url));
  const calendars = components.map((component) => ({ component }));
  const { complete, ...collected } = expandCalendars(calendars, spanOf(run));
  const isBlank = components.every(({ children }) => children.every(({ name }) => name !== "VEVENT"));
  return { ...collected, complete: { ...complete, isBlank } };
}

/** A brief must know of a holiday that began last week. A window chosen by hand holds just what starts in it. */
function spanOf({ window, isStateless }: Run): Span {
  return { ...window, holdsUnderWay: !isStateless };
}

function readFile({ root, maxBytes }: Run, path: string): Buffer {
  try {
    return readBounded(userPath(root, path), maxBytes);
  } catch (error) {
    if (error instanceof Failure) throw new Failure(`${path} ${error.message}; check the path and max_bytes`);
    throw new Failure(`${path} cannot be read: ${systemFault(error)?.cause ?? describe(error)}; check the path`);
  }
}

async function fetchFile({ secret, maxBytes }: Run, url: string): Promise<Buffer> {
  const address = isCalendarAddress(url) ? url : secret(url);
  const reply = await download(address.replace(/^webcals?:/i, "https:"), { maxBytes });
  requireSuccess(reply);
  return reply.body;
}

async function collectFromServer(run: Run, account: NonNullable<CalendarSettings["caldav"]>): Promise<Collected> {
  const { CaldavClient } = await import("./caldav.ts");
  const client = new CaldavClient(account, run.secret(account.password), run.maxBytes);
  const calendars: Calendar[] = [];
  const faults: string[] = [];
  for (const { href, calendar, text } of await client.objectsIn(run.window)) {
    try {
      calendars.push(...calendarsIn(Buffer.from(text)).map((component) => ({ component, name: calendar })));
    } catch {
      faults.push(
        `${href} was skipped, since it is not a complete event; fix or delete it, or events that you delete will stay in the records`,
      );
    }
  }
  const { records, warnings, complete } = expandCalendars(calendars, spanOf(run));
  // Nothing tells which records came from such an object.
  return { records, warnings: [...faults, ...warnings], complete: faults.length === 0 ? complete : undefined };
}
