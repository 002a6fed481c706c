import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../system/failure.ts";
import { readBounded } from "../system/files.ts";
import { decodeDocument, MIB } from "../system/text.ts";
import { followZone, isZoneName, zoneWrittenIn } from "./brain-zone.ts";

export const CONFIG_FILE = "bf.yaml";

/** Where a brain's files are, and where its private state is. */
export interface Brain {
  root: string;
  stateDir: string;
  /** Set while `stateDir` is only a guess: why, and the command that settles it. */
  question?: string;
}

/**
 * The brain's real path: the given one, else BF_BRAIN, else the nearest folder upward that has a bf.yaml.
 * Every command and program starts here, so this also puts the process in the brain's time zone.
 */
export function findBrainRoot(given?: string): string {
  const named = given ?? process.env.BF_BRAIN;
  if (named && !isBrain(named)) {
    throw new Failure(
      `${resolve(named)} has no ${CONFIG_FILE}; correct the path, or create a brain there with bf init`,
    );
  }
  const root = named || nearestBrain(process.cwd());
  if (!root) throw new Failure(`no ${CONFIG_FILE} here or above; ${howToReachBrain()}`);
  followZoneOf(root);
  return fs.realpathSync(root);
}

/** Whoever has followed the guide has a brain already, and has only opened a new terminal. */
export function howToReachBrain(): string {
  return isBrain(join(homedir(), "brain"))
    ? "go to your brain with cd ~/brain, or name one with --brain PATH"
    : "go to your brain's folder, name it with --brain PATH, or make one with bf init";
}

/** A mistake in the file is left for whoever loads it to report. */
function followZoneOf(root: string): void {
  try {
    const zone = zoneWrittenIn(decodeDocument(readBounded(join(root, CONFIG_FILE), MIB)));
    if (zone && (zone === process.env.TZ || isZoneName(zone))) followZone(zone);
  } catch {
    // The same goes for a file that cannot be read.
  }
}

export function nearestBrain(folder: string): string | undefined {
  if (isBrain(folder)) return folder;
  return dirname(folder) === folder ? undefined : nearestBrain(dirname(folder));
}

function isBrain(folder: string): boolean {
  return fs.existsSync(join(folder, CONFIG_FILE));
}
