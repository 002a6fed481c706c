import type { MarkedToken, Tokens } from "marked";
import { cutText, type Fits, longestFitting } from "./cut.ts";
import { createLexer } from "./parse.ts";

/**
 * Splits Markdown into parts that each stand alone and measure at most `limit`. Nothing but blank space is dropped.
 * A code block, table or quote that is too long by itself has its fence, header or mark repeated in each part.
 */
export function splitMarkdown(markdown: string, limit: number, measure: (part: string) => number): string[] {
  return split(markdown.replace(/\r\n?/g, "\n"), (part) => measure(trim(part)) <= limit, 0)
    .map(trim)
    .filter((part) => part.trim());
}

/** Nesting below this is cut as plain text. */
const DEEPEST = 4;
/** What must fit inside a repeated fence, header or mark for repeating it to be worthwhile. */
const SOME_TEXT = "x".repeat(32);

const trim = (part: string) => part.replace(/^\n+/, "").trimEnd();

function split(markdown: string, fits: Fits, depth: number): string[] {
  const blocks = depth < DEEPEST && blocksOf(markdown);
  return blocks ? pack(blocks, fits, depth) : cutText(markdown, fits);
}

/** Undefined when the blocks do not add up to the text, or nest deeper than the lexer's stack. */
function blocksOf(markdown: string): MarkedToken[] | undefined {
  try {
    const blocks = createLexer().blockTokens(markdown) as MarkedToken[];
    return sameText(rawOf(blocks), markdown) ? blocks : undefined;
  } catch {
    return undefined;
  }
}

const rawOf = (blocks: MarkedToken[]) => blocks.map(({ raw }) => raw).join("");
const sameText = (one: string, other: string) => one.replace(/\s/g, "") === other.replace(/\s/g, "");

function pack(blocks: MarkedToken[], fits: Fits, depth: number): string[] {
  const parts: string[] = [];
  for (let start = 0; start < blocks.length; ) {
    const first = (count: number) => rawOf(blocks.slice(start, start + count));
    const count = longestFitting(blocks.length - start, (some) => fits(first(some)));
    const pieces = count ? [first(count)] : breakUp(blocks[start] as MarkedToken, fits, depth);
    // A heading or a lead-in stays with the start of the long block after it, if there is room.
    const joined = `${parts.at(-1)}${pieces[0]}`;
    if (!count && parts.at(-1)?.endsWith("\n") && pieces.length && fits(joined)) {
      parts.pop();
      pieces[0] = joined;
    }
    parts.push(...pieces);
    start += count || 1;
  }
  return parts;
}

function breakUp(block: MarkedToken, fits: Fits, depth: number): string[] {
  const framed = (body: string, frame: (piece: string) => string, cut: typeof split = cutText) => {
    const pieces = fits(frame(SOME_TEXT)) ? cut(body, (piece) => fits(frame(piece)), depth + 1) : [];
    return pieces.length ? pieces.filter((piece) => piece.trim()).map(frame) : cutText(block.raw, fits);
  };
  switch (block.type) {
    case "code":
      return framed(block.text, fenceOf(block));
    case "table": {
      const [header, rule, ...rows] = block.raw.split("\n");
      return framed(rows.join("\n"), (piece) => `${header}\n${rule}\n${trim(piece)}`);
    }
    case "blockquote":
      return framed(block.text, (piece) => trim(piece).replace(/^/gm, "> "), split);
    case "list":
      return sameText(rawOf(block.items), block.raw) ? pack(block.items, fits, depth) : cutText(block.raw, fits);
    case "list_item":
      return splitItem(block, fits, depth);
    default:
      return cutText(block.raw, fits);
  }
}

function fenceOf({ raw, codeBlockStyle }: Tokens.Code): (piece: string) => string {
  if (codeBlockStyle === "indented") return (piece) => piece.replace(/^(?=.)/gm, "    ");
  const [opening = "", fence = ""] = /^ *(`+|~+).*/.exec(raw) ?? [];
  return (piece) => `${opening.trim()}\n${piece.replace(/\n$/, "")}\n${fence}`;
}

/** The item loses its indentation, so that a code block in it can be fenced anew. */
function splitItem({ raw }: Tokens.ListItem, fits: Fits, depth: number): string[] {
  const [bullet = ""] = /^ *\S+ ?/.exec(raw) ?? [];
  const body = raw.slice(bullet.length).replace(new RegExp(`^ {1,${bullet.length}}`, "gm"), "");
  const escaped = bullet.replace(/[-+*.)]/, "\\$&");
  return /^ *(```|~~~)/m.test(body) ? split(`${escaped}\n${body}`, fits, depth + 1) : cutText(raw, fits);
}
