import fs from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../system/failure.ts";
import { readBounded } from "../../system/files.ts";
import { MIB } from "../../system/text.ts";

/** Whether a path is a folder or lies in it, as both are written. Neither may end in a slash, but for the root. */
export function contains(folder: string, path: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

export function anyContains(folders: string[], path: string): boolean {
  return folders.some((folder) => contains(folder, path));
}

/** Without repeats, and without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && contains(other, path)));
}

/** The real paths of those that can be reached. */
export function existing(paths: string[]): string[] {
  return paths.filter((path) => fs.existsSync(path)).map((path) => fs.realpathSync.native(path));
}

/** The path, or else the folder on the way to it that we may not enter. */
export function reachablePart(path: string): string {
  try {
    fs.statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "EACCES") return reachablePart(dirname(path));
  }
  return path;
}

/** Gives the owner these rights to a folder of theirs, since a command can take them away. */
export function restoreRights(folder: string, rights: number): void {
  try {
    const stat = fs.lstatSync(folder, { throwIfNoEntry: false });
    if (!stat?.isDirectory() || stat.uid !== process.getuid?.()) return;
    if ((stat.mode & rights) !== rights) fs.chmodSync(folder, stat.mode | rights);
  } catch {
    // What we cannot change, no command has.
  }
}

/** Empty for a pipe, a huge file and the like. */
export function textOf(file: string): string {
  try {
    return readBounded(file, MIB).toString();
  } catch {
    return "";
  }
}

export function linkTargetsIn(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return existing(links.map(({ name }) => join(folder, name)));
}

/** None for a folder that cannot be listed. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
