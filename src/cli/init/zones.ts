import { isZoneName } from "../../config/brain-zone.ts";
import { UsageFailure } from "../../system/failure.ts";
import { nearest } from "../../system/suggest.ts";

/** Large cities that no zone is named after, and zones that Node lists under an older name. */
const OTHER_CITIES: Record<string, string[]> = {
  "America/Chicago": ["Austin", "Dallas", "Houston"],
  "America/Los_Angeles": ["San Diego", "San Francisco", "Seattle"],
  "America/New_York": ["Atlanta", "Boston", "Miami", "Philadelphia"],
  "America/Toronto": ["Montreal", "Ottawa"],
  "Asia/Ho_Chi_Minh": ["Hanoi", "Ho Chi Minh City"],
  "Asia/Kathmandu": ["Kathmandu"],
  "Asia/Kolkata": ["Bangalore", "Bengaluru", "Chennai", "Delhi", "Kolkata", "Mumbai", "New Delhi"],
  "Asia/Shanghai": ["Beijing", "Guangzhou", "Shenzhen"],
  "Asia/Tokyo": ["Osaka"],
  "Asia/Yangon": ["Yangon"],
  "Europe/Berlin": ["Frankfurt", "Hamburg", "Munich"],
  "Europe/Kyiv": ["Kyiv"],
  "Europe/Madrid": ["Barcelona"],
  "Europe/Rome": ["Milan"],
  UTC: ["GMT", "UTC"],
};

/** The zone that a city or a zone's name stands for. Throws a UsageFailure, with a suggestion where one is near. */
export function zoneNamed(typed: string): string {
  const zones = zonesByName();
  const wanted = simplified(typed);
  const zone = zones.get(wanted) ?? (isZoneName(typed) ? typed : undefined);
  if (zone) return zone;
  const near = zones.get(nearest(wanted, zones.keys()) ?? "");
  const remedy = near ? `did you mean ${near}?` : "name a large city that keeps your time, such as Paris";
  throw new UsageFailure(`no time zone is known for ${typed}; ${remedy}`);
}

function zonesByName(): Map<string, string> {
  const zones = new Map<string, string>();
  for (const zone of [...Intl.supportedValuesOf("timeZone"), ...Object.keys(OTHER_CITIES)]) {
    const city = zone.slice(zone.lastIndexOf("/") + 1);
    for (const name of [zone, city, ...(OTHER_CITIES[zone] ?? [])]) zones.set(simplified(name), zone);
  }
  return zones;
}

/** Makes `São Paulo` and `Sao_Paulo` the same. */
function simplified(name: string): string {
  return name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\s_.'-]/gu, "");
}
