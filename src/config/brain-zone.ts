// The top-level `timezone` of bf.yaml. It is applied as TZ, so that every local time of this process and of its
// children follows it, whichever code works that time out.

const MACHINE_TZ = process.env.TZ;
const ZONE_LINE = /^timezone:[ \t]+["']?([\w/+-]+)/m;
const CAPITALISED = /^[A-Z][\w+-]*(\/[A-Z][\w+-]*)+$/;

let followed: string | undefined;

/** The brain's zone, if bf.yaml names one. */
export function brainZone(): string | undefined {
  return followed;
}

/** Without a zone, the process goes back to the machine's. */
export function followZone(zone: string | undefined): void {
  if (zone === followed) return;
  followed = zone;
  const value = zone ?? MACHINE_TZ;
  if (value === undefined) delete process.env.TZ;
  else process.env.TZ = value;
}

/** Found without a parser, which `bf read` and `bf search` would otherwise have to load at every call. */
export function zoneWrittenIn(configText: string): string | undefined {
  return ZONE_LINE.exec(configText)?.[1];
}

/** Whether TZ understands it. Unlike Intl, TZ takes no offset, and minds the case. */
export function isZoneName(zone: string): boolean {
  if (zone === "UTC" || Intl.supportedValuesOf("timeZone").includes(zone)) return true;
  const listedAs = CAPITALISED.test(zone) ? listedNameOf(zone) : undefined;
  // Another name of a listed zone, such as Asia/Kolkata, but not that zone's own name in the wrong case.
  return listedAs !== undefined && (listedAs === zone || listedAs.toLowerCase() !== zone.toLowerCase());
}

function listedNameOf(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
