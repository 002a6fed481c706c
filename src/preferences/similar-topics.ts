import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import { listFolder } from "../system/files.ts";
import { slugOf } from "./notes/names.ts";
import { INBOX, type Vault } from "./vault.ts";

// Topics count together only when they are equal, so two spellings of one topic may never become a rule.

const MOST_SIMILAR = 3;
const NOTE_NAME = /^(?:pref|sig-\d{4}-\d\d-\d\d)-(.+?)(?:-rebut)*(?:-\d+)?\.md$/;

/** The topics of the rules and the waiting signals, as far as their files' names tell. */
export function slugsInUse(vault: Vault): string[] {
  const names = ["preferences", INBOX].flatMap((folder) => listFolder(join(vault.folder, folder)));
  const slugs = new Set(names.map((name) => NOTE_NAME.exec(name)?.[1]));
  return [...slugs].filter((slug) => slug !== undefined).sort();
}

export function similarTopics(topic: string, others: string[]): string[] {
  const own = outline(topic);
  const slug = slugOf(topic);
  const isOwn = (other: string) => other === topic || other === slug;
  return others.filter((other) => !isOwn(other) && areAlike(own, outline(other))).slice(0, MOST_SIMILAR);
}

/** Each pair of similar topics, once. Among thousands, only topics that start alike are compared, to stay quick. */
export function similarPairs(topics: string[]): [string, string][] {
  const sorted = [...new Set(topics)]
    .map((topic) => ({ topic, ...outline(topic) }))
    .sort((a, b) => (a.letters < b.letters ? -1 : 1));
  const reach = sorted.length > 2000 ? 20 : sorted.length;
  return sorted.flatMap((one, index) =>
    sorted
      .slice(index + 1, index + 1 + reach)
      .filter((other) => areAlike(one, other))
      .map((other): [string, string] => [one.topic, other.topic]),
  );
}

/** What is left of a topic without case, accents, separators and plurals. */
function outline(topic: string) {
  const plain = topic
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "");
  const words = plain.split(/[\s._-]+/).map((word) => word.replace(/(?<=...)s$/, ""));
  return { letters: words.join(""), bag: words.toSorted().join(" "), numbers: plain.replace(/\D/g, "") };
}

function areAlike(a: ReturnType<typeof outline>, b: typeof a): boolean {
  if (a.numbers !== b.numbers) return false;
  const [short = "", long = ""] = a.letters.length < b.letters.length ? [a.letters, b.letters] : [b.letters, a.letters];
  const slack = Math.min(2, Math.floor(short.length / 7));
  const isCutShort = short.length >= 8 && long.startsWith(short) && long.length - short.length <= 6;
  return a.bag === b.bag || isCutShort || (long.length - short.length <= slack && distance(short, long) <= slack);
}
