import fs from "node:fs";
import { join } from "node:path";

/** Whether a path is a folder or lies in it, as both are written. */
export function contains(folder: string, path: string): boolean {
  return join(path, "/").startsWith(join(folder, "/"));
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

/** None for a folder that cannot be listed. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
