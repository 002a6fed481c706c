import fs from "node:fs";
import { dirname, relative } from "node:path";
import { fileAt, type OutsideFolder, pathBelow } from "./outside.ts";
import { isNoteName, isSearchedFolder } from "./paths.ts";

const REMEDY = "move what it leads to into the brain, or list its folder under notes.read in bf.yaml";

/** What to say about a symbolic link, unless search misses nothing by not following it. */
export function linkWarning(brain: { root: string; outside: OutsideFolder[] }, path: string): string | undefined {
  const link = fileAt(brain, path);
  if (!fs.existsSync(link)) return `${path} is a link that leads nowhere; fix or remove it`;
  const isFolder = fs.statSync(link).isDirectory();
  if (!isFolder && !isNoteName(path)) return undefined;
  const real = fs.realpathSync.native(link);
  const holder = brain.outside.find((folder) => folder.real && pathBelow(folder.real, real) !== undefined);
  const target = relative(holder?.real ?? brain.root, real);
  const isCovered = isFolder ? isSearched(target || ".") : isNoteName(target) && isSearched(dirname(target));
  return isCovered ? undefined : `${path} is a link, which search does not follow; ${REMEDY}`;
}

function isSearched(folder: string): boolean {
  return folder === "." || (isSearchedFolder(folder) && isSearched(dirname(folder)));
}
