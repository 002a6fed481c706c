import { decodeUtf8 } from "./text.ts";

export const MAX_DEPTH = 64;

/** A checked value, or the words that complete "it is …" about the input. They never quote it. */
export type Parsed<T> = { value: T; fault?: undefined } | { fault: string };

/** Parses JSON that another program printed. */
export function parseJson(input: Buffer | string): Parsed<unknown> {
  const text = typeof input === "string" ? input : decodeUtf8(input);
  if (text === undefined) return { fault: "not valid UTF-8" };
  try {
    const value: unknown = JSON.parse(text);
    return nestsDeeperThan(value, MAX_DEPTH) ? { fault: `nested more than ${MAX_DEPTH} deep` } : { value };
  } catch (error) {
    return { fault: `not valid JSON${position(text, error)}` };
  }
}

function position(text: string, error: unknown): string {
  const offset = /at position (\d+)/.exec(String(error))?.[1];
  return offset ? ` (line ${text.slice(0, Number(offset)).split("\n").length})` : "";
}

export function nestsDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => nestsDeeperThan(member, depth - 1));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
