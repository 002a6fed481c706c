import { posix } from "node:path";
import { decodeHTMLStrict } from "entities/decode";
import { type ReadContext, withIndexedBrain } from "../../search/indexed-brain.ts";
import { outsidePath, resemblesOutsideRef } from "../../search/outside.ts";
import type { Item } from "../../search/page.ts";
import { read } from "../../search/read.ts";
import { search } from "../../search/search.ts";
import { Failure } from "../../system/failure.ts";
import { oneLine } from "../../system/text.ts";
import { wikilinksAsWords } from "../markdown/wikilinks.ts";
import { withoutComments } from "./comments.ts";
import { type Matches, matchesIn } from "./matches.ts";

const HITS_A_PAGE = 20;
const ITEMS_A_PAGE = 50;

/** An excerpt is one line, so its Markdown can no longer be parsed. */
const MARKS: [mark: RegExp, kept: string][] = [
  [/!?\[([^[\]]*)\]\([^()]*\)/g, "$1"],
  [/\[![\w-]+\][+-]?|\[\^[^\s[\]]+\]:?|\*\*|==|~~|`+/g, ""],
  [/(?<=^|\s)(?:#{1,6}|>+|\||\|?:?-{3}[-:|]*|[-*] \[.\]|\^[\w-]+)(?=\s|$)/g, ""],
];

export interface Listed extends Item {
  excerpt?: string;
  matches?: Matches;
  /** It is a folder, or stands for many records. */
  isFolder?: boolean;
}

export interface List {
  items: Listed[];
  next: string | null;
  warnings: string[];
  /** The folders that lead to this one, from the top down. */
  above?: string[];
}

export async function findHits(reader: ReadContext, query: string, offset: number): Promise<List> {
  const { items, next_offset, warnings } = await search(reader, { query, offset, limit: HITS_A_PAGE });
  const hits = items.map((item) => {
    const excerpt = item.kind === "note" ? withoutMarks(withoutComments(item.excerpt)) : withoutMarks(item.excerpt);
    return { ...item, excerpt, matches: matchesIn(`${item.title}\n${excerpt}`, query) };
  });
  return { items: hits, next: next_offset === null ? null : String(next_offset), warnings };
}

function withoutMarks(excerpt: string): string {
  const words = MARKS.reduce((text, [mark, kept]) => text.replace(mark, kept), wikilinksAsWords(excerpt));
  return oneLine(decodeHTMLStrict(words));
}

/** What is in a folder, a source or a period. */
export async function listItems(reader: ReadContext, ref: string, offset: number): Promise<List> {
  const page = await read(reader, ref, offset);
  if (!("items" in page)) throw new Failure(`${ref} is not a folder`);
  const items = page.items.slice(0, ITEMS_A_PAGE).map((item) => ({ ...item, isFolder: isFolder(item) }));
  const end = offset + items.length;
  return {
    items,
    next: end < page.total ? String(end) : null,
    warnings: page.warnings,
    above: await foldersAbove(reader, ref),
  };
}

function isFolder({ kind, title, count }: Item): boolean {
  return kind === undefined && (count !== undefined || title.endsWith("/"));
}

/** It stops at the top of an outside folder. Each ends in a slash, so that a folder called `today` is not the period. */
async function foldersAbove(reader: ReadContext, ref: string): Promise<string[]> {
  const holder = resemblesOutsideRef(ref)
    ? await withIndexedBrain(reader, ({ root, outside }) => outsidePath(root, outside, ref))
    : undefined;
  const names = [holder?.folder.ref ?? "", ...(holder?.path ?? ref).split("/")].filter(Boolean);
  return names.slice(0, -1).map((_, index) => `${posix.join(...names.slice(0, index + 1))}/`);
}
