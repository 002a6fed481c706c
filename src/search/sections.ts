import { splitFrontmatter, withoutClosingHashes } from "./note.ts";
import { lettersOf } from "./words.ts";

const HEADING_LEVELS = 6;

interface Heading {
  title: string;
  level: number;
  start: number;
}

export function* headingsOf(text: string): Generator<Heading, undefined> {
  const bodyStart = text.length - splitFrontmatter(text).body.length;
  let fence: string | undefined;
  for (const match of text.slice(bodyStart).matchAll(/^ {0,3}(?:(```|~~~).*|(#{1,6})[^\S\n](.*))$/gm)) {
    const [, mark, hashes = "", title = ""] = match;
    if (mark && (fence === undefined || fence === mark)) fence = fence ? undefined : mark;
    if (mark || fence) continue;
    yield { title: withoutClosingHashes(title), level: hashes.length, start: bodyStart + match.index };
  }
}

/** A heading and all under it, or a `^block`. `name` is as written or as a link spells it, and `A#B` is B under A. */
export function sectionOf(text: string, name: string): string | undefined {
  const block = name.startsWith("^") ? blockOf(text, name) : undefined;
  return block ?? headedSection(text, name) ?? nestedSection(text, name.split("#"));
}

function nestedSection(text: string, names: string[]): string | undefined {
  if (names.length === 1 || names.length > HEADING_LEVELS) return undefined;
  return names.reduce((outer: string | undefined, inner) => outer && headedSection(outer, inner), text);
}

/** The paragraph or list item that ends with this mark. A mark that stands alone names the block before it. */
function blockOf(text: string, mark: string): string | undefined {
  const isMarked = (part: string) => part.trim().split(/\s/).at(-1)?.toLowerCase() === mark.toLowerCase();
  const blocks = text.split(/\n\s*\n|\n(?=#{1,6} )|\n(?<=^#{1,6} .*\n)/m).map((block) => block.trim());
  const alone = blocks.findIndex((block) => block.length === mark.length && isMarked(block));
  if (alone >= 0) return blocks[alone - 1];
  const items = blocks.flatMap((block) => block.split(/\n(?=[^\S\n]*(?:[-*+]|\d+\.) )/));
  return items.find(isMarked)?.trim();
}

/** The section with exactly this heading, or else the first whose heading has the same letters. */
function headedSection(text: string, name: string): string | undefined {
  const [exact, letters] = [name.normalize(), lettersOf(name)];
  let found: (Heading & { isExact: boolean; end?: number }) | undefined;
  for (const heading of headingsOf(text)) {
    if (found && heading.level <= found.level) found.end ??= heading.start;
    if (found?.isExact) continue;
    const isExact = heading.title.normalize() === exact;
    if (isExact || (!found && letters !== "" && lettersOf(heading.title) === letters)) found = { ...heading, isExact };
  }
  return found && text.slice(found.start, found.end);
}
