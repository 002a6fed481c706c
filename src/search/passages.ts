import { oneLine, shorten } from "../system/text.ts";
import { termsOf } from "./words.ts";

// A document is indexed in parts, so that ranking one never means going through megabytes. A part is ranked as a
// whole and by its best passage, which is also its excerpt.

const PART = 8000;
const PASSAGE = 500;
const SENTENCE = 250;

/** Text in pieces of at most `limit` characters, each cut at the best kind of break in its second half. */
function cut(text: string, limit: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > limit) {
    const head = text.slice(start, start + limit);
    const breaks = ["\n#", "\n\n", "\n", ". ", "。", " "].map((mark) => head.lastIndexOf(mark) + 1);
    const end = breaks.find((at) => at > limit / 2) ?? (/[\ud800-\udbff]$/.test(head) ? limit - 1 : limit);
    pieces.push(head.slice(0, end));
    start += end;
  }
  return [...pieces, text.slice(start)];
}

export function partsOf(text: string): string[] {
  return cut(text, PART);
}

export interface Sentence {
  text: string;
  terms: string[];
}

export function sentencesOf(part: string): Sentence[] {
  const lines = part.split("\n").filter((line) => line.trim() !== "");
  return lines.flatMap((line) => cut(line, SENTENCE)).map((text) => ({ text, terms: termsOf(text) }));
}

/** The index after the last sentence of the passage that starts at `first`. */
export function passageEnd(sentences: Sentence[], first: number): number {
  let end = first;
  for (let room = PASSAGE; end < sentences.length; end++) {
    room -= sentences[end]?.text.length ?? 0;
    if (room < 0) break;
  }
  return end;
}

export function excerptOf(sentences: Sentence[]): string {
  return shorten(oneLine(sentences.map(({ text }) => text).join(" ")), PASSAGE + 50);
}
