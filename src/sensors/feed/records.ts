import { decodeHTMLStrict } from "entities";
import { htmlAsText } from "../../channels/email/body.ts";
import { titleLine } from "../../channels/text.ts";
import type { BrainRecord } from "../../records/store.ts";
import { sha256 } from "../../system/ids.ts";
import { longerThan, shorten } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { parseFeedDate, unknownZoneOf } from "./dates.ts";
import type { Feed, Item, Markup } from "./formats.ts";

export const MOST_ITEMS = 5000;
const MAX_CHARACTERS = 100_000;

const CUT = "(The rest is left out, since the item is too long.)";
const HAS_TAGS = /<\/[a-z]\w*>|<(?:br|hr|img|p)[\s/>]/i;

export interface Origin {
  /** What bf.yaml calls the feed, which keeps its ids apart from those of others. */
  key: string;
  /** The address against which relative links are resolved. */
  base: string;
}

/** One record for each of the newest `MOST_ITEMS` items. */
export function recordsOf(feed: Feed, origin: Origin): BrainRecord[] {
  const base = webLink(feed.base, origin.base) ?? origin.base;
  const source = titleLine(plainText(feed.title)) || new URL(base).host;
  const items = [...byIdentity(feed.items)].map(([identity, item]) => {
    return { id: sha256(`${origin.key}\n${identity}`).slice(0, 16), item, time: parseFeedDate(dateOf(item)) };
  });
  const newest = items.sort((a, b) => (b.time ?? 0) - (a.time ?? 0)).slice(0, MOST_ITEMS);
  return newest.map(({ id, item, time }) => ({
    id,
    time: time === undefined ? undefined : formatTime(time),
    ...contentOf(item, source, webLink(item.base, base) ?? base),
  }));
}

/** An item is known by its id, or else its link. Where items share that, or lack both, their words tell them apart. */
function byIdentity(items: Item[]): Map<string, Item> {
  const nameOf = ({ id, link }: Item) => id ?? link;
  const wordsOf = ({ link, title, bodies, dates }: Item) =>
    JSON.stringify([link, title.value ?? bodies.find(({ value }) => value)?.value, dates.find(Boolean)]);
  const firstWords = new Map<string | undefined, string>();
  const shared = new Set<string | undefined>([undefined]);
  for (const item of items) {
    const [name, words] = [nameOf(item), wordsOf(item)];
    if ((firstWords.get(name) ?? words) !== words) shared.add(name);
    firstWords.set(name, words);
  }
  return new Map(items.map((item) => [shared.has(nameOf(item)) ? wordsOf(item) : String(nameOf(item)), item]));
}

function dateOf({ dates }: Item): string | undefined {
  return dates.find((date) => parseFeedDate(date) !== undefined);
}

function contentOf(item: Item, feed: string, base: string) {
  const url = webLink(item.link, base);
  const text = firstText(item.bodies, url ?? base);
  const authors = [...new Set(item.authors)].flatMap((name) => (name ? titleLine(name) : []));
  const files = item.files.flatMap((file) => webLink(file, base) ?? []);
  return {
    title: titleLine(plainText(item.title)) || titleLine(text, 80) || url || "(no title)",
    text: longerThan(text, MAX_CHARACTERS) ? `${shorten(text, MAX_CHARACTERS)}\n\n${CUT}` : text,
    url,
    attributes: {
      feed,
      authors: authors.length > 0 ? authors : undefined,
      enclosures: files.length > 0 ? files : undefined,
      unknown_zone: unknownZoneOf(dateOf(item)),
    },
  };
}

function firstText(bodies: Markup[], base: string): string {
  for (const body of bodies) {
    const text = plainText(body, base);
    if (text) return text;
  }
  return "";
}

function plainText({ value = "", type }: Markup, base?: string): string {
  if (type === "text" || value === "") return value;
  return (type === "html" || HAS_TAGS.test(value) ? htmlAsText(value, base) : decodeHTMLStrict(value)).trim();
}

/** Undefined for any other kind of link, such as `javascript:`. */
function webLink(link: string | undefined, base: string): string | undefined {
  const url = link && URL.canParse(link, base) ? new URL(link, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}
