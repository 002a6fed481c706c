import fs from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { describe, errorCode, Failure } from "../system/failure.ts";
import { listFolder, readIfPresent, writeAtomic } from "../system/files.ts";
import { parseObject } from "../system/json.ts";

// The two files that tie a brain to its state folder: an id in the brain, and in the state folder, which is named
// `ID-SUFFIX`, a record of where its brain was last seen.

const ID_FILE = ".bf-id";
const RECORD_FILE = "brain.json";

export interface StateRecord {
  root: string;
  /** Identifies the brain's folder across a rename. */
  inode: string;
  /** The brain's id, where that is not the one in the state folder's name. */
  id?: string;
  /** From bf.yaml. It is all that is left to go by when a brain moves without its id. */
  name?: string;
  /** Made for a copy, which may yet turn out to be the original on its way to a new place. */
  isTentative?: boolean;
  /** A person chose another state folder in its place. */
  isSetAside?: boolean;
  /** Where the brain was before it was taken to have moved. */
  formerRoot?: string;
}

export interface StateFolder {
  path: string;
  id: string;
  /** Undefined when the file is damaged. */
  record?: StateRecord;
}

export function stateHome(): string {
  const { XDG_STATE_HOME = "" } = process.env;
  return join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), ".local", "state"), "brainframe");
}

export function recordFile(stateDir: string): string {
  return join(stateDir, RECORD_FILE);
}

/** One that cannot be read is left out, unless it bears `ownId`, so that it stops no other brain. */
export function listStateFolders(ownId?: string): StateFolder[] {
  return listFolder(stateHome()).flatMap((name) => {
    const id = /^([0-9a-f]{16})-/.exec(name)?.[1];
    try {
      return id ? inspect(join(stateHome(), name), id) : [];
    } catch (error) {
      if (errorCode(error) !== "EACCES") throw error;
      if (id !== ownId) return [];
      throw new Failure(`${describe(error)}; fix its owner and permissions`);
    }
  });
}

function inspect(path: string, idInName: string): StateFolder[] {
  // One that is being made, or that a kill left so, holds nothing. Were the record read first, it could appear
  // between the two looks, and pass for damaged.
  if (listFolder(path).every((file) => file.startsWith("."))) return [];
  const record = readRecord(path);
  return [{ path, id: record?.id ?? idInName, record }];
}

function readRecord(stateDir: string): StateRecord | undefined {
  const record = parseObject(readIfPresent(recordFile(stateDir)) ?? "");
  const isWhole = typeof record?.root === "string" && typeof record.inode === "string";
  return isWhole ? (record as unknown as StateRecord) : undefined;
}

export function saveRecord(stateDir: string, record: StateRecord): void {
  fs.mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  writeAtomic(recordFile(stateDir), JSON.stringify(record));
}

export function inodeOf(root: string): string {
  const { ino, birthtimeMs } = fs.statSync(root);
  return `${ino}@${birthtimeMs}`;
}

export function readId(root: string): string | undefined {
  return readIfPresent(join(root, ID_FILE))?.match(/\b[0-9a-f]{16}\b/)?.[0];
}

/** An id is never replaced: copies share it, and a sync client would carry a new one back to the original. */
export function saveIdIfMissing(root: string, id: string): void {
  if (readId(root)) return;
  writeAtomic(join(root, ID_FILE), `# This id ties the brain to its queue. Keep the file.\n${id}\n`, { mode: 0o644 });
}
