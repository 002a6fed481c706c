import { UsageFailure } from "../system/failure.ts";
import { STOP_WORDS } from "./english.ts";
import { shortStemsIn } from "./short-stems.ts";
import { isUnspaced, termOf, wordsOf } from "./words.ts";

const MAX_QUERY = 4096;
const MOST_CLAUSES = 64;

/** One thing to look for: a word, a prefix, or terms in a row. */
export interface Clause {
  terms: string[];
  /** A quoted phrase, which every result must hold. */
  isRequired?: boolean;
  isPrefix?: boolean;
}

/** Any text is a query. Only paired quotes and a star at a word's end mean anything; the rest is words. */
export function parseQuery(text: string): Clause[] {
  if (text.length > MAX_QUERY) throw new UsageFailure("the query is over the limit of 4,096 characters; shorten it");
  const phrases: Clause[] = [];
  const unquoted = text.replace(/["“”„]([^"“”„]*)["“”]/g, (_, phrase: string) => {
    const terms = wordsOf(phrase).map(termOf);
    if (terms.length > 0) phrases.push({ terms, isRequired: true });
    return " ";
  });
  const loose = unquoted.split(/\s+/).flatMap(looseClauses);
  const meaningful = loose.filter(({ isStopWord }) => !isStopWord);
  const wanted = meaningful.length + phrases.length > 0 ? [...phrases, ...meaningful] : loose;
  return distinct(wanted).slice(0, MOST_CLAUSES);
}

function looseClauses(chunk: string): (Clause & { isStopWord?: boolean })[] {
  const words = wordsOf(chunk);
  const clauses = words.flatMap((word, index) => {
    const next = words[index + 1];
    if (isUnspaced(word)) {
      if (next !== undefined && isUnspaced(next)) return [{ terms: [word, next] }];
      return isUnspaced(words[index - 1]) ? [] : [{ terms: [word] }];
    }
    if (next === undefined && /^[^*]+\*[,.;?!)]*$/.test(chunk)) return [{ terms: [word], isPrefix: true }];
    return [{ terms: [termOf(word)], isStopWord: STOP_WORDS.has(word) }];
  });
  return [...clauses, ...shortStemsIn(words.join("")).map((stem) => ({ terms: [stem] }))];
}

function distinct(clauses: Clause[]): Clause[] {
  const firsts = new Map<string, Clause>();
  for (const clause of clauses) {
    const key = clause.terms.join(" ") + (clause.isPrefix ? "*" : "");
    if (!firsts.has(key)) firsts.set(key, clause);
  }
  return [...firsts.values()];
}
