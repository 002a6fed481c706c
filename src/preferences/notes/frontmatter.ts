import { parse } from "yaml";
import { likelyMistakeIn, tidyPasted } from "../../config/pasted.ts";
import { Failure } from "../../system/failure.ts";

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
const KEY = /^(["']?)([^\s:#"'-][^:]*?)\1[ \t]*:(?=\s|$)/;
const BARE = /^[\w./][\w./-]*( [\w./-]+)*$/;
const NOT_TEXT = /^(null|true|false|yes|no|on|off|[\d._e+-]+|0[xo]\w+|\.(inf|nan))$/i;
// Nearly every value has one of these shapes, which spares a large vault the YAML parser.
const SIMPLE_QUOTED = /^"[^"\\\n]*"$/;
const SIMPLE_LIST = /^\[("[^"\\\n]*"(, )?)*\]$/;
const PLAIN = /^[ \t]*(\[\[.*\]\]|[^\s"'[|>#][^\n]*)\s*$/;

export function parseNote(whole: string): Note {
  const text = IN_CODE_BLOCK.exec(whole)?.[2] ?? whole;
  const match = FENCED.exec(text);
  if (!match) throw new Failure("has no frontmatter between two --- lines");
  const entries: Entry[] = [];
  const firstLine = text.slice(0, text.indexOf("---")).split("\n").length + 1;
  const lines = tidyPasted(match[1] ?? "")
    .split("\n")
    .slice(0, -1);
  for (const [index, line] of lines.entries()) addLine(entries, line, firstLine + index);
  return { entries, body: text.slice(match[0].length) };
}

function addLine(entries: Entry[], line: string, number: number): void {
  const key = KEY.exec(line)?.[2];
  const last = entries.at(-1);
  if (key !== undefined) {
    if (entries.some((entry) => entry.key === key)) throw new Failure(`has the key ${key} twice`);
    entries.push({ key, lines: line });
  } else if (last?.key && /^(\s|-(\s|$)|\]|$)/.test(line)) {
    last.lines += `\n${line}`;
  } else if (/^\s*(#|$)/.test(line)) {
    entries.push({ key: "", lines: line });
  } else {
    throw new Failure(`line ${number} ${likelyMistakeIn(line)?.cause ?? "is not `key: value`"}`);
  }
}

/** A key's text or list. Everything is read as text, since a principle may well be `true` or `123`. */
export function rawValue({ entries }: Note, key: string): string | string[] | undefined {
  const lines = entries.find((entry) => entry.key === key)?.lines;
  const source = lines?.slice(lines.indexOf(":") + 1);
  const trimmed = source?.trim() ?? "";
  if (source === undefined || trimmed === "") return undefined;
  if (SIMPLE_QUOTED.test(trimmed)) return trimmed.slice(1, -1);
  if (SIMPLE_LIST.test(trimmed)) return trimmed.split('"').filter((_, index) => index % 2 === 1);
  if (!PLAIN.test(source)) return yamlValue(key, source);
  // In free text, a # starts no comment.
  if (key === "principle" || key === "topic") return trimmed;
  const uncommented = trimmed.replace(/\s#.*/, "").trim();
  return uncommented === "null" || uncommented === "~" ? undefined : uncommented;
}

function yamlValue(key: string, source: string): string | string[] | undefined {
  try {
    const { value } = parse(`value:${source}`, { schema: "failsafe", logLevel: "error" }) as { value: unknown };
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
    else if (index === -1) entries.push({ key, lines: `${key}: ${formatValue(value)}` });
    else entries[index] = { key, lines: `${key}: ${formatValue(value)}${commentsOf(entries[index]?.lines ?? "")}` };
  }
  return { ...note, entries };
}

function commentsOf(lines: string): string {
  const found = lines.replace(/"(\\.|[^"\\])*"|'[^']*'/g, "").match(/\s#.*/g) ?? [];
  return found.map((comment) => ` ${comment.trim()}`).join("");
}

export function renameKey(note: Note, from: string, to: string): Note {
  if (note.entries.some(({ key }) => key === to)) return withFields(note, { [from]: undefined });
  const rename = (entry: Entry) =>
    entry.key === from ? { key: to, lines: entry.lines.replace(KEY, `${to}:`) } : entry;
  return { ...note, entries: note.entries.map(rename) };
}

export function newNote(fields: Record<string, Value | undefined>, body = ""): Note {
  return withFields({ entries: [], body }, fields);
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
