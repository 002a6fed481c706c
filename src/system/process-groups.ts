import fs from "node:fs";
import { join } from "node:path";
import { systemClock } from "./clock.ts";
import { listFolder } from "./files.ts";
import { identify, isAlive, pidOf, stillNamesItsGroup } from "./process-identity.ts";

const GRACE_AFTER_TERM = 1500;
const GRACE_AFTER_KILL = 200;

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

/**
 * Leaves an empty file named `OWNER+CHILD`, by which a later process can end the child's group if we are killed.
 * It needs no flush, since a power cut ends the child too. Returns the function that removes it.
 */
export function registerGroup(stateDir: string, owner: string, pid: number): () => void {
  const file = join(stateDir, "children", `${owner}+${identify(pid)}`);
  fs.mkdirSync(join(stateDir, "children"), { recursive: true });
  fs.writeFileSync(file, "");
  return () => fs.rmSync(file, { force: true });
}

/** Ends the groups whose owners are gone. */
export async function endOrphans(stateDir: string): Promise<void> {
  const folder = join(stateDir, "children");
  const endings = listFolder(folder).map(async (name) => {
    const [owner = "", child = ""] = name.split("+");
    if (isAlive(owner)) return;
    if (pidOf(child) > 1 && stillNamesItsGroup(child)) await endGroup(pidOf(child));
    fs.rmSync(join(folder, name), { force: true });
  });
  await Promise.all(endings);
}
