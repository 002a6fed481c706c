import { basename } from "node:path";
import { readBounded } from "../system/files.ts";
import { isSameName } from "../system/spelling.ts";
import { decodeDocument, MIB, oneLine } from "../system/text.ts";
import { parseIsoTime } from "../system/time.ts";
import { lettersOf } from "./words.ts";

const FRONTMATTER = /^\s*---[^\S\n]*\n(.*?\n)??(?:---|\.\.\.)[^\S\n]*(\n|$)/s;

export function readNote(file: string): string {
  return decodeDocument(readBounded(file, 4 * MIB));
}

/** A note's title and date. Its frontmatter is read line by line, so a broken one costs only its broken lines. */
export function describeNote(path: string, text: string): { title: string; time?: number } {
  const frontmatter = FRONTMATTER.exec(text)?.[1] ?? "";
  const field = (key: string) => fieldOf(frontmatter, key);
  const name = basename(path).replace(/\.\w+$/, "");
  const dates = [field("date"), field("created_at"), field("created"), /\d{4}-\d\d-\d\d/.exec(name)?.[0]];
  return {
    title: field("title") || field("principle") || openingHeadingOf(text) || name.normalize(),
    time: dates.map((date) => parseIsoTime(date?.replace(/ #.*/, "") ?? "")).find((time) => time !== undefined),
  };
}

/** The top heading that a note starts with, after any frontmatter and comments. A later one names only its section. */
function openingHeadingOf(text: string): string | undefined {
  const body = text.replace(FRONTMATTER, "").replace(/^(?:\s*(?:<!--.*?-->|%%.*?%%))*\s*/s, "");
  const [, hashed, underlined] = /^(?:#[^\S\n](.*)|(.+)\n=+[ \t]*(?:\n|$))/.exec(body) ?? [];
  return withoutClosingHashes(hashed ?? underlined ?? "");
}

function withoutClosingHashes(heading: string): string {
  return heading.trim().replace(/ #+$/, "");
}

/** A value on its key's line or indented below it, without its quotes or the mark of a block. */
function fieldOf(frontmatter: string, key: string): string {
  const value =
    new RegExp(`^["']?${key}["']?[^\\S\\n]*:(.*(?:\\n[^\\S\\n].*){0,20})`, "im").exec(frontmatter)?.[1] ?? "";
  return oneLine(value)
    .replace(/^[>|][+-]?( |$)/, "")
    .replace(/^(["'])(.*)\1(?: #.*)?$/, "$2")
    .replace(/^[“‘]([^“”]*)[”’]$/, "$1");
}

interface Heading {
  title: string;
  level: number;
  start: number;
}

export function* headingsOf(text: string): Generator<Heading, undefined> {
  const bodyStart = FRONTMATTER.exec(text)?.[0].length ?? 0;
  let fence: string | undefined;
  for (const match of text.slice(bodyStart).matchAll(/^ {0,3}(?:(```|~~~).*|(#{1,6})[^\S\n](.*))$/gm)) {
    const [, mark, hashes = "", title = ""] = match;
    if (mark && (fence === undefined || fence === mark)) fence = fence ? undefined : mark;
    if (mark || fence) continue;
    yield { title: withoutClosingHashes(title), level: hashes.length, start: bodyStart + match.index };
  }
}

/** A heading and all under it. `name` is the heading as written, or as a link spells it. */
export function sectionOf(text: string, name: string): string | undefined {
  const headings = [...headingsOf(text)];
  const found =
    headings.find(({ title }) => isSameName(title, name)) ??
    headings.find(({ title }) => lettersOf(title) === lettersOf(name));
  const following = found && headings.find(({ level, start }) => start > found.start && level <= found.level);
  return found && text.slice(found.start, following?.start);
}
