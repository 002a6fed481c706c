import { UsageFailure } from "../../system/failure.ts";
import { oneLine } from "../../system/text.ts";

const NOT_IN_A_FILE_NAME = /[/\\:*?"<>|\p{Cc}\p{Cs}]/u;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const MAX_SLUG_BYTES = 160;
const TITLE_LENGTH = 80;

/** Refuses a topic or a slug that could not be part of a file's name on every system that a vault syncs to. */
export function checkSlug(what: string, slug: string): string {
  if (slug === "") throw new UsageFailure(`the ${what} is empty; give a short name, such as no-emoji`);
  if (NOT_IN_A_FILE_NAME.test(slug) || slug.endsWith(".") || WINDOWS_DEVICE.test(slug)) {
    const rule = 'cannot contain / \\ : * ? " < > | or a control character, end with a dot, or be a Windows device';
    throw new UsageFailure(`the ${what} names a file, so it ${rule}`);
  }
  if (Buffer.byteLength(slug) > MAX_SLUG_BYTES)
    throw new UsageFailure(`the ${what} is over the limit of 160 bytes; shorten it`);
  return slug;
}

/** The topic as it is, but for what would break a file's name or a link. */
export function slugOf(topic: string): string {
  const safe = topic.replace(/[/\\:*?"<>|[\]#^\p{Cc}\p{Cs}]|\.(md)?$/gu, "-");
  return Buffer.from(safe)
    .subarray(0, MAX_SLUG_BYTES)
    .toString()
    .replace(/\uFFFD+$/, "")
    .trim();
}

export function isSafeId(id: string): boolean {
  return !NOT_IN_A_FILE_NAME.test(id) && Buffer.byteLength(id) <= 240;
}

/** `name`, or else the first of `name-2`, `name-3`… that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}

export function linkTo({ id, principle }: { id: string; principle: string }): string {
  const characters = [...oneLine(principle.normalize().replace(/[[\]|\p{Cc}]/gu, " "))];
  const head = characters.slice(0, TITLE_LENGTH).join("");
  const title = characters.length > TITLE_LENGTH ? `${head.replace(/ \S*$/, "")}…` : head;
  return title ? `[[${id}|${title}]]` : `[[${id}]]`;
}

/** The id in a wikilink, a path or a bare id. */
export function targetOf(link: string): string {
  const start = link.indexOf("[[");
  const end = start === -1 ? -1 : link.indexOf("]]", start);
  const inner = end === -1 ? link : link.slice(start + 2, end);
  const path = inner.split(/[|#]/, 1)[0] ?? "";
  return path
    .slice(path.lastIndexOf("/") + 1)
    .trim()
    .replace(/\.md$/, "")
    .normalize();
}

/** What a rule keeps when it retires: `pref-x`, `ret-x`, `[[pref-x]]` and `x` all give `x`. */
export function ruleSlug(link: string): string {
  return targetOf(link).replace(/^(pref|ret)-/, "");
}

/** By code unit, so that no locale can change an order. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
