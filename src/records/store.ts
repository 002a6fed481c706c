import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import { listFolder, readBounded, readIfSmall } from "../system/files.ts";
import { sha256 } from "../system/ids.ts";
import { isObject, parseJson } from "../system/json.ts";
import { MIB } from "../system/text.ts";

export const MEMORIES = "memories";
export const MAX_RECORD_BYTES = 16 * MIB;

/** One piece of evidence, stored as `memories/SOURCE/<sha256 of id>.json`. */
export interface BrainRecord {
  id: string;
  title: string;
  text?: string;
  time?: string;
  url?: string;
  links?: string[];
  aliases?: string[];
  attributes?: Record<string, unknown>;
}

export function sourceFolder(root: string, source: string): string {
  return join(root, MEMORIES, source);
}

export function recordFile(root: string, source: string, id: string): string {
  return join(sourceFolder(root, source), `${sha256(id)}.json`);
}

export function isRecordName(name: string): boolean {
  return name.endsWith(".json") && !name.startsWith(".");
}

export function recordFiles(root: string, source: string): string[] {
  const folder = sourceFolder(root, source);
  const names = listFolder(folder).filter(isRecordName);
  return names.map((name) => join(folder, name));
}

export function serializeRecord(record: BrainRecord): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

/** A digest of a record's content, whatever the order of its keys and whenever it was observed. */
export function revisionOf(record: BrainRecord): string {
  const { observed: _observed, ...attributes } = record.attributes ?? {};
  const sortKeys = (_key: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return sha256(JSON.stringify({ ...record, attributes }, sortKeys));
}

/** Throws when the file is not a record. */
export function readRecord(file: string): BrainRecord {
  const json = parseJson(readIfSmall(file, MAX_RECORD_BYTES) ?? readUnlessLink(file));
  if (json.fault !== undefined) throw new Failure(`is ${json.fault}`);
  if (!isRecord(json.value)) throw new Failure("is not a record with an id and a title");
  return json.value;
}

function readUnlessLink(file: string): Buffer {
  const stat = fs.lstatSync(file);
  if (stat.isSymbolicLink()) throw new Failure("is a symbolic link");
  return readBounded(file, MAX_RECORD_BYTES, stat);
}

/** The records of a source that can be read, by file. */
export function* readableRecords(root: string, source: string): Generator<{ file: string; record: BrainRecord }> {
  for (const file of recordFiles(root, source)) {
    const record = readRecordIfSound(file);
    if (record) yield { file, record };
  }
}

export function readRecordIfSound(file: string): BrainRecord | undefined {
  try {
    return readRecord(file);
  } catch {
    return undefined;
  }
}

// Checked by hand, since `bf read` and `bf search` must start faster than a schema library loads.
function isRecord(value: unknown): value is BrainRecord {
  if (!isObject(value) || typeof value.id !== "string" || typeof value.title !== "string") return false;
  const textsAreText = [value.text, value.time, value.url].every((text) => typeof (text ?? "") === "string");
  return textsAreText && [value.links, value.aliases].every((list) => Array.isArray(list ?? []));
}
