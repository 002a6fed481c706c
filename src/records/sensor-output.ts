import * as z from "zod";
import { Failure } from "../system/failure.ts";
import { type Parsed, parseJson } from "../system/json.ts";
import { checkShape, isoTime, optional } from "../system/shape.ts";
import { decodeUtf8 } from "../system/text.ts";
import { timeSliced } from "../system/time-sliced.ts";
import { type BrainRecord, MAX_RECORD_BYTES, serializeRecord } from "./store.ts";

const members = {
  id: z
    .string()
    .min(1)
    .max(4096)
    .refine((id) => !/\p{Cc}/u.test(id), "contains a control character")
    // Two ids that differ only there would share a file.
    .refine((id) => !/\p{Cs}/u.test(id), "contains half of a surrogate pair"),
  title: z.string(),
  text: optional(z.string()),
  time: optional(z.union([z.literal("").transform(() => undefined), isoTime], "is not an ISO 8601 time")),
  url: optional(z.string()),
  links: optional(z.array(z.string())),
  aliases: optional(z.array(z.string())),
  attributes: optional(z.record(z.string(), z.unknown())),
};

const STRAY_MEMBER = `has a member other than ${Object.keys(members).join(", ")}; move it into attributes`;

const recordSchema = z.strictObject(members, {
  error: ({ code }) => (code === "unrecognized_keys" ? STRAY_MEMBER : undefined),
});

// Leaves room for the `observed` time that storing adds.
const MAX_PRINTED_BYTES = MAX_RECORD_BYTES - 100;

/** The records in a sensor's output, which is one JSON array or JSON Lines. Throws a Failure that names the place. */
export async function parseSensorOutput(output: Buffer): Promise<BrainRecord[]> {
  const text = decodeUtf8(output);
  if (text === undefined) throw new Failure("its output is not valid UTF-8");
  const records = new Map<string, BrainRecord>();
  for await (const [place, json] of timeSliced(entriesOf(text))) {
    const checked = json.fault === undefined ? checkRecord(json.value) : json;
    if (checked.fault !== undefined) throw new Failure(`${place} of its output is ${checked.fault}`);
    const { record } = checked.value;
    if (records.has(record.id)) throw new Failure(`${place} of its output repeats an earlier id`);
    records.set(record.id, record);
  }
  return [...records.values()];
}

/** A record that may be stored, with the size of its file. */
export function checkRecord(value: unknown): Parsed<{ record: BrainRecord; bytes: number }> {
  const checked = checkShape(recordSchema, value);
  if (checked.fault !== undefined) return checked;
  const bytes = Buffer.byteLength(serializeRecord(checked.value));
  return bytes > MAX_PRINTED_BYTES
    ? { fault: "over the limit of 16 MiB" }
    : { value: { record: checked.value, bytes } };
}

function* entriesOf(text: string): Generator<[place: string, json: Parsed<unknown>]> {
  if (text.trimStart().startsWith("[")) {
    const array = parseJson(text);
    if (array.fault !== undefined) throw new Failure(`its output is ${array.fault}${likelyMistakeIn(text) ?? ""}`);
    for (const [index, value] of (array.value as unknown[]).entries()) yield [`record ${index + 1}`, { value }];
    return;
  }
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() !== "") yield [`line ${index + 1}`, parseLine(line)];
  }
}

function parseLine(line: string): Parsed<unknown> {
  const json = parseJson(line);
  if (json.fault === undefined || !json.isBadSyntax) return json;
  return { fault: `not valid JSON${likelyMistakeIn(line) ?? "; print one array of records, or one record a line"}` };
}

/** What programs print that is nearly JSON, each with the words that end the refusal. */
const COMMON_MISTAKES: [sign: RegExp, ending: string][] = [
  [/^\s*```/, ", since it has a Markdown fence; print the JSON alone"],
  [/\p{Cc}\[[\d;]*m/u, ", since it has colour codes; turn them off"],
  [/[:,[]\s*(NaN|-?Infinity)\b/, ", since it has NaN or Infinity; print null instead"],
  [/,\s*[\]}]/, ", since it has a comma before a closing bracket; remove it"],
  [/^[ \t]*(\/\/|#)/m, ", since it has a comment; print that on standard error"],
  [/\{\s*'/, ", since it has single quotes; print it with a JSON library"],
];

function likelyMistakeIn(json: string): string | undefined {
  const outsideStrings = json.replace(/\\./g, "").replace(/"[^"\n]*"/g, '""');
  return COMMON_MISTAKES.find(([sign]) => sign.test(outsideStrings))?.[1];
}
