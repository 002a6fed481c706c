import * as z from "zod";
import { checkSettings } from "../config/check-settings.ts";
import { Failure } from "../system/failure.ts";
import { newId, sha256 } from "../system/ids.ts";

// What a call and a send have in common. Both may come from plain JavaScript, so nothing is taken on trust.

/** An id from a chat service is often a number. */
export const label = z.union([z.string().min(1), z.number().transform(String)], "must be text");

export function requireText(callee: string, text: unknown): void {
  if (typeof text === "string" && text.trim() !== "") return;
  throw new Failure(`${callee}: the text must be a string, and not empty`);
}

export function checked<T>(callee: string, schema: z.ZodType<T>, options: unknown): T {
  const { settings, findings } = checkSettings(schema, options ?? {});
  if (settings) return settings;
  const [finding] = findings;
  throw new Failure(`${callee}: ${finding?.path.join(".") || "the options"}: ${finding?.message}`);
}

/** A key becomes the id, so a repeat finds the first one. */
export function idFor(key: string | undefined, ...scope: string[]): string {
  return key === undefined ? newId() : sha256(JSON.stringify([...scope, key])).slice(0, 32);
}
