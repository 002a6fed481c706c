import { stemmer as english } from "stemmer";
import { BASE_FORMS } from "./english.ts";

// A word does not say what language it is in, so its script chooses the stemmer.

interface Language {
  letters: RegExp;
  /** Called at the first word in these letters, so that English text loads none of them. */
  load(): { stemmer(word: string): string };
}

const LANGUAGES: Language[] = [
  { letters: /^[\u0370-\u03ff]+$/, load: () => require("@orama/stemmers/greek") },
  { letters: /^[\u0400-\u04ff]+$/, load: () => require("@orama/stemmers/russian") },
  { letters: /^[\u0600-\u06ff]+$/, load: () => require("@orama/stemmers/arabic") },
  { letters: /^[\u0900-\u097f]+$/, load: () => require("@orama/stemmers/indian") },
  { letters: /^[\u0b80-\u0bff]+$/, load: () => require("@orama/stemmers/tamil") },
];

/** What all forms of a folded word share: `ran`, `runs` and `running` give `run`. */
export function stem(word: string): string {
  if (/^[a-z]+$/.test(word)) return english(BASE_FORMS.get(word) ?? word);
  const language = LANGUAGES.find(({ letters }) => letters.test(word));
  return language?.load().stemmer(word) || word;
}
