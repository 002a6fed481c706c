import fs from "node:fs";
import { isRecordName, MEMORIES } from "../records/store.ts";
import { type Index, recall, remember } from "./index-file.ts";
import { isNoteName, isSearchedFolder } from "./paths.ts";

// What the brain holds right now, found with as few looks at the disk as will notice every change.

/** The records of a source, named `memories/SOURCE#`, or the notes of a folder, named by its path and a slash. */
export interface Shelf {
  name: string;
  source?: string;
  stamp: string;
  /** The stamp of each file, by name. */
  files(): Map<string, string>;
}

interface Entry {
  name: string;
  isFolder: boolean;
}

/** Ends the stamp of something that could change again without its times changing. It never matches. */
const UNSETTLED = "?";

export function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = fs.lstatSync(path);
    const granularity = ctimeMs % 1000 === 0 ? 2000 : 20;
    const isFresh = Math.abs(Date.now() - ctimeMs) < granularity;
    return `${ino} ${size} ${Math.floor(ctimeMs)}${isFresh ? UNSETTLED + process.hrtime.bigint() : ""}`;
  } catch {
    return "unreadable";
  }
}

/** The path of a file on a shelf. */
export function pathOn(shelf: string, name: string): string {
  return `${shelf.replace(/#$/, "/")}${name}`;
}

export function surveyShelves(root: string, index: Index, lowSources: string[], onFault: (fault: string) => void) {
  const shelves: Shelf[] = [];

  function visit(folder: string): void {
    const source = folder.startsWith(`${MEMORIES}/`) ? /^[^/]+\/([^/:]+)\/$/.exec(folder)?.[1] : undefined;
    const entries = source ? visitSource(folder, source) : entriesOf(`${root}/${folder}`);
    const notes = entries.filter(({ isFolder }) => !isFolder).map(({ name }) => name);
    if (notes.length > 0) shelves.push(shelfOfNotes(root, folder, notes));
    for (const { name, isFolder } of entries) {
      if (isFolder && isSearchedFolder(folder + name)) tryVisit(`${folder}${name}/`);
    }
  }

  /** Records are replaced by rename, so an unchanged folder need not even be listed. */
  function visitSource(folder: string, source: string): Entry[] {
    const path = `${root}/${folder}`;
    const priority = lowSources.includes(source) ? " low" : "";
    const stamp = stampOf(path) + priority;
    const names = () => fs.readdirSync(path).filter(isRecordName);
    const files = () => new Map(names().map((name) => [name, stampOf(path + name) + priority]));
    const entries = recall<Entry[]>(index, folder, stamp) ?? remember(index, folder, stamp, entriesOf(path));
    shelves.push({ name: `${MEMORIES}/${source}#`, source, stamp, files });
    return entries;
  }

  function tryVisit(folder: string): void {
    try {
      visit(folder);
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      onFault(`${folder} cannot be listed`);
    }
  }

  tryVisit("");
  return shelves;
}

/** A note is edited in place, so each is looked at on every call. */
function shelfOfNotes(root: string, folder: string, names: string[]): Shelf {
  // A date without a time is local, so a note's time depends on the zone.
  const zone = new Date(0).getTimezoneOffset();
  const stamps = names.map((name) => stampOf(`${root}/${folder}${name}`));
  const files = () => new Map(names.map((name, at) => [name, `${stamps[at]} ${zone}`]));
  return { name: folder, stamp: `${zone} ${names.join("/")} ${stamps.join()}`, files };
}

/** The notes and folders in a folder. Links are neither, so none is followed. */
function entriesOf(path: string): Entry[] {
  return fs
    .readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.name[0] !== "." && (entry.isDirectory() || (entry.isFile() && isNoteName(entry.name))))
    .map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
}
