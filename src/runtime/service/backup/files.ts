import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../../../system/failure.ts";
import { unlessMissing } from "../../../system/files.ts";
import { MIB } from "../../../system/text.ts";

const MAX_FILE = 256 * MIB;

interface Listing {
  /** Relative to the base. */
  files: string[];
  /** The symbolic links, in full. */
  skipped: string[];
}

export function isTooLarge(file: string): boolean {
  return (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE;
}

/** What a backup takes from these folders of `base`, at any depth. */
export function filesBelow(base: string, folders: string[]): Listing {
  const listing: Listing = { files: [], skipped: [] };
  for (const folder of folders) addFolder(listing, base, folder);
  return listing;
}

function addFolder(listing: Listing, base: string, folder: string): void {
  const entries = unlessMissing(() => fs.readdirSync(join(base, folder), { withFileTypes: true })) ?? [];
  const names = new Set(entries.map(({ name }) => name));
  const isSidecar = (name: string) => /-(wal|shm|journal)$/.test(name) && names.has(name.replace(/-\w+$/, ""));
  for (const entry of entries) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) addFolder(listing, base, path);
    else if (entry.isSymbolicLink()) listing.skipped.push(join(base, path));
    else if (entry.isFile() && !isSidecar(entry.name)) listing.files.push(path);
  }
}

export function readForBackup(file: string): Buffer {
  if (isTooLarge(file)) {
    throw new Failure(`${file} is over the limit of 256 MiB for one file in a backup; move it away`);
  }
  return fs.readFileSync(file);
}
