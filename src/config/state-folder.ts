import fs from "node:fs";
import { basename, join, resolve } from "node:path";
import { Failure } from "../system/failure.ts";
import { listFolder, unlessMissing } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { tryLock } from "../system/lock.ts";
import type { Brain } from "./brain.ts";
import { type QueuePast, readQueuePast, saveQueuePast } from "./queue-past.ts";
import { brainName, type Match, matchState, mayHaveRunBefore, questionAbout } from "./state-match.ts";
import {
  inodeOf,
  listStateFolders,
  readId,
  type StateFolder,
  type StateRecord,
  saveIdIfMissing,
  saveRecord,
  stateHome,
} from "./state-records.ts";

// The ways in which a command comes by a brain's state folder. They differ in what they may take over.

/** For reading. It follows a rename, and makes a state folder for a brain that can have none, but takes none over. */
export function openBrain(root: string): Brain {
  const match = matchState(root);
  if (match.state && (match.kind !== "own" || isUpToDate(root, match.state))) return brainOf(root, match);
  return whileLocked(() => {
    const current = matchState(root);
    if (current.kind === "own") return bind(root, current.state, current.state.record);
    return current.kind === "none"
      ? createState(root, current.isCopy ? { isTentative: true } : {})
      : brainOf(root, current);
  });
}

/** Like `openBrain`, but changes nothing. */
export function knownBrain(root: string): Brain | undefined {
  const match = matchState(root);
  return match.state && brainOf(root, match);
}

/** For running things. It takes over the state of a brain that has moved, and refuses to guess. */
export function claimBrain(root: string): Brain {
  const brain = openBrain(root);
  if (brain.question) throw new Failure(`nothing was started, since ${brain.question}`);
  if (matchState(root).kind !== "moved") return brain;
  return whileLocked(() => {
    const { kind, state } = matchState(root);
    return kind === "moved" ? bind(root, state, { formerRoot: state.record?.root }) : brain;
  });
}

/** For watch and update, by which a copy becomes a brain of its own. `tell` hears of that. */
export function claimForUnattended(root: string, tell: (note: string) => void): Brain {
  const brain = claimBrain(root);
  const { state } = matchState(root);
  if (!state?.record?.isTentative) return brain;
  tell(
    "this brain is a copy, and does not have the original's chats and reminders; to take them over, run bf adopt FOLDER",
  );
  return whileLocked(() => bind(root, state));
}

/** The state of a brain that has just been created, whatever stood in its place before. */
export function openNewBrain(root: string, name: string): Brain {
  if (readId(root)) return openBrain(root);
  return whileLocked(() => createState(root, { name }));
}

/** Gives the brain the state of the one that was at `place`, or else the only state that may be its own. */
export function adoptState(root: string, place?: string): Brain {
  return whileLocked(() => {
    const chosen = place === undefined ? soleCandidate(matchState(root)) : stateOfPlace(root, place);
    const lock = tryLock(join(chosen.path, "watch.lock"));
    if (!lock) throw new Failure(`a bf watch is running on ${chosen.path}; stop it first`);
    try {
      const rivals = listStateFolders().filter(({ path, record }) => path !== chosen.path && record?.root === root);
      for (const { path, record } of rivals) if (record) saveRecord(path, { ...record, isSetAside: true });
      const formerRoot = chosen.record?.root;
      return bind(root, chosen, formerRoot === root ? {} : { formerRoot });
    } finally {
      lock.release();
    }
  });
}

/** Settles that no other state is this brain's. */
export function adoptNoState(root: string): Brain {
  return whileLocked(() => {
    const { kind, state } = matchState(root);
    const isOwn = state && (kind === "own" || (state.record?.root === root && state.id === readId(root)));
    return isOwn ? bind(root, state) : createState(root);
  });
}

function soleCandidate(match: Match): StateFolder {
  const [first, second] = match.kind === "guess" ? match.candidates : [match.kind === "moved" && match.state];
  if (match.kind === "guess" && second) throw new Failure(questionAbout(match.candidates));
  if (!first) throw new Failure("no queue is waiting for this brain; to take over another's, run bf adopt PLACE");
  return first;
}

/** `place` is where a brain is or was, or a state folder itself. */
function stateOfPlace(root: string, place: string): StateFolder {
  const path = unlessMissing(() => fs.realpathSync(place)) ?? resolve(place);
  const states = listStateFolders();
  const named = states.find((state) => fs.realpathSync(state.path) === path);
  const recorded = states.filter(({ record }) => record?.root === path && !record.isSetAside);
  const found = named ?? recorded.find(({ id }) => id === readId(root)) ?? (recorded.length === 1 && recorded[0]);
  if (found) return found;
  if (recorded.length === 0)
    throw new Failure(`no brain was last at ${path}; each brain.json in ${stateHome()} names one`);
  throw new Failure(`several brains were at ${path}; name one of ${recorded.map((state) => state.path).join(", ")}`);
}

function brainOf(root: string, match: Exclude<Match, { kind: "none" }>): Brain {
  const brain = { root, stateDir: match.state.path };
  return match.kind === "guess" ? { ...brain, question: questionAbout(match.candidates) } : brain;
}

function isUpToDate(root: string, { record }: StateFolder): boolean {
  return record?.root === root && readId(root) !== undefined;
}

/** Makes the brain and the state folder name each other. */
function bind(root: string, state: StateFolder, kept: Partial<StateRecord> = {}): Brain {
  saveIdIfMissing(root, state.id);
  const id = readId(root);
  const isInName = basename(state.path).startsWith(`${id}-`);
  const name = brainName(root) ?? kept.name;
  saveRecord(state.path, { ...kept, root, inode: inodeOf(root), name, id: isInName ? undefined : id });
  return { root, stateDir: state.path };
}

function createState(root: string, record: Partial<StateRecord> = {}): Brain {
  const past = pastOf(root);
  const id = readId(root) ?? newId().slice(-16);
  const path = join(stateHome(), `${id}-${newId().slice(0, 6)}`);
  const brain = bind(root, { path, id }, record);
  if (past) saveQueuePast(path, past);
  return brain;
}

/** What a brain that gets a new state folder shows of an earlier queue. */
function pastOf(root: string): QueuePast | undefined {
  const id = readId(root);
  // bf writes that file with its first record. Records alone may have been made by hand.
  const hasRun = fs.existsSync(join(root, "memories", ".gitignore"));
  if (!id) return hasRun || matchState(root).kind !== "none" ? "elsewhere" : undefined;
  const others = listStateFolders().filter((state) => state.id === id);
  // A clone has no records, since Git leaves them out. With records and no state, the state was removed or left behind.
  const hasRecords = listFolder(join(root, "memories")).some((name) => !name.startsWith("."));
  if (hasRecords && others.length === 0) return "here";
  return mayHaveRunBefore(root) || others.some(({ path }) => readQueuePast(path)) ? "elsewhere" : undefined;
}

function whileLocked<T>(work: () => T): T {
  fs.mkdirSync(stateHome(), { recursive: true, mode: 0o700 });
  const lock = tryLock(join(stateHome(), "enrol.lock"), 10_000);
  if (!lock) throw new Failure(`another bf is stuck setting up ${stateHome()}; end it and try again`);
  try {
    return work();
  } finally {
    lock.release();
  }
}
