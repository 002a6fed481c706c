import { parse } from "yaml";
import { likelyMistakeIn, tidyPasted } from "../../config/pasted.ts";
import { Failure } from "../../system/failure.ts";
import { KIB } from "../../system/text.ts";

// Open Second Brain reads frontmatter line by line, and Obsidian rewrites it as YAML. So we write one line a key, and
// read both. A note keeps the lines of every key that we do not change, comments included.

type Value = string | number | boolean | null | string[];

interface Entry {
  /** Empty for comments and blank lines. */
  key: string;
  /** As written, with its key and any further lines. */
  lines: string;
}

export interface Note {
  entries: Entry[];
  body: string;
}

/** A key holds what it may not. The message completes "the note …". */
export class InvalidValue extends Failure {
  readonly key: string;

  constructor(key: string, message: string) {
    super(message);
    this.key = key;
  }
}

const FENCED = /^\s*---[^\S\n]*\n(.*?\n)??---[^\S\n]*(?:\n|$)/s;
/** A whole note in the Markdown fence that it was copied with. */
const IN_CODE_BLOCK = /^\s*(`{3,})\w*(\n.*\n)\1\s*$/s;
const KEY_START = /^[^\s#"'-]/;
const CONTINUATION = /^(\s|-(\s|$)|\]|$)/;
/** The YAML parser takes seconds for a megabyte. */
const MOST_YAML = 128 * KIB;
const BARE = /^[\w./][\w./-]*( [\w./-]+)*$/;
const NOT_TEXT = /^(null|true|false|yes|no|on|off|[\d._e+-]+|0[xo]\w+|\.(inf|nan))$/i;
// Nearly every value has one of these shapes, which spares a large vault the YAML parser.
const SIMPLE_QUOTED = /^"[^"\\\n]*"$/;
const SIMPLE_LIST = /^\[("[^"\\\n]*"(, )?)*\]$/;

export function parseNote(whole: string): Note {
  const text = IN_CODE_BLOCK.exec(whole)?.[2] ?? whole;
  const match = FENCED.exec(text);
  if (!match) throw new Failure("has no frontmatter between two --- lines");
  const frontmatter = match[1] ?? "";
  const lines = (frontmatter.length > MOST_YAML ? frontmatter : tidyPasted(frontmatter)).split("\n");
  lines.pop();
  const numberOf = (line: string) => text.slice(0, text.indexOf("---")).split("\n").length + 1 + lines.indexOf(line);
  return { entries: entriesOf(lines, numberOf), body: text.slice(match[0].length) };
}

function entriesOf(lines: string[], numberOf: (line: string) => number): Entry[] {
  const entries: Entry[] = [];
  const keys = new Set<string>();
  for (const line of lines) {
    const key = keyOf(line);
    const last = entries.at(-1);
    if (key !== undefined) {
      if (keys.has(key)) throw new Failure(`has the key ${key} twice`);
      keys.add(key);
      entries.push({ key, lines: line });
    } else if (last?.key && CONTINUATION.test(line)) {
      last.lines += `\n${line}`;
    } else if (/^\s*(#|$)/.test(line)) {
      entries.push({ key: "", lines: line });
    } else {
      throw new Failure(`line ${numberOf(line)} ${likelyMistakeIn(line)?.cause ?? "is not `key: value`"}`);
    }
  }
  return entries;
}

/** The key that a line starts with, without its quotes. */
function keyOf(line: string): string | undefined {
  const colon = line.indexOf(":");
  if (colon === -1 || line.charAt(colon + 1).trim() !== "") return undefined;
  const written = line.slice(0, colon).trimEnd();
  const isQuoted = (written[0] === '"' || written[0] === "'") && written.at(-1) === written[0];
  const key = isQuoted ? written.slice(1, -1) : written;
  return KEY_START.test(key) ? key : undefined;
}

/** A key's text or list. Everything is read as text, since a principle may well be `true` or `123`. */
export function rawValue({ entries }: Note, key: string): string | string[] | undefined {
  const lines = entries.find((entry) => entry.key === key)?.lines;
  if (lines === undefined) return undefined;
  const source = lines.slice(lines.indexOf(":") + 1);
  const trimmed = source.trim();
  if (trimmed === "") return undefined;
  if (isPlain(source, trimmed)) return plainValue(key, trimmed);
  if (SIMPLE_QUOTED.test(trimmed)) return trimmed.slice(1, -1);
  if (SIMPLE_LIST.test(trimmed)) return trimmed.split('"').filter((_, index) => index % 2 === 1);
  return yamlValue(key, source);
}

/** Whether a value is bare text or a bare `[[link]]`, all on its key's line. */
function isPlain(source: string, trimmed: string): boolean {
  if (source.includes("\n") && source.trimEnd().includes("\n")) return false;
  return !`"'[|>#`.includes(trimmed.charAt(0)) || (trimmed.startsWith("[[") && trimmed.endsWith("]]"));
}

function plainValue(key: string, text: string): string | undefined {
  // In free text, a # starts no comment.
  if (key === "principle" || key === "topic") return text;
  const value = text.includes("#") ? text.replace(/\s#.*/, "").trim() : text;
  return value === "null" || value === "~" ? undefined : value;
}

function yamlValue(key: string, source: string): string | string[] | undefined {
  if (source.length > MOST_YAML) throw new InvalidValue(key, `has a value for ${key} that is longer than 128 KiB`);
  try {
    const { value } = parse(`value:${source}`, { schema: "failsafe", logLevel: "error", uniqueKeys: false }) as {
      value: unknown;
    };
    if (Array.isArray(value)) return value.map(itemText);
    if (typeof value === "string" || value === null) return value?.trim() || undefined;
  } catch {}
  throw new InvalidValue(key, `has a value for ${key} that cannot be read`);
}

/** YAML takes an unquoted `[[link]]` for a list in a list. */
function itemText(item: unknown): string {
  return Array.isArray(item) ? `[[${item.flat().join(", ")}]]` : String(item);
}

/** Sets keys in place and appends new ones. An undefined value removes its key. */
export function withFields(note: Note, fields: Record<string, Value | undefined>): Note {
  let entries = [...note.entries];
  for (const [key, value] of Object.entries(fields)) {
    const index = entries.findIndex((entry) => entry.key === key);
    if (value === undefined) entries = entries.filter((entry) => entry.key !== key);
    else if (index === -1) entries.push(entryOf(key, value));
    else entries[index] = entryOf(key, value, commentsOf(entries[index]?.lines ?? ""));
  }
  return { ...note, entries };
}

function commentsOf(lines: string): string {
  if (!lines.includes("#")) return "";
  const found = lines.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'/g, "").match(/\s#.*/g) ?? [];
  return found.map((comment) => ` ${comment.trim()}`).join("");
}

export function renameKey(note: Note, from: string, to: string): Note {
  if (note.entries.some(({ key }) => key === to)) return withFields(note, { [from]: undefined });
  const rename = (entry: Entry) =>
    entry.key === from ? { key: to, lines: to + entry.lines.slice(entry.lines.indexOf(":")) } : entry;
  return { ...note, entries: note.entries.map(rename) };
}

export function newNote(fields: Record<string, Value | undefined>, body = ""): Note {
  const entries: Entry[] = [];
  for (const [key, value] of Object.entries(fields)) if (value !== undefined) entries.push(entryOf(key, value));
  return { entries, body };
}

function entryOf(key: string, value: Value, comments = ""): Entry {
  return { key, lines: `${key}: ${formatValue(value)}${comments}` };
}

export function formatNote({ entries, body }: Note): string {
  const text = body.replace(/^\n+/, "").trimEnd();
  return `---\n${entries.map(({ lines }) => `${lines}\n`).join("")}---\n${text && `\n${text}\n`}`;
}

function formatValue(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (typeof value !== "string") return String(value);
  if (BARE.test(value) && !NOT_TEXT.test(value)) return value;
  // Open Second Brain knows no \u escapes, so what would need one becomes a space.
  return JSON.stringify(value.replace(/[^\P{Cc}\n\r\t]|[\u2028\u2029\p{Cs}]/gu, " "));
}
