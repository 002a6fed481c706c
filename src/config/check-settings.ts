import type * as z from "zod";
import { suggest } from "../system/suggest.ts";
import { CURLY_QUOTES, type Finding, isInCurlyQuotes, type KeyPath } from "./yaml-file.ts";

/** For a key that is in the wrong place: where it may stand, in words. */
type Placing = (path: KeyPath) => string | undefined;

/** Checks settings against their schema, in words for the person who wrote them. */
export function checkSettings<T>(
  schema: z.ZodType<T>,
  value: unknown,
  placeOf?: Placing,
): { settings?: T; findings: Finding[] } {
  // Compiling a faster check takes longer than the one use that it gets.
  const result = schema.safeParse(value, { error: explain, reportInput: true, jitless: true });
  if (result.success) return { settings: result.data, findings: [] };
  // A misspelt key also leaves a required one missing; the misspelling is the cause, so it comes first.
  const isUnknownKey = (issue: z.core.$ZodIssue) => Number(issue.code === "unrecognized_keys");
  const issues = result.error.issues.toSorted((a, b) => isUnknownKey(b) - isUnknownKey(a));
  return { findings: issues.flatMap((issue) => toFindings(issue, placeOf)) };
}

function toFindings(issue: z.core.$ZodIssue, placeOf?: Placing): Finding[] {
  const { path, message } = issue;
  if (isInCurlyQuotes(issue.input)) return [{ path, message: CURLY_QUOTES }];
  const inner = issue.code === "invalid_union" && issue.errors.find((issues) => issues.every(isInside));
  if (inner) return inner.flatMap((one) => toFindings({ ...one, path: [...path, ...one.path] }, placeOf));
  if (issue.code === "invalid_key") return [{ path, message: `the name ${issue.issues[0]?.message}` }];
  if (issue.code === "unrecognized_keys") return unknownKeys(issue, placeOf);
  // A setting that is indented too little is read as the name of an entry.
  const place = issue.code === "invalid_type" && issue.expected === "object" && placeOf?.(path);
  return [{ path, message: place ? `is read as a name here; as a setting, it goes ${place}` : message }];
}

function unknownKeys({ keys, path: parent, message }: z.core.$ZodIssueUnrecognizedKeys, placeOf?: Placing): Finding[] {
  const messages = message.split("\n");
  return keys.map((key, index) => {
    const path = [...parent, key];
    const place = placeOf?.(path);
    return { path, message: place ? `unknown key here; it goes ${place}` : (messages[index] ?? "unknown key") };
  });
}

/** Among the forms that a value may take, such an issue shows which one was meant. */
function isInside({ code, path }: z.core.$ZodIssue): boolean {
  return path.length > 0 || code === "unrecognized_keys";
}

const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "names, each with its settings under it",
};

/** The remedy for a value that looks right, and that YAML read as another type. */
function retyping(input: unknown, expected: string): string {
  if (expected === "string") return typeof input === "object" ? "" : "; put it in quotes";
  if (expected === "array") return typeof input === "object" ? "" : "; put it in [brackets]";
  if (expected === "record" && Array.isArray(input)) return "; write NAME: in place of each dash";
  if (typeof input !== "string") return "";
  if (/^[\w-]+:\S/.test(input)) return "; put a space after the colon";
  const lookalike = expected === "boolean" ? /^(true|false)$/i : /^-?\d+(\.\d+)?$/;
  return lookalike.test(input) ? "; remove the quotes" : "";
}

function explain(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is required; add it";
      return `must be ${typeNames[issue.expected]}${retyping(issue.input, issue.expected)}`;
    case "invalid_value": {
      const choices = issue.values.map(String);
      if (choices.length > 1) return `is not a known value; ${suggest(String(issue.input), choices)}`;
      if (issue.input === undefined) return `is required, and must be ${choices[0]}`;
      return `must be ${choices[0]}${retyping(issue.input, typeof issue.values[0])}`;
    }
    case "invalid_union":
      return issue.errors.flatMap((issues) => issues[0]?.message ?? []).join(", or else ") || "has the wrong form";
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return "has the wrong form";
  }
}
