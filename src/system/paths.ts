import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { pathOnDisk } from "./spelling.ts";

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** The reverse of `expandHome`. */
export function abbreviateHome(path: string): string {
  const home = `${homedir()}/`;
  return path.startsWith(home) ? `~/${path.slice(home.length)}` : path;
}

/** Where a path in the settings leads: from `root`, unless it is absolute or starts with `~`. */
export function userPath(root: string, given: string): string {
  return pathOnDisk(sep, resolve(root, expandHome(given)));
}
