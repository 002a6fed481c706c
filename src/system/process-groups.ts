import fs from "node:fs";
import { join } from "node:path";
import { systemClock } from "./clock.ts";
import { listFolder, unlessMissing } from "./files.ts";
import { newId } from "./ids.ts";
import { findGroupWith, identify, isAlive, pidOf, stillNamesItsGroup } from "./process-identity.ts";

const GRACE_AFTER_TERM = 1500;
const GRACE_AFTER_KILL = 200;
const UNNAMED = "tag-";

/** Ends every process of a group: TERM, then KILL for those that ignore it. */
export async function endGroup(pid: number): Promise<void> {
  if (!signalGroup(pid, "SIGTERM") || (await emptiesWithin(pid, GRACE_AFTER_TERM))) return;
  signalGroup(pid, "SIGKILL");
  await emptiesWithin(pid, GRACE_AFTER_KILL);
}

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

async function emptiesWithin(pid: number, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (signalGroup(pid, 0)) {
    if (performance.now() > deadline) return false;
    await systemClock.sleep(5);
  }
  return true;
}

/** A child's entry in the list by which a later process can end its group if we are killed. */
export interface Registration {
  /** For the child's environment, by which it is found if we are killed before `name`. */
  variables: Record<string, string>;
  name(pid: number): void;
  remove(): void;
}

/** Leaves an empty file named `OWNER+CHILD`. It needs no flush, since a power cut ends the child too. */
export function registerGroup(stateDir: string, owner: string): Registration {
  const tag = newId();
  const folder = join(stateDir, "children");
  const fileOf = (child: string) => `${folder}/${owner}+${child}`;
  let file = fileOf(`${UNNAMED}${tag}`);
  try {
    fs.writeFileSync(file, "");
  } catch {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(file, "");
  }
  return {
    variables: { BF_CHILD: tag },
    name(pid) {
      const named = fileOf(identify(pid));
      fs.renameSync(file, named);
      file = named;
    },
    remove: () => unlessMissing(() => fs.unlinkSync(file)),
  };
}

/** Ends the groups whose owners are gone. */
export async function endOrphans(stateDir: string): Promise<void> {
  const folder = join(stateDir, "children");
  const endings = listFolder(folder).map(async (name) => {
    const [owner = "", child = ""] = name.split("+");
    if (isAlive(owner)) return;
    const group = groupOf(child);
    if (group !== undefined && group > 1) await endGroup(group);
    fs.rmSync(join(folder, name), { force: true });
  });
  await Promise.all(endings);
}

function groupOf(child: string): number | undefined {
  if (child.startsWith(UNNAMED)) return findGroupWith(`BF_CHILD=${child.slice(UNNAMED.length)}`);
  return stillNamesItsGroup(child) ? pidOf(child) : undefined;
}
