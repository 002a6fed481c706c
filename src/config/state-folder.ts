import fs from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { Failure } from "../system/failure.ts";
import { listFolder, readIfPresent, writeAtomic } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { tryLock } from "../system/lock.ts";
import type { Brain } from "./brain.ts";

// A brain holds an id, and each state folder `ID-SUFFIX` holds the place where its brain was last seen.
// Copies share the id, which is never rewritten: a sync client would carry the new one back to the original.

const ID_FILE = ".bf-id";
const PLACE_FILE = "brain.json";

interface Place {
  root: string;
  inode: string;
}

type Known = Place & Pick<Brain, "stateDir">;

/** Finds the brain's state folder, following a rename, and creates one for a new or copied brain. */
export function openBrain(root: string): Brain {
  return knownBrain(root) ?? enrol(root);
}

/** Like `openBrain`, but changes nothing. */
export function knownBrain(root: string): Brain | undefined {
  const known = statesOf(readId(root)).find((state) => state.root === root);
  return known && { root, stateDir: known.stateDir };
}

function enrol(root: string): Brain {
  fs.mkdirSync(stateHome(), { recursive: true, mode: 0o700 });
  const lock = tryLock(join(stateHome(), "enrol.lock"), 10_000);
  if (!lock) throw new Failure(`another bf is stuck setting up ${stateHome()}; end it and try again`);
  try {
    return knownBrain(root) ?? claimStateFolder(root);
  } finally {
    lock.release();
  }
}

function claimStateFolder(root: string): Brain {
  const id = readId(root) ?? writeId(root);
  const place: Place = { root, inode: inodeOf(root) };
  const stateDir = stateBeforeMove(id, place) ?? join(stateHome(), `${id}-${newId().slice(0, 6)}`);
  fs.mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  writeAtomic(join(stateDir, PLACE_FILE), JSON.stringify(place));
  return { root, stateDir };
}

function stateBeforeMove(id: string, place: Place): string | undefined {
  const states = statesOf(id);
  const vacated = states.filter((state) => readId(state.root) !== id);
  const renamed = vacated.find((state) => state.inode === place.inode);
  // A move to another disk changes the inode. But while some holder of the id is still in place, this is its copy.
  const moved = vacated.length === states.length ? vacated[0] : undefined;
  return (renamed ?? moved)?.stateDir;
}

function statesOf(id: string | undefined): Known[] {
  const names = id ? listFolder(stateHome()).filter((name) => name.startsWith(`${id}-`)) : [];
  return names.flatMap((name) => {
    const stateDir = join(stateHome(), name);
    const place = readIfPresent(join(stateDir, PLACE_FILE));
    return place ? [{ ...(JSON.parse(place) as Place), stateDir }] : [];
  });
}

function inodeOf(root: string): string {
  const { ino, birthtimeMs } = fs.statSync(root);
  return `${ino}@${birthtimeMs}`;
}

function readId(root: string): string | undefined {
  return readIfPresent(join(root, ID_FILE))?.match(/\b[0-9a-f]{16}\b/)?.[0];
}

function writeId(root: string): string {
  const id = newId().slice(-16);
  const text = `# This id ties the brain to its queue. Keep the file.\n${id}\n`;
  writeAtomic(join(root, ID_FILE), text, { mode: 0o644 });
  return id;
}

function stateHome(): string {
  const { XDG_STATE_HOME = "" } = process.env;
  return join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), ".local", "state"), "brainframe");
}
