import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { isNoteName, isSearchedFolder } from "./paths.ts";

const REMEDY = "move what it leads to into the brain and link to it from outside, or start the link's name with a dot";

/** What to say about a symbolic link, unless search misses nothing by not following it. */
export function linkWarning(root: string, path: string): string | undefined {
  if (!isSearchedFolder(path)) return undefined;
  const link = join(root, path);
  if (!fs.existsSync(link)) return `${path} is a link that leads nowhere; mend or remove it`;
  const isFolder = fs.statSync(link).isDirectory();
  if (!isFolder && !isNoteName(path)) return undefined;
  const target = relative(root, fs.realpathSync.native(link));
  const isCovered = isFolder ? isSearched(target || ".") : isNoteName(target) && isSearched(dirname(target));
  return isCovered ? undefined : `${path} is a link, which search does not follow; ${REMEDY}`;
}

function isSearched(folder: string): boolean {
  return folder === "." || (isSearchedFolder(folder) && isSearched(dirname(folder)));
}
