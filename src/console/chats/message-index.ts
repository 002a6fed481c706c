import { setImmediate as yieldToOthers } from "node:timers/promises";
import { entriesAfter, findEntry, type NumberedEntry } from "../../queue/chat-list.ts";
import type { HistoryEntry } from "../../queue/history.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { recordingsIn } from "../../runtime/speech/recordings.ts";
import { WordIndex } from "../../search/word-index.ts";
import type { Phrase } from "../../search/word-match.ts";
import { KIB } from "../../system/text.ts";
import { fileNamesOf, textBesideFiles } from "../files/of-entry.ts";

/** What is indexed before watch gets its turn again. */
const SLICE = { entries: 100, characters: 64 * KIB };
const LOOKED_UP = 200;

/** The words of every chat. It is built for the first search, and each later one adds what is new. */
export class MessageIndex {
  readonly #runtime: Needs<"store" | "stopping">;
  #words: WordIndex | undefined;
  #last: NumberedEntry | undefined;
  /** The entries whose text a transcript may still change. */
  readonly #spoken = new Set<number>();

  constructor(runtime: Needs<"store" | "stopping">) {
    this.#runtime = runtime;
  }

  /** The entries before `before` that hold every phrase, newest first. */
  async find(phrases: Phrase[], before: number, limit: number): Promise<NumberedEntry[]> {
    const found: NumberedEntry[] = [];
    let from: number | undefined = before;
    // The index still holds those that were pruned, so one look may not be enough.
    while (from !== undefined && found.length < limit) {
      const words = await this.#upToDate();
      const numbers = words.find(phrases, from, LOOKED_UP);
      found.push(...numbers.flatMap((seq) => this.#entriesAt(seq)));
      from = numbers.length < LOOKED_UP ? undefined : numbers.at(-1);
      await yieldToOthers();
    }
    return found.slice(0, limit);
  }

  #entriesAt(seq: number): NumberedEntry[] {
    const entry = findEntry(this.#runtime.store, seq);
    return entry ? [entry] : [];
  }

  /** Searches that come at the same time share the work, since each slice goes on from the last. */
  async #upToDate(): Promise<WordIndex> {
    const { store, stopping } = this.#runtime;
    for (;;) {
      stopping.throwIfAborted();
      const words = this.#validIndex();
      const slice = withinSlice(entriesAfter(store, this.#last?.seq ?? 0, SLICE.entries));
      if (slice.length === 0) {
        const spoken = [...this.#spoken].flatMap((seq) => this.#entriesAt(seq));
        const transcribed = spoken.filter(({ entry }) => !awaitsTranscript(entry));
        this.#put(words, transcribed);
        return words;
      }
      this.#put(words, slice);
      this.#last = slice.at(-1);
      await yieldToOthers();
    }
  }

  /** When the newest entries are pruned, later ones get their numbers. */
  #validIndex(): WordIndex {
    const last = this.#last;
    if (this.#words && (!last || findEntry(this.#runtime.store, last.seq)?.created === last.created))
      return this.#words;
    this.#words?.close();
    this.#last = undefined;
    this.#words = new WordIndex();
    return this.#words;
  }

  #put(words: WordIndex, entries: NumberedEntry[]): void {
    words.put(
      entries.map(({ seq, entry }) => ({ id: seq, text: [textBesideFiles(entry), ...fileNamesOf(entry)].join("\n") })),
    );
    for (const { seq, entry } of entries) {
      if (awaitsTranscript(entry)) this.#spoken.add(seq);
      else this.#spoken.delete(seq);
    }
  }
}

function awaitsTranscript(entry: HistoryEntry): boolean {
  return recordingsIn(entry).length > 0;
}

function withinSlice(entries: NumberedEntry[]): NumberedEntry[] {
  let room = SLICE.characters;
  return entries.filter(({ entry }) => {
    const fits = room > 0;
    room -= entry.text.length;
    return fits;
  });
}
