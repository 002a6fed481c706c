import fs from "node:fs";
import { homedir } from "node:os";
import type { Config } from "../../config/schema.ts";
import { isObject } from "../../system/json.ts";
import { userPath } from "../../system/paths.ts";
import { expand } from "../../system/text.ts";
import { reachablePart } from "./folders.ts";

const SCRIPT = /\.(sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php|lua|jar)$/i;

/** The scripts that the commands of bf.yaml name, and its prompts, instructions and skills. Some may not exist. */
export function filesNamedIn(root: string, config: Config): string[] {
  const pathOf = (word: string) => userPath(root, expand(word, { brain: root, home: homedir() }));
  const named = (...keys: string[]) => wordsUnder(keys, config).filter(mayBePath).map(pathOf);
  return [...named("command", "args").filter(isScript), ...named("prompt", "instructions", "skills")];
}

function wordsUnder(keys: string[], value: unknown, isUnder = false): string[] {
  if (typeof value === "string") return isUnder ? [value] : [];
  if (Array.isArray(value) || value instanceof Map)
    return [...value.values()].flatMap((one) => wordsUnder(keys, one, isUnder));
  return isObject(value)
    ? Object.entries(value).flatMap(([key, one]) => wordsUnder(keys, one, keys.includes(key)))
    : [];
}

const mayBePath = (word: string) => /^[^\0\n]{1,255}$/.test(word);

/** Any other argument may be a file that the agent is meant to write. */
function isScript(path: string): boolean {
  // Behind a locked folder it may be one.
  if (!fs.existsSync(path)) return reachablePart(path) !== path;
  const stat = fs.statSync(path);
  return stat.isFile() && (SCRIPT.test(path) || (stat.mode & 0o111) !== 0);
}
