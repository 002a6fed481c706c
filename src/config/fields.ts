import * as z from "zod";
import { nearest, suggest } from "../system/suggest.ts";
import { parseDuration, SECOND } from "../system/time.ts";
import { isZoneName } from "./brain-zone.ts";

// The kinds of value that bf.yaml is made of.

export const NAME = /^[a-z][a-z0-9-]{0,63}$/;
export const NAME_RULE = "must be lowercase a to z, digits and hyphens, with a letter first and at most 64 in all";

const TEN_YEARS = 10 * 365 * 86_400;
// Timers overflow at 2^31 ms, a little under 25 days.
const LONGEST_TIMEOUT = 24 * 86_400;

const NO_SPACE_AFTER_COLON = "must contain keys; put a space after the colon";

export const name = z.string().regex(NAME, NAME_RULE);

/** A mapping that answers an unknown key with the nearest known one. `example` is shown for what is no mapping. */
export function block<Shape extends z.ZodRawShape>(shape: Shape, example?: string) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code === "unrecognized_keys") {
        return issue.keys.map((key) => `unknown key; ${remedyForKey(key, known)}`).join("\n");
      }
      if (issue.input === undefined) return undefined;
      if (typeof issue.input === "string" && /^[\w-]+:\S/.test(issue.input)) return NO_SPACE_AFTER_COLON;
      return example ? `must be written as ${example}` : `must contain keys, such as ${known.slice(0, 2).join(" or ")}`;
    },
  });
}

function remedyForKey(key: string, known: string[]): string {
  if (key.includes(":")) return "put a space after the colon";
  if (/[^ -~]/.test(key) && known.includes(key.normalize("NFKC").replace(/\p{Cf}/gu, ""))) {
    return "it contains an invisible or full-width character, so type it again";
  }
  if (key === "outputs" && known.includes("post")) {
    return "post has replaced it, so write post: CHANNEL; a message is answered where it came from";
  }
  return suggest(key, known);
}

/** Entries by name. A Map, so that no name can collide with a member of Object. */
export function named<Entry extends z.ZodType>(entry: Entry) {
  return z
    .record(name, entry)
    .transform((entries) => new Map(Object.entries(entries)))
    .prefault({});
}

export function seconds(min: number, max = TEN_YEARS) {
  const error = "must be a number of seconds, or a duration such as 30s, 5m, 2h or 1d";
  const toSeconds = (value: number | string) =>
    typeof value === "number"
      ? value
      : (parseDuration(/^\d+$/.test(value) ? `${value}s` : value) ?? Number.NaN) / SECOND;
  const bounded = z
    .number({ error })
    .min(min, `must be at least ${min} seconds`)
    .max(max, `must be at most ${max} seconds`);
  return z.union([z.number(), z.string()], { error }).transform(toSeconds).pipe(bounded);
}

export function timeout(fallback: number) {
  return seconds(0.001, LONGEST_TIMEOUT).prefault(fallback).describe("Seconds until the command is ended.");
}

export function maxBytes(fallback: number, max: number) {
  return z.int().min(1).max(max).default(fallback).describe("The most that the command may print.");
}

const argument = z
  .string({ error: 'must be text; put a placeholder in quotes, as in "{{start}}"' })
  .refine((text) => !text.includes("\0"), "cannot contain a NUL character; remove it");

export const command = z
  .array(argument, {
    error: (issue) => (issue.input === undefined ? undefined : "must be a list, such as [python3, script.py]"),
  })
  .min(1, "must name a program")
  .refine(([program]) => program !== "", "must name a program")
  .describe("The program and its arguments. No shell reads them.");

export const enabled = z.boolean().default(true);

export const word = z.string().regex(/^[^\s-][^\0]*$/, "must not be empty, or start with a space or a hyphen");

// An assistant's `prompt` is a file, so people expect the same here.
export const task = z
  .string()
  .trim()
  .min(1)
  .refine((text) => !/^\S+\.(md|txt)$/i.test(text), "names a file; write the task itself here");

const timeOfDay = z
  .string({ error: 'must be a time of day, such as "08:00"' })
  .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, { error: (issue) => `${issue.input} is not a time of day; use 00:00 to 23:59` })
  .overwrite((text) => text.padStart(5, "0"));

export const timesOfDay = z.union([timeOfDay, z.array(timeOfDay).min(1)], {
  error: 'must be a time of day, such as "08:00", or a list of them',
});

export const timezone = z.string().refine(isTimeZone, {
  error: (issue) => `${issue.input} is not a time zone; ${suggestZone(String(issue.input))}`,
});

export const brainTimezone = z.string().refine(isZoneName, {
  error: (issue) => `${issue.input} is not a time zone's name; ${suggestZone(String(issue.input))}`,
});

// Intl knows more abbreviations than IANA does, and takes BST for Bangladesh.
const UNOFFICIAL_ZONE = /^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)[a-z]{3}$/i;

let listedZones: string[] | undefined;

function isTimeZone(zone: string): boolean {
  // The list lacks aliases, but takes 2 ms where the first formatter takes 16.
  listedZones ??= Intl.supportedValuesOf("timeZone");
  if (listedZones.includes(zone)) return true;
  if (UNOFFICIAL_ZONE.test(zone)) return false;
  try {
    new Intl.DateTimeFormat("en-US", { timeZone: zone });
    return true;
  } catch {
    return false;
  }
}

function suggestZone(zone: string): string {
  const near = nearest(zone, Intl.supportedValuesOf("timeZone"));
  return near ? `did you mean ${near}?` : "use an IANA name, such as Europe/Paris";
}

const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

function dayNumber(day: string): number {
  return DAYS.findIndex((full) => day.length >= 3 && full.startsWith(day.toLowerCase())) + 1;
}

/** 1 for Monday to 7 for Sunday. */
export const weekday = z
  .string()
  .refine(dayNumber, { error: (issue) => `${issue.input} is not a day; use mon, tue, wed, thu, fri, sat or sun` })
  .transform(dayNumber);
