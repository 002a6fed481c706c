import { basename } from "node:path";
import { readBounded } from "../system/files.ts";
import { decodeDocument, MIB, oneLine } from "../system/text.ts";
import { parseIsoTime } from "../system/time.ts";

const FRONTMATTER = /^\s*---[^\S\n]*\n(.*?\n)??(?:---|\.\.\.)[^\S\n]*(\n|$)/s;

export function readNote(file: string): string {
  return decodeDocument(readBounded(file, 4 * MIB));
}

export function splitFrontmatter(text: string): { frontmatter: string; body: string } {
  const [whole = "", frontmatter = ""] = FRONTMATTER.exec(text) ?? [];
  return { frontmatter, body: text.slice(whole.length) };
}

/** A note's title and date. Its frontmatter is read line by line, so a broken one costs only its broken lines. */
export function describeNote(path: string, text: string): { title: string; time?: number } {
  const { frontmatter, body } = splitFrontmatter(text);
  const field = (key: string) => fieldOf(frontmatter, key);
  const name = basename(path).replace(/\.\w+$/, "");
  const dates = [field("date"), field("created_at"), field("created"), /\d{4}-\d\d-\d\d/.exec(name)?.[0]];
  return {
    title: field("title") || field("principle") || openingHeadingOf(body) || name.normalize(),
    time: dates.map((date) => parseIsoTime(date?.replace(/ #.*/, "") ?? "")).find((time) => time !== undefined),
  };
}

/** The top heading that a note starts with, after any comments. A later one names only its section. */
function openingHeadingOf(body: string): string | undefined {
  const start = body.replace(/^(?:\s*(?:<!--.*?-->|%%.*?%%))*\s*/s, "");
  const [, hashed, underlined] = /^(?:#[^\S\n](.*)|(.+)\n=+[ \t]*(?:\n|$))/.exec(start) ?? [];
  return withoutClosingHashes(hashed ?? underlined ?? "");
}

export function withoutClosingHashes(heading: string): string {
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

/** `aliases` in the frontmatter: a list in either of YAML's forms, or names with commas between them. */
export function aliasesOf(text: string): string[] {
  const { frontmatter } = splitFrontmatter(text);
  const [, inline = "", below = ""] = /^alias(?:es)?[^\S\n]*:(.*)((?:\n(?:[^\S\n]|-).*)*)/im.exec(frontmatter) ?? [];
  const names = inline.trim()
    ? (oneLine(inline + below)
        .replace(/^\[|\]$/g, "")
        .match(/"[^"]*"|'[^']*'|[^,\s][^,]*/g) ?? [])
    : below.split("\n").map((line) => line.replace(/^\s*-/, ""));
  return names.map((name) => name.trim().replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
}
