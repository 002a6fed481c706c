import { isRunRecord } from "../../records/run-records.ts";
import type { BrainRecord } from "../../records/store.ts";
import { withoutColours } from "../../search/document.ts";
import { isObject } from "../../system/json.ts";
import { capitalised } from "../sentences.ts";
import { type Matches, matchesIn } from "./matches.ts";
import type { Property } from "./properties.ts";

/** What an event's `when` says already. */
const TIMES = ["end", "all_day", "last_day"];
/** Of a run, the rest is shown with its job. */
const OF_RUN = ["schedule", "webhook", "attachments", "output"];

export interface OpenRecord {
  kind: "record";
  ref: string;
  title: string;
  time?: string;
  text: string;
  /** The built-in sensors give plain text. */
  isMarkdown: boolean;
  properties: Property[];
  /** Of a run's record: what it was asked, and where. */
  asked?: string;
  run?: { job: string; channel?: string; conversation?: string };
  matches: Matches;
}

interface Found {
  ref: string;
  record: BrainRecord;
  /** An event's time, in words. */
  when?: string;
}

export function openRecord({ ref, record, when }: Found, builtIn: string[], query: string): OpenRecord {
  const { title, time, url, links, attributes = {} } = record;
  const text = withoutColours(record.text ?? "");
  const isRun = isRunRecord(record);
  const hidden = ["observed", ...(when ? TIMES : [])];
  const isShown = (name: string) => (isRun ? OF_RUN.includes(name) : !hidden.includes(name));
  const fields = Object.entries(attributes).filter(([name]) => isShown(name));
  const properties = [["when", when], ...fields, ["link", url], ["links", links]].flatMap(([name, value]) =>
    rowsOf(String(name), value),
  );
  const asked = isRun ? textOf(attributes.input) : undefined;
  const { job, channel, conversation } = attributes;
  return {
    kind: "record",
    ref,
    title,
    time,
    text,
    isMarkdown: !builtIn.some((source) => ref.startsWith(`${source}:`)),
    properties,
    asked,
    run: isRun ? { job: String(job), channel: textOf(channel), conversation: textOf(conversation) } : undefined,
    matches: matchesIn([title, asked, text, ...properties.flatMap(({ values }) => values)].join("\n"), query),
  };
}

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

/** An object gives a row for each of its fields. */
function rowsOf(key: string, value: unknown): Property[] {
  if (isObject(value)) return Object.entries(value).flatMap(([field, inner]) => rowsOf(`${key} ${field}`, inner));
  const name = capitalised(key.replaceAll("_", " "));
  const values = [value ?? []].flat().map(wordsOf).filter(Boolean);
  return values.length > 0 ? [{ name, values }] : [];
}

function wordsOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(wordsOf).join(", ");
  if (!isObject(value)) return String(value ?? "");
  const fields = Object.entries(value).map(([field, inner]) => `${field}: ${wordsOf(inner)}`);
  return fields.join(", ");
}
