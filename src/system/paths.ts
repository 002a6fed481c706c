import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { pathOnDisk } from "./spelling.ts";

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** Where a path in the settings leads: from `root`, unless it is absolute or starts with `~`. */
export function userPath(root: string, given: string): string {
  return pathOnDisk(sep, resolve(root, expandHome(given)));
}
