import * as z from "zod";
import { type Parsed, parseJson } from "./json.ts";
import { parseIsoTime } from "./time.ts";

export const isoTime = z.string().refine((text) => parseIsoTime(text) !== undefined, "is not an ISO 8601 time");

/** Programs in many languages write an absent member as null. */
export function optional<Type extends z.ZodType>(type: Type) {
  return type
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/** Checks a value from outside. A fault names the field and never its value, which may be private. */
export function checkShape<T>(schema: z.ZodType<T>, value: unknown): Parsed<T> {
  const result = schema.safeParse(value, { error: explain });
  if (result.success) return { value: result.data };
  const [issue] = result.error.issues;
  const field = issue?.path.join(".") || "the value";
  return { fault: `invalid: ${field} ${issue?.message}` };
}

export function parseShape<T>(schema: z.ZodType<T>, input: Buffer | string): Parsed<T> {
  const json = parseJson(input);
  return json.fault === undefined ? checkShape(schema, json.value) : json;
}

function explain(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be of type ${issue.expected}`;
    case "too_small":
      return issue.origin === "string" ? "is empty" : `must be at least ${issue.minimum}`;
    case "too_big":
      return `is over the limit of ${issue.maximum}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "unrecognized_keys":
      return "has an unknown member";
    default:
      return "has the wrong form";
  }
}
