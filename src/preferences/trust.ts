import { forwardStart } from "./forwards.ts";

// Whether a quotation is something that the owner really just said.

/** The marks with which a chat client starts what someone else wrote. Nothing after one is the owner's. */
const FORWARD_MARK = /^[ \t]*(?:\[?forwarded (?:message|from)\b|fwd?:|(?:>|&gt;){3} )/im;

const QUOTED_LINE = /^[ \t]*(?:>|&gt;).*$/m;
const FENCED_BLOCK = /```[\s\S]*?(?:```|$)/;
const STRUCK = /~~[^~]+~~/;
const QUOTATION = /("[^"]*"|“[^“”]*”|„[^„“”]*[“”]|«[^«»]*»|「[^「」]*」)/;

// In a script that is written without spaces, each character counts as a word.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])+`, "gu");

const ASSENT = new Set(
  `ok okay k kk yes yeah yep yup no nope sure fine good great nice cool perfect right thanks thank thx you please lol
  got it its that thats this is sounds looks very much a lot so all alright do go ahead`.split(/\s+/),
);

/** Why a quotation cannot teach anything, if it cannot. Case, spacing and punctuation do not matter. */
export function whyUntrusted(quote: string, message: string): string | undefined {
  const phrase = wordsIn(quote);
  if (!isRealPhrase(phrase)) return "its quote is not a real phrase";
  const isSaid = ownStretches(message).some((stretch) => says(stretch, phrase));
  return isSaid ? undefined : "its quote is not in what the owner just wrote";
}

function isRealPhrase(words: string[]): boolean {
  return words.length >= 2 && words.join("").length >= 4 && words.some((word) => !ASSENT.has(word));
}

/** What is left of a message without the parts that are forwarded, quoted by line, struck out or pasted as a block. */
export function ownStretches(message: string): string[] {
  const [unmarked = ""] = message.split(FORWARD_MARK, 1);
  const lines = unmarked.split(/\r\n?|[\n\u2028\u2029]/);
  const own = lines.slice(0, forwardStart(lines)).join("\n");
  // Emptied first, since a fence in a quoted line would end the quote there.
  const bare = own.replace(new RegExp(QUOTED_LINE, "gm"), ">");
  const stretches = bare.split(FENCED_BLOCK).flatMap((stretch) => stretch.split(QUOTED_LINE));
  return stretches.flatMap((stretch) => stretch.split(STRUCK));
}

/** A phrase may reach into quotation marks, as in `stop saying "happy to help"`, but not lie wholly within them. */
function says(stretch: string, phrase: string[]): boolean {
  const parts = stretch.split(QUOTATION);
  const words = parts.flatMap((part, index) => wordsIn(part).map((word) => ({ word, isOwn: index % 2 === 0 })));
  return words.some(
    (_, start) =>
      phrase.every((word, offset) => words[start + offset]?.word === word) &&
      words.slice(start, start + phrase.length).some(({ isOwn }) => isOwn),
  );
}

function wordsIn(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().replace(/['’]/g, "").match(WORD) ?? [];
}
