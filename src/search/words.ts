import { stemmer } from "stemmer";
import { BASE_FORMS } from "./english.ts";

// Text becomes terms here and not in SQLite, so that the index, a query and an excerpt all agree on what a word is.

// Scripts that put no space between words. Each character is a term, and a query asks for neighbouring pairs.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const LONGEST_WORD = 80;
export const MOST_REMEMBERED = 100_000;

// Letters that Unicode does not take apart into a base and an accent.
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ł: "l", ı: "i", þ: "th", ς: "σ" };

const stems = new Map<string, string>();
let patterns: { word: RegExp; unspaced: RegExp } | undefined;

/** Built at first need, since these take milliseconds to compile and most text is ASCII. */
function unicodePatterns() {
  patterns ??= {
    word: new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+|\\p{Emoji_Presentation}`, "gu"),
    unspaced: new RegExp(`^[${UNSPACED}]$`, "u"),
  };
  return patterns;
}

function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** The words of a text, with case and accents folded. */
export function wordsOf(text: string): string[] {
  if (isAscii(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const folded = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u00ad]|\ufe0f/g, "")
    .replace(/[ßæœøđłıþς]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");
  return folded.match(isAscii(folded) ? /[a-z0-9]+/g : unicodePatterns().word) ?? [];
}

export function isUnspaced(word: string | undefined): boolean {
  return word !== undefined && !isAscii(word) && unicodePatterns().unspaced.test(word);
}

/** What all forms of a word share: `ran`, `runs` and `running` give `run`. */
export function stemOf(word: string): string {
  if (word.length > LONGEST_WORD) return word.slice(0, LONGEST_WORD);
  return /^[a-z]+$/.test(word) ? stemmer(BASE_FORMS.get(word) ?? word) : word;
}

/** `stemOf`, remembered. */
export function termOf(word: string): string {
  const known = stems.get(word);
  if (known !== undefined) return known;
  const term = stemOf(word);
  if (stems.size >= MOST_REMEMBERED) stems.clear();
  stems.set(word, term);
  return term;
}

export function termsOf(text: string): string[] {
  return wordsOf(text).map(termOf);
}
