import { isDeepStrictEqual } from "node:util";
import { Failure } from "../../../system/failure.ts";
import { oneLine, shorten } from "../../../system/text.ts";
import { withBulletOf } from "./note-text.ts";

// MEMORY.md as people and other assistants write it. Each bullet, paragraph or row of a table is a fact.

export interface Fact {
  /** With the headings and bullets that it stands under, as in `Sam: allergic to nuts`. */
  text: string;
  date?: string;
  /** Its lines are from `start` to before `end`, with those of the bullets under it. */
  start: number;
  end: number;
  /** Where its own lines end, and those under it begin. */
  ownEnd: number;
}

interface Block {
  text: string;
  start: number;
  end: number;
  /** A heading's level. */
  level?: number;
  /** A bullet's depth, in columns. */
  indent?: number;
}

const BULLET = /^([ \t]*)(?:[-*+•–]|\d{1,9}[.)])(?:\s+|$)(?:\[(.)\](?:\s+|$))?(.*)/s;
const HEADING = /^ {0,3}(#{1,6})(?:\s+|$)(.*)/s;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})\s*$/;
const NO_WORDS = /^[\s\-*_=|:§>]*$/;
const DATED = /^[[(*]{0,2}(\d{4}-\d\d-\d\d)[\])*]{0,2}(?::\**|\s[-–—])?\s+(.+)/s;
const LONGEST_CONTEXT = 80;
/** An editor wraps no line that is shorter. */
const WRAP_COLUMN = 60;

export function parseFacts(lines: string[]): Fact[] {
  const facts: Fact[] = [];
  let headings: Block[] = [];
  let parents: { indent: number; fact: Fact }[] = [];
  for (const block of withoutTitle(blocksOf(lines))) {
    const { level, indent, start, end } = block;
    parents = parents.filter((parent) => indent !== undefined && parent.indent < indent);
    if (level) {
      headings = [...headings.filter((above) => (above.level ?? 0) < level), block];
      continue;
    }
    const words = visibleText(block.text);
    const [, date, own = words] = DATED.exec(words) ?? [];
    if (!own || /^[\d-]{10}:$/.test(own)) continue;
    const parent = parents.at(-1)?.fact;
    const context = (parent ? [parent] : headings).map(({ text }) => shorten(text.replace(/:$/, ""), LONGEST_CONTEXT));
    const text = [...context.filter(Boolean), own].join(": ");
    const fact = { text, date: date ?? parent?.date, start, end, ownEnd: end };
    for (const above of parents) above.fact.end = end;
    if (indent !== undefined) parents.push({ indent, fact });
    facts.push(fact);
  }
  return facts;
}

export function withFact(lines: string[], date: string, text: string): string[] {
  return withFacts(lines, [`${date}: ${text}`]);
}

/** New facts go above the first section, whose heading would change their meaning. */
export function withFacts(lines: string[], texts: string[]): string[] {
  const blocks = withoutTitle(blocksOf(lines));
  const section = blocks.find(({ level }) => level)?.start ?? lines.length;
  const at = lines.slice(0, section).findLastIndex((line) => line.trim()) + 1;
  const followsBullet = blocks.some(({ end, indent }) => end === at && indent !== undefined);
  const gapAbove = at > 0 && !followsBullet ? [""] : [];
  const gapBelow = lines[at]?.trim() ? [""] : [];
  const bullets = texts.map((text) => withBulletOf(lines[at - 1], `- ${text}`));
  return [...lines.slice(0, at), ...gapAbove, ...bullets, ...gapBelow, ...lines.slice(at)];
}

/** Throws a Failure if another fact would read differently afterwards, as when a list would fall under another bullet. */
export function withoutFacts(lines: string[], facts: Fact[]): string[] {
  const isRemoved = lines.map(() => false);
  for (const { start, end } of facts) isRemoved.fill(true, start, end);
  const kept = remainingLines(lines, isRemoved);
  const others = parseFacts(lines).filter(({ start }) => !isRemoved[start]);
  if (isDeepStrictEqual(others.map(textOf), parseFacts(kept).map(textOf))) return kept;
  throw new Failure({ cause: "removing that fact would change those around it", remedy: "edit MEMORY.md by hand" });
}

const textOf = ({ text }: Fact) => text;

/** With a blank line where those on either side of a gap would otherwise become one fact, or a heading. */
function remainingLines(lines: string[], isRemoved: boolean[]): string[] {
  const kept: string[] = [];
  for (const [index, line] of lines.entries()) {
    if (isRemoved[index]) continue;
    if (isRemoved[index - 1] && wouldJoin(kept.at(-1) ?? "", line)) kept.push("");
    kept.push(line);
  }
  return kept;
}

function wouldJoin(above: string, line: string): boolean {
  if (!above.trim() || !line.trim()) return false;
  return UNDERLINE.test(line) || (isPlain(blockAt(line, 0)) && continues(above, line));
}

/** A fact's own words as the file has them, and what stands before them. Undefined for a block of code. */
export function wordingOf(lines: string[], { start, ownEnd }: Fact) {
  const [first = "", ...wrapped] = lines.slice(start, ownEnd);
  if (closingLineOf(lines, start) !== undefined) return undefined;
  const content = BULLET.exec(first)?.[3] ?? withoutQuoteMarks(first).trimStart();
  const [, date, words = content] = DATED.exec(content) ?? [];
  const lead = first.slice(0, first.length - words.length);
  return { lead, date, words: oneLine([words, ...wrapped.map(withoutQuoteMarks)].join(" ")) };
}

function withoutQuoteMarks(line: string): string {
  return line.replace(/^\s*>[ >]*/, "");
}

/** Most lines need no tidying, and looking is much quicker among thousands. */
function visibleText(text: string): string {
  const isTidy = !/[<%~]|[^\S ]| {2}/.test(text);
  if (isTidy) return text.trim();
  // An unclosed comment is matched too, and kept, so that the rest is not searched again for each `<!--` in it.
  const uncommented = text.replace(/<!--.*?(-->|$)/gs, (comment, closer) => (closer ? "" : comment));
  return oneLine(uncommented.replace(/%%.*?%%|~~.+?~~/gs, ""));
}

function withoutTitle(blocks: Block[]): Block[] {
  const headings = blocks.filter(({ level }) => level);
  const [first] = headings;
  const isTitle = first?.level === 1 && !headings.some((other) => other !== first && other.level === 1);
  return isTitle ? blocks.filter((block) => block !== first) : blocks;
}

function blocksOf(lines: string[]): Block[] {
  const blocks: Block[] = [];
  const exhausted = new Set<string>();
  for (let at = frontmatterEnd(lines); at < lines.length; at++) {
    const closing = closingLineOf(lines, at, exhausted);
    if (closing === undefined) {
      addLine(blocks, lines, at);
      continue;
    }
    const isCode = /^\s*[`~]/.test(lines[at] ?? "");
    if (isCode) blocks.push({ text: lines.slice(at + 1, closing).join(" "), start: at, end: closing + 1 });
    at = closing;
  }
  return blocks;
}

function addLine(blocks: Block[], lines: string[], at: number): void {
  const line = lines[at] ?? "";
  const last = blocks.at(-1);
  const open = last?.end === at && !last.level ? last : undefined;
  if (open?.start === at - 1 && open.indent === undefined && UNDERLINE.test(line)) {
    open.level = line.includes("=") ? 1 : 2;
    open.end++;
  }
  if (NO_WORDS.test(line)) return;
  const block = blockAt(line, at);
  if (open && isPlain(block) && continues(lines[at - 1] ?? "", line)) {
    open.text += ` ${block.text}`;
    open.end++;
  } else {
    blocks.push(block);
  }
}

function isPlain({ level, indent }: Block): boolean {
  return level === undefined && indent === undefined;
}

function blockAt(line: string, start: number): Block {
  const end = start + 1;
  const [, spaces, tick, item] = BULLET.exec(line) ?? [];
  if (spaces !== undefined) {
    const text = /x/i.test(tick ?? "") ? `${item} (done)` : (item ?? "");
    return { text, start, end, indent: spaces.replaceAll("\t", "    ").length };
  }
  const [, hashes, title = ""] = HEADING.exec(line) ?? [];
  if (hashes) return { text: oneLine(title).replace(/ #+$/, ""), start, end, level: hashes.length };
  return { text: withoutQuoteMarks(line), start, end };
}

/** Some files hold one fact a line, without bullets. A wrapped line is indented, or goes on in mid-sentence. */
function continues(above: string, line: string): boolean {
  if (/^\s*\|/.test(line)) return false;
  if (/^\s/.test(line)) return true;
  return !/[.!?。]\s*$/.test(above) && (above.length >= WRAP_COLUMN || /^\p{Ll}/u.test(line));
}

/**
 * Where a comment or a block of code that starts here ends. One that never does is read as text.
 * `exhausted` gathers the closing marks that no later line has, which saves looking for them again.
 */
function closingLineOf(lines: string[], at: number, exhausted = new Set<string>()): number | undefined {
  const [, mark, rest = ""] = /^\s*(```|~~~|<!--|%%)(.*)/s.exec(lines[at] ?? "") ?? [];
  const closer = mark === "<!--" ? "-->" : mark;
  if (!closer || rest.includes(closer) || exhausted.has(closer)) return undefined;
  for (let index = at + 1; index < lines.length; index++) if (lines[index]?.includes(closer)) return index;
  exhausted.add(closer);
  return undefined;
}

/** Frontmatter starts with a key, which tells it from two horizontal rules with bullets between them. */
function frontmatterEnd(lines: string[]): number {
  const [first = "", second = ""] = lines.filter((line) => line.trim() && !line.startsWith("#"));
  const opening = lines.findIndex((line) => line.trim());
  if (first.trim() !== "---" || lines[opening] !== first || !/^[^-*+\s][^:]*:/.test(second)) return 0;
  return lines.findIndex((line, index) => index > opening && /^(---|\.\.\.)\s*$/.test(line)) + 1;
}
