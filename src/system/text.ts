import { isUtf8 } from "node:buffer";

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** The text of valid UTF-8, without its byte-order mark. */
export function decodeUtf8(bytes: Buffer): string | undefined {
  return isUtf8(bytes) ? bytes.toString().replace(/^\uFEFF/, "") : undefined;
}

/** The text of a file as editors save it: UTF-8, UTF-16 with a byte-order mark, or Windows-1252. */
export function decodeDocument(bytes: Buffer): string {
  const text = decodeUtf8(bytes) ?? new TextDecoder(legacyEncoding(bytes)).decode(bytes, { stream: true });
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function legacyEncoding(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "windows-1252";
}

/** Spells out the characters that could steer a terminal. Newlines and tabs stay. The escapes are valid in JSON. */
export function printable(text: string): string {
  const spellOut = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, spellOut);
}

/** Text as it can stand between the tags of XML, or of a markup like it. */
export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Whether `text` has more than `limit` characters, an emoji counting as one. */
export function longerThan(text: string, limit: number): boolean {
  return text.length > limit && (text.length > 2 * limit || [...text].length > limit);
}

/** At most `limit` characters, ending in an ellipsis when some were cut. */
export function shorten(text: string, limit: number): string {
  if (!longerThan(text, limit)) return text;
  const kept = [...text.slice(0, 2 * limit)].slice(0, limit - 1);
  return `${kept.join("")}…`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : nouns}`;
}

/** Replaces each known `{{word}}` in one pass, so a placeholder inside a value stays text. */
export function expand(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (whole, word: string) =>
    Object.hasOwn(values, word) ? (values[word] ?? whole) : whole,
  );
}
