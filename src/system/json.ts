import { decodeUtf8 } from "./text.ts";

export const MAX_DEPTH = 64;

/** A checked value, or the words that complete "it is …" about the input. They never quote it. */
export type Parsed<T> = { value: T; fault?: undefined } | { fault: string; isBadSyntax?: true };

/** Parses JSON that another program printed. */
export function parseJson(input: Buffer | string): Parsed<unknown> {
  const text = typeof input === "string" ? input : decodeUtf8(input);
  if (text === undefined) return { fault: "not valid UTF-8" };
  try {
    const value: unknown = JSON.parse(text);
    return nestsDeeperThan(value, MAX_DEPTH) ? { fault: `nested more than ${MAX_DEPTH} deep` } : { value };
  } catch (error) {
    return { fault: `not valid JSON${position(text, error)}`, isBadSyntax: true };
  }
}

/** The object that `text` holds. Undefined for any other value, and for what is not JSON. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  const json = parseJson(text);
  return json.fault === undefined && isObject(json.value) ? json.value : undefined;
}

function position(text: string, error: unknown): string {
  const offset = faultOffset(text, String(error));
  if (offset === undefined) return "";
  const lines = text.slice(0, offset).split("\n");
  return ` (line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1})`;
}

/** V8 gives an offset or, for a stray token such as NaN, an excerpt that starts ten characters before it. */
function faultOffset(text: string, message: string): number | undefined {
  const excerpt = /, \.\.\."(.+)"(?:\.\.\.)? is not valid JSON$/s.exec(message)?.[1];
  if (excerpt) return text.indexOf(excerpt) + 10;
  const offset = /JSON at position (\d+)/.exec(message)?.[1];
  return offset ? Number(offset) : undefined;
}

export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => nestsDeeperThan(member, depth - 1));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A line of JSON that stays one under `readline`, which on Node 24 also ends a line at these two separators. */
export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
}
