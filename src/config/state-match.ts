import fs from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../system/files.ts";
import { CONFIG_FILE } from "./brain.ts";
import { inodeOf, listStateFolders, readId, recordFile, type StateFolder } from "./state-records.ts";

// Which of the machine's state folders belongs to a brain. Nothing here writes.

export type Match =
  /** It records this place, or this very folder under an earlier name. */
  | { kind: "own"; state: StateFolder }
  /** It is the only one with the brain's id, and its place is empty. A backup copy would look the same. */
  | { kind: "moved"; state: StateFolder }
  /** Only a person knows. `state` serves for reading until they say. */
  | { kind: "guess"; state: StateFolder; candidates: StateFolder[] }
  /** With `isCopy`, a brain with the same id still stands in its place. */
  | { kind: "none"; state?: undefined; isCopy?: boolean };

export function matchState(root: string): Match {
  const id = readId(root);
  const states = listStateFolders(id).filter(({ record }) => !record?.isSetAside);
  const sameId = states.filter((state) => state.id === id);
  const own = sameId.find(({ record }) => record?.root === root);
  if (own) return confirmOwn(root, own, sameId);
  const linked = states.find((state) => state.id === (id ?? state.id) && isLinkedTo(root, state));
  if (linked) return { kind: "own", state: linked };
  return sameId.length > 0 ? matchById(root, sameId) : matchWithoutId(root, id, states);
}

/** Whether its brain has moved to `root`, and left a symbolic link in its place. */
function isLinkedTo(root: string, { record }: StateFolder): boolean {
  return (
    record !== undefined && record.root !== root && fs.existsSync(record.root) && fs.realpathSync(record.root) === root
  );
}

function confirmOwn(root: string, state: StateFolder, sameId: StateFolder[]): Match {
  const inode = inodeOf(root);
  const swapped = state.record?.inode !== inode && sameId.find(({ record }) => record?.inode === inode);
  if (swapped) return { kind: "guess", state, candidates: [state, swapped] };
  const isAbandonedOriginal = (other: StateFolder) => !other.record?.isTentative && isVacated(other);
  const candidates = state.record?.isTentative ? sameId.filter(isAbandonedOriginal) : [];
  return candidates.length > 0 ? { kind: "guess", state, candidates } : { kind: "own", state };
}

function matchById(root: string, sameId: StateFolder[]): Match {
  const vacated = sameId.filter(isVacated);
  const renamed = vacated.find(({ record }) => record?.inode === inodeOf(root));
  if (renamed) return { kind: "own", state: renamed };
  const [only] = vacated;
  if (only?.record && sameId.length === 1) return { kind: "moved", state: only };
  const takenFromHere = sameId.filter(({ record }) => record?.formerRoot === root || record?.inode === inodeOf(root));
  return guessAmong([...new Set([...takenFromHere, ...vacated])]) ?? { kind: "none", isCopy: true };
}

/** The id is gone, as after `git clean`, or no state folder knows it. */
function matchWithoutId(root: string, id: string | undefined, states: StateFolder[]): Match {
  const sameFolder = states.filter(({ record }) => record?.root === root && record.inode === inodeOf(root));
  const [only] = sameFolder;
  if (only && !id && sameFolder.length === 1) return { kind: "own", state: only };
  const leftBehind = id ? [] : states.filter((state) => mayHaveLeft(state, root));
  return guessAmong(sameFolder) ?? guessAmong(leftBehind) ?? { kind: "none" };
}

function guessAmong(states: StateFolder[]): Match | undefined {
  const rank = ({ record }: StateFolder) => Number(record?.isTentative ?? false);
  const ranked = states.toSorted((a, b) => rank(a) - rank(b));
  const [state] = ranked;
  // A copy's state is offered only where there is no better.
  return state && { kind: "guess", state, candidates: ranked.filter((other) => rank(other) === rank(state)) };
}

/** Whether its brain is no longer where it was recorded. */
function isVacated({ id, record }: StateFolder): boolean {
  return !record || !fs.existsSync(join(record.root, CONFIG_FILE)) || (readId(record.root) ?? id) !== id;
}

/** Whether the brain at `root`, which has no id, may be the one that left this state behind. */
function mayHaveLeft(state: StateFolder, root: string): boolean {
  const { record, path } = state;
  if (record?.root !== root && !isVacated(state)) return false;
  const name = record?.name ?? nameIn(join(path, "last-good.yaml"));
  if (name !== undefined && name !== brainName(root)) return false;
  // `mv brain/* new/` leaves the id behind.
  const leftItsId = record !== undefined && readId(record.root) === state.id;
  return leftItsId || record?.inode === inodeOf(root) || mayHaveRunBefore(root);
}

/** Whether it has had records, or may be a clone of a brain that has. */
export function mayHaveRunBefore(root: string): boolean {
  return ["memories", ".git"].some((name) => fs.existsSync(join(root, name)));
}

export function brainName(root: string): string | undefined {
  return nameIn(join(root, CONFIG_FILE));
}

/** Read without a parser, since it is only a hint and must be found in a broken file too. */
function nameIn(file: string): string | undefined {
  return /^name:\s*["']?([\w-]+)/m.exec(readIfPresent(file) ?? "")?.[1];
}

/** What a person is asked when the choice is a guess. */
export function questionAbout(candidates: StateFolder[]): string {
  const [first] = candidates;
  const orNone = "or bf adopt --none to go on without them";
  if (!first || candidates.length > 1) {
    const places = candidates.map(({ path, record }) => record?.root ?? path).join(", ");
    return `this brain may be one of those that were at ${places}; run bf adopt PLACE to take over that one's chats and unfinished work, ${orNone}`;
  }
  const cause = first.record
    ? `this brain may be the one that was last at ${first.record.root}`
    : `${recordFile(first.path)} is damaged, so it is not known whether that folder's queue is this brain's`;
  return `${cause}; run bf adopt to take over its chats and unfinished work, ${orNone}`;
}
