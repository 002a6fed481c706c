export interface Wikilink {
  target: string;
  /** What stands after the bar. */
  label?: string;
  isEmbed: boolean;
}

/**
 * A shell's `[[ -f x ]]` is no link, and neither is the citation `[[1]](address)`. The search for the end of such an
 * address stops at the next `[[`, or a line of many links would take quadratic time.
 */
export const WIKILINK = /(!?)\[\[([^\s[\]|][^\n[\]|]*?)(?:\\?\|([^\n[\]]*))?\]\](?!\((?:(?!\[\[)\S)+\))/g;

export function wikilinkOf([, bang, target = "", label]: RegExpMatchArray): Wikilink {
  return { target: target.trim(), label: label?.trim(), isEmbed: bang === "!" };
}

export function wikilinksIn(text: string): Wikilink[] {
  return [...text.matchAll(WIKILINK)].map(wikilinkOf);
}

export function isWikilink(text: string): boolean {
  return text.match(WIKILINK)?.[0] === text;
}

export function wikilinksAsWords(text: string): string {
  return text.replace(WIKILINK, (_link, _bang, target: string, label?: string) => label || target);
}
