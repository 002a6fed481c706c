import fs from "node:fs";
import { join, sep } from "node:path";

// A Mac stores é as e and an accent, and a keyboard types it as one character. On Linux those are two names.

/** Whether two names read the same. */
export function isSameName(a: string, b: string): boolean {
  return a === b || a.normalize() === b.normalize();
}

/** `join(folder, path)`, with each name as the disk spells it. The exact spelling wins, and stays if nothing is there. */
export function pathOnDisk(folder: string, path: string): string {
  const exact = join(folder, path);
  if (!/[\u0080-\uffff]/.test(path) || fs.existsSync(exact)) return exact;
  const matches = path
    .split(sep)
    .reduce((folders, name) => folders.flatMap((one) => entriesNamed(one, name)), [folder]);
  return matches[0] ?? exact;
}

function entriesNamed(folder: string, name: string): string[] {
  if (/^\.{0,2}$/.test(name)) return [join(folder, name)];
  try {
    return fs.readdirSync(folder).flatMap((entry) => (isSameName(entry, name) ? [join(folder, entry)] : []));
  } catch {
    return [];
  }
}
