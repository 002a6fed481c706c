import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Brain } from "../config/brain.ts";
import { readIfPresent, writeAtomic } from "../system/files.ts";

/** The same on every start, so that an open page and a bookmark outlast a restart. Deleting the file renews it. */
export function consoleToken({ stateDir }: Brain): string {
  const file = join(stateDir, "console.token");
  const known = readIfPresent(file)?.trim() ?? "";
  if (/^[\w-]{32,}$/.test(known)) return known;
  const token = randomBytes(24).toString("base64url");
  writeAtomic(file, `${token}\n`);
  return token;
}

export function consoleAddress(port: number, token: string | undefined): string {
  return `http://127.0.0.1:${port}/${token === undefined ? "" : `?token=${token}`}`;
}
