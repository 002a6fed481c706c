import { isRunRecord } from "../records/run-records.ts";
import { type BrainRecord, readRecord } from "../records/store.ts";
import { seesRecord, type View } from "../records/view.ts";
import { Failure } from "../system/failure.ts";
import { oneLine } from "../system/text.ts";
import { parseIsoTime } from "../system/time.ts";
import { type Details, detailsOf, endOf, timeIn } from "./events.ts";
import { aliasesOf, describeNote, readNote } from "./note.ts";

/** A record or a note, as search sees it. */
export interface Document {
  ref: string;
  title: string;
  /** Finds the document without being shown, such as its aliases or its file's name. */
  labels: string;
  text: string;
  /** The other names by which a wikilink finds a note. */
  aliases?: string[];
  time?: number;
  observed?: number;
  ends?: number;
  details?: Details;
  isModelOutput?: boolean;
}

export function documentAt(file: string, path: string, source?: string | null): Document {
  return source ? recordDocument(readRecord(file), source) : noteDocument(file, path);
}

/** What every part of a document is found by, besides its own text. */
export function headOf({ title, labels }: Document): string {
  return `${title.slice(0, 1000)} ${labels.slice(0, 1000)}`;
}

/** Undefined for a record that the view leaves out. */
export function visibleDocumentAt(file: string, path: string, source?: string, view?: View): Document | undefined {
  if (!source) return noteDocument(file, path);
  const record = readRecord(file);
  return seesRecord(view, record) ? recordDocument(record, source) : undefined;
}

function noteDocument(file: string, path: string): Document {
  const text = withoutColours(readNote(file));
  return { ref: path, text, labels: path.replace(/\.\w+$/, ""), aliases: aliasesOf(text), ...describeNote(path, text) };
}

function recordDocument(record: BrainRecord, source: string): Document {
  if (record.id.includes("\0")) throw new Failure("has a NUL character in its id");
  const observed = timeIn(record.attributes?.observed);
  const isModelOutput = isRunRecord(record);
  return {
    ref: `${source}:${record.id}`,
    title: record.title,
    labels: [isModelOutput ? "" : record.id, ...(record.aliases ?? [])].join(" "),
    text: withoutColours(
      [record.text, ...attributeTexts(record, isModelOutput), record.url].filter(Boolean).join("\n"),
    ),
    time: parseIsoTime(record.time ?? "") ?? observed,
    observed,
    ends: endOf(record),
    details: detailsOf(record),
    isModelOutput,
  };
}

/** In text pasted from a terminal, a colour code would become part of the word after it. */
export function withoutColours(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

/** The text among a record's attributes, such as a mail's sender. Of a run, only what it was asked matters. */
function attributeTexts({ title, attributes }: BrainRecord, isModelOutput: boolean): string[] {
  const { observed: _observed, ...rest } = attributes ?? {};
  if (!isModelOutput) return textsIn(rest);
  // A question that is the title already would only keep the answer out of the excerpt.
  return textsIn(rest.input).filter((asked) => oneLine(asked) !== title);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
