import { Failure } from "../../system/failure.ts";
import { parseIsoTime } from "../../system/time.ts";
import { InvalidValue, type Note, rawValue } from "./frontmatter.ts";

/** Typed reading of a note's keys. A missing or wrong value throws a Failure that completes "the note …". */
export class Fields {
  readonly #note: Note;

  constructor(note: Note) {
    this.#note = note;
  }

  optional(key: string): string | undefined {
    const value = this.#raw(key);
    if (Array.isArray(value)) throw new InvalidValue(key, `has a list for ${key}, which must be text`);
    return value || undefined;
  }

  text(key: string): string {
    return this.optional(key) ?? missing(key);
  }

  list(key: string): string[] {
    const value = this.#raw(key) ?? [];
    return Array.isArray(value) ? value : [value];
  }

  oneOf<Choice extends string>(key: string, choices: readonly Choice[], fallback?: Choice): Choice {
    const value = this.optional(key)?.toLowerCase() ?? fallback ?? missing(key);
    const choice = choices.find((one) => one === value);
    if (choice === undefined) throw new InvalidValue(key, `must have ${choices.join(" or ")} for ${key}`);
    return choice;
  }

  number(key: string): number {
    const value = Number(this.optional(key) ?? 0);
    if (!Number.isFinite(value) || value < 0) throw new InvalidValue(key, `must have a number for ${key}`);
    return value;
  }

  optionalTime(key: string): number | undefined {
    const text = this.optional(key);
    const time = parseVaultTime(text ?? "");
    if (text !== undefined && time === undefined) throw new InvalidValue(key, `must have an ISO 8601 time for ${key}`);
    return time;
  }

  time(key: string): number {
    return this.optionalTime(key) ?? missing(key);
  }

  /** Early releases wrote the computed keys without their underscore. */
  #raw(key: string) {
    return rawValue(this.#note, key) ?? (key.startsWith("_") ? rawValue(this.#note, key.slice(1)) : undefined);
  }
}

function missing(key: string): never {
  throw new Failure(`has no ${key}`);
}

/** A vault's times are UTC, also where an editor has dropped the Z. */
export function parseVaultTime(text: string): number | undefined {
  if (text.endsWith("Z")) return parseIsoTime(text);
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return parseIsoTime(`${text}T00:00Z`);
  return parseIsoTime(/:\d\d(\.\d+)?$/.test(text) && !/[+-]\d\d:\d\d$/.test(text) ? `${text}Z` : text);
}

export function vaultTime(time: number): string {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

export function dayOf(time: number): string {
  return vaultTime(time).slice(0, 10);
}
