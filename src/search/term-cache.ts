const MOST_WORDS = 100_000;
const SLOTS = 2 ** 18;

/**
 * The terms of the words that were seen last. Building an index looks up millions of words, and a `Map` of this size
 * would take a sixth of that time, since it visits several places in memory for each.
 */
export class TermCache {
  /** Each word is followed by its term. */
  readonly #slots = new Array<string | undefined>(2 * SLOTS).fill(undefined);
  #size = 0;

  get(word: string): string | undefined {
    return this.#slots[this.#placeOf(word) + 1];
  }

  add(word: string, term: string): void {
    if (this.#size === MOST_WORDS) {
      this.#slots.fill(undefined);
      this.#size = 0;
    }
    const place = this.#placeOf(word);
    this.#slots[place] = word;
    this.#slots[place + 1] = term;
    this.#size++;
  }

  /** Where the word is, or else the free place for it. */
  #placeOf(word: string): number {
    for (let slot = hashOf(word); ; slot++) {
      const place = 2 * (slot & (SLOTS - 1));
      const present = this.#slots[place];
      if (present === undefined || present === word) return place;
    }
  }
}

/** FNV-1a, whose high bits are the well-mixed ones. */
function hashOf(word: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 16);
}
