import * as z from "zod";
import { block } from "./fields.ts";
import { secret } from "./providers.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Whether a password may be sent there. */
export function isEncrypted(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK.test(url.hostname));
}

export function isCalendarAddress(text: string): boolean {
  return /^(https?|webcals?):\/\//i.test(text);
}

const hasNoLogin = (address: string) => !/^\w+:\/\/[^/]*@/.test(address);

const url = z
  .string()
  .refine(
    (text) => secret.safeParse(text).success || (isCalendarAddress(text) && hasNoLogin(text)),
    "must name a variable, such as CALENDAR_URL, or be a public address with no login in it",
  )
  .describe("The name of a variable that contains the calendar's ICS address, or the address itself if it is public.");

const caldav = block({
  url: z
    .string()
    .refine(isEncrypted, "must start with https://, since the password is sent there")
    .refine(hasNoLogin, "must not contain a login; give that as user and password")
    .describe("The address of the server, or of one calendar on it."),
  user: z.string().min(1),
  password: secret,
  calendars: z.array(z.string().min(1)).min(1).optional().describe("The names of those to read; all by default."),
});

export const calendarSettings = block({
  url: url.optional(),
  path: z.string().min(1).optional().describe("An ICS file."),
  caldav: caldav.optional(),
})
  .refine((sources) => Object.values(sources).filter(Boolean).length === 1, "needs just one of url, path and caldav")
  .describe("Collects the events of a calendar.");

export type CalendarSettings = z.output<typeof calendarSettings>;

export function calendarSecrets({ url, caldav }: CalendarSettings): (string | undefined)[] {
  return [url && !isCalendarAddress(url) ? url : undefined, caldav?.password];
}
