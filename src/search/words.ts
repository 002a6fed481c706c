import { fold } from "./fold.ts";
import { UNSPACED } from "./scripts.ts";
import { stem } from "./stemmers.ts";

// Text becomes terms here and not in SQLite, so that the index, a query and an excerpt all agree on what a word is.

const LONGEST_WORD = 80;
const MOST_CACHED_TERMS = 100_000;

/** Names that are nothing without their signs, each with the word that it is spelt out as. */
const SIGNS: [sign: string, pattern: RegExp, spelt: string][] = [
  ["++", /\b([a-z])\+\+/g, "$1plusplus "],
  ["+", /\b([a-z])\+(?![a-z0-9])/g, "$1plus"],
  ["#", /\b([a-z])#(?![a-z])/g, "$1sharp "],
  [".net", /(?<=^|[^a-z0-9.]|\b(?:asp|ado|vb|ml))\.net\b/g, " dotnet"],
  ["&", /\b([a-z]{1,2})&([a-z])\b(?!=)/g, "$1and$2"],
];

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

/** The words of a text, with case and marks folded, and `C++` told from `C`. */
export function wordsOf(text: string): string[] {
  const isPlain = isAscii(text);
  let spelt = isPlain ? text.toLowerCase() : fold(text);
  for (const [sign, pattern, word] of SIGNS) if (spelt.includes(sign)) spelt = spelt.replace(pattern, word);
  return split(spelt, isPlain || isAscii(spelt));
}

/** The words of a text as it spells them, with the signs of a name such as `C++`. */
export function writtenWordsOf(text: string): string[] {
  const withSigns = /\b[a-z](?:\+\+|[+#](?![a-z\d]))|\.net\b|\b[a-z]{1,2}&[a-z]\b/;
  return text.match(new RegExp(`${withSigns.source}|${unicodePatterns().word.source}`, "giu")) ?? [];
}

/** Only the letters and digits of a text, folded. */
export function lettersOf(text: string): string {
  return split(folded(text)).join("");
}

export function folded(text: string): string {
  return isAscii(text) ? text.toLowerCase() : fold(text);
}

function split(text: string, isPlain = isAscii(text)): string[] {
  return text.match(isPlain ? /[a-z0-9]+/g : unicodePatterns().word) ?? [];
}

export function isUnspaced(word: string | undefined): boolean {
  return word !== undefined && !isAscii(word) && unicodePatterns().unspaced.test(word);
}

export function stemOf(word: string): string {
  return word.length > LONGEST_WORD ? word.slice(0, LONGEST_WORD) : stem(word);
}

/** `stemOf`, remembered. */
export function termOf(word: string): string {
  const known = stems.get(word);
  if (known !== undefined) return known;
  const term = stemOf(word);
  if (stems.size >= MOST_CACHED_TERMS) stems.clear();
  stems.set(word, term);
  return term;
}

export function termsOf(text: string): string[] {
  return wordsOf(text).map(termOf);
}
