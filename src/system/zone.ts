import fs from "node:fs";
import { unlessMissing } from "./files.ts";
import { localIso } from "./time.ts";

/** A POSIX zone without daylight saving, such as `CST-8`. It counts hours west of Greenwich. */
const FIXED_ZONE = /^(?:[a-z]{3,}|<[^>]+>)([+-]?)(\d\d?)(?::(\d\d))?$/i;

/** The machine's zone by its IANA name or, when it has none, by its offset at `time`. */
export function localZoneName(time: number): string {
  const name: string | undefined = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  // Intl calls TZ=GMT-8, which is east of Greenwich, "GMT-08:00".
  return name && name !== "Etc/Unknown" && !name.includes(":") ? name : `UTC${offsetAt(time)}`;
}

/** Node silently takes another zone for some values of TZ that the system follows, and for any misspelt one. */
export function zoneWarning(now: number): string | undefined {
  const zone = process.env.TZ?.replace(/^:/, "");
  const year = new Date(now).getFullYear();
  const seasons = [Date.UTC(year, 0, 15), Date.UTC(year, 6, 15)];
  if (!zone || seasons.every((time) => offsetIn(zone, time) === offsetAt(time))) return undefined;
  const cause = `bf cannot follow the zone in TZ, so schedules, reminders and budgets go by UTC${offsetAt(now)}`;
  return `${cause}; set TZ to an IANA name, such as Europe/Paris`;
}

function offsetAt(time: number): string {
  return localIso(time).slice(19);
}

/** Such as `+08:00`, or undefined for an unknown zone. */
function offsetIn(zone: string, time: number): string | undefined {
  const [, sign, hours, minutes = "00"] = FIXED_ZONE.exec(zone) ?? [];
  if (hours === undefined) return offsetInNamed(nameOf(zone), time);
  const isWest = sign !== "-" && Number(hours + minutes) > 0;
  return `${isWest ? "-" : "+"}${hours.padStart(2, "0")}:${minutes}`;
}

/** TZ may be the path of a zone's file, or of a link to one. */
function nameOf(zone: string): string {
  const path = zone.startsWith("/") ? unlessMissing(() => fs.realpathSync(zone)) : undefined;
  return (path ?? zone).replace(/^(.*\/zoneinfo[^/]*\/)?(posix\/)?/, "");
}

function offsetInNamed(timeZone: string, time: number): string | undefined {
  // Spares most servers the loading of a formatter.
  if (timeZone === "UTC") return "+00:00";
  try {
    const text = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(time);
    return text.split("GMT")[1] || "+00:00";
  } catch {
    return undefined;
  }
}
