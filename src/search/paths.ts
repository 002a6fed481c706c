import fs from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { Failure } from "../system/failure.ts";

// Which paths of a brain may be read, and which of those are searched. All are relative, with slashes.

const LOGS = /^(logs|Brain\/log)(\/|$)/i;
const UNSEARCHED = /^(prompts|programs|attachments|Brain\/inbox)$|(^|\/)node_modules$/;
const OUT_OF_REACH =
  "that ref is absolute, or leads outside the brain, to a dot file or to a log; give a path within it, such as notes/plan.md";

export function isNoteName(name: string): boolean {
  return /\.(md|markdown)$/i.test(name);
}

export function isReadable(path: string): boolean {
  return !isAbsolute(path) && !/(^|\/)\.|\0/.test(path) && !LOGS.test(path);
}

export function isSearchedFolder(path: string): boolean {
  return isReadable(path) && !UNSEARCHED.test(path);
}

/** The file or folder at `path`, or undefined. Throws a Failure when it, or where its links lead, may not be read. */
export function locate(root: string, path: string): { file: string; isFolder: boolean } | undefined {
  if (!isReadable(path)) throw new Failure(OUT_OF_REACH);
  if (!fs.existsSync(join(root, path))) return undefined;
  const file = fs.realpathSync.native(join(root, path));
  if (!isReadable(relative(root, file))) throw new Failure(OUT_OF_REACH);
  return { file, isFolder: fs.statSync(file).isDirectory() };
}
