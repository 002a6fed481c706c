import * as z from "zod";
import { cron } from "../../../config/cron.ts";
import { seconds, timesOfDay, timezone, weekday } from "../../../config/fields.ts";

// What a model may say of a schedule.

const MAX_TEXT = 4000;

/** The model is shown the plain type `shown`. It often fills what it has no use for with null, "" or []. */
function optional<Value>(shown: z.ZodType, checked: z.ZodType<Value>, description: string) {
  const isBlank = (value: unknown) => value === null || String(value).trim() === "";
  const { $schema: _dialect, ...schema } = z.toJSONSchema(shown);
  return z
    .unknown()
    .transform((value) => (isBlank(value) ? undefined : value))
    .pipe(checked.optional())
    .optional()
    .meta({ ...schema, description });
}

const text = z.string();
const words = z.string().trim().max(MAX_TEXT);
const action = z.enum(["pause", "resume", "skip"]);

/** So that `Morning brief` finds `morning-brief`, and a name is one word in a command. */
export function plainName(given: string): string {
  const folded = given.normalize("NFKC").toLowerCase();
  return folded.match(/[\p{L}\p{N}\p{M}]+/gu)?.join("-") ?? "";
}

export const name = z.string().overwrite(plainName).min(1).max(64).describe("Short, such as morning-brief.");

export const scheduleArguments = z.lazy(() =>
  z.strictObject({
    name,
    prompt: optional(text, words, "The task that you will be given each time. Make it complete in itself."),
    text: optional(text, words, "In place of prompt: a reminder that is sent as it is."),
    at: optional(z.array(text), timesOfDay, 'Times of day, such as ["07:30"]. Daily, unless days or date is given.'),
    days: optional(z.array(text), z.array(weekday), "Only on these days, mon to sun."),
    date: optional(text, z.iso.date("must be a day such as 2027-03-01"), "YYYY-MM-DD. With only at, it runs once."),
    every: optional(text, seconds(1), "An interval, such as 30m or 2h. With at, whole days: 14d from date."),
    cron: optional(text, cron, "Five fields, for what the others cannot say, such as monthly: 0 9 1 * *"),
    timezone: optional(text, timezone, "An IANA zone, if not the context's."),
    action: optional(
      action,
      action,
      "For one that exists. skip leaves out its next run, or the day in date. pause with date resumes on that day.",
    ),
  }),
);

export type ScheduleArguments = z.output<typeof scheduleArguments>;
