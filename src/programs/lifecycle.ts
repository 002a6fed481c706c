import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import type { Brain } from "../config/brain.ts";
import { waitUntil } from "../system/clock.ts";
import { inheritedEnvironment } from "../system/environment.ts";
import { Failure } from "../system/failure.ts";
import { readIfPresent, writeAtomic } from "../system/files.ts";
import { bfScript, nodePath } from "../system/installation.ts";
import { parseObject } from "../system/json.ts";
import { tryLock } from "../system/lock.ts";
import { appendLog, logPath } from "../system/log.ts";
import { endGroup, endOrphans } from "../system/process-groups.ts";
import { identify, isAlive, pidOf } from "../system/process-identity.ts";
import { formatWindow, SECOND, type Window } from "../system/time.ts";
import { mainFile } from "./folder.ts";

// A program that runs by itself is nobody's child. It keeps its own record, and a lock that allows one of it.

export interface ProgramStatus {
  state: "never run" | "running" | "finished" | "failed" | "stopped";
  pid?: number;
  started?: number;
  ended?: number;
  /** Where the window of its last run ends. */
  until?: number;
}

interface StatusFile extends Omit<ProgramStatus, "state" | "pid"> {
  owner?: string;
  code?: number;
  order?: string;
}

interface StartOptions {
  window?: Window;
  /** However often a start with this id is repeated, the program runs once. */
  order?: string;
}

const fileOf = ({ stateDir }: Brain, program: string, kind: "json" | "lock" | "stopped") =>
  join(stateDir, "programs", `${program}.${kind}`);

export const logOf = (program: string) => `program.${program}`;

function readStatusFile(brain: Brain, program: string): StatusFile {
  return parseObject(readIfPresent(fileOf(brain, program, "json")) ?? "") ?? {};
}

export function programStatus(brain: Brain, program: string): ProgramStatus {
  const { owner, code, order: _order, ...times } = readStatusFile(brain, program);
  if (owner === undefined) return { state: "never run" };
  if (code === undefined && isAlive(owner)) return { state: "running", pid: pidOf(owner), ...times };
  if (fs.existsSync(fileOf(brain, program, "stopped"))) return { state: "stopped", ...times };
  return { state: code === 0 ? "finished" : "failed", ...times };
}

/** Makes this process the program's one run, or gives false when there is another, or `order` has had its run. */
export function markRunning(brain: Brain, program: string, until: number, order?: string): boolean {
  const lock = tryLock(fileOf(brain, program, "lock"));
  if (!lock) return false;
  if (order !== undefined && readStatusFile(brain, program).order === order) {
    lock.release();
    return false;
  }
  const record = { owner: identify(process.pid), started: Date.now(), until, order };
  const save = (content: StatusFile) => writeAtomic(fileOf(brain, program, "json"), JSON.stringify(content));
  fs.rmSync(fileOf(brain, program, "stopped"), { force: true });
  save(record);
  process.once("exit", (code) => {
    save({ ...record, ended: Date.now(), code: Number(process.exitCode ?? code) });
    lock.release();
  });
  return true;
}

/** Starts a program in a session of its own, unless it is running, and resolves once it has begun. */
export async function startProgram(brain: Brain, program: string, options: StartOptions = {}) {
  const before = programStatus(brain, program);
  if (before.state === "running") return { started: false, status: before };
  mainFile(brain.root, program);
  const child = spawnDetached(brain, program, options);
  const hasBegun = () => pidOf(readStatusFile(brain, program).owner ?? "") === child.pid;
  await waitUntil(() => hasBegun() || child.exitCode !== null || child.signalCode !== null, 30 * SECOND);
  // One that loses the race against another start exits 0.
  if (!hasBegun() && child.exitCode !== 0) {
    throw new Failure(`program ${program} did not start; see ${logPath(logOf(program))}`);
  }
  return { started: hasBegun(), status: programStatus(brain, program) };
}

function spawnDetached({ root, stateDir }: Brain, program: string, { window, order }: StartOptions) {
  appendLog(root, logOf(program), "");
  const log = fs.openSync(join(root, logPath(logOf(program))), "a", 0o600);
  const { start, end } = window ? formatWindow(window) : { start: undefined, end: undefined };
  const env = {
    ...inheritedEnvironment(stateDir),
    BF_BRAIN: root,
    BF_START: start,
    BF_END: end,
    BF_ORDER: order,
    PWD: root,
  };
  const args = [bfScript, "program", "run", program, "--detached"];
  const child = spawn(nodePath(), args, { cwd: root, env, detached: true, stdio: ["ignore", log, log] });
  fs.closeSync(log);
  child.on("error", () => {}).unref();
  return child;
}

/** Ends a program, and keeps `autostart` from bringing it back. Gives whether it was running. */
export async function stopProgram(brain: Brain, program: string): Promise<boolean> {
  // A run that ended well stays on record as such, since the next window starts from it.
  if (programStatus(brain, program).state === "finished") return false;
  writeAtomic(fileOf(brain, program, "stopped"), "");
  const { owner = "" } = readStatusFile(brain, program);
  if (!isAlive(owner)) return false;
  // One in the foreground may lead no group.
  signal(owner, "SIGTERM");
  await waitUntil(() => !isAlive(owner), 5 * SECOND);
  signal(owner, "SIGKILL");
  await endGroup(pidOf(owner));
  await endOrphans(brain.stateDir);
  return true;
}

function signal(owner: string, name: NodeJS.Signals): void {
  try {
    if (isAlive(owner)) process.kill(pidOf(owner), name);
  } catch (error) {
    if (isAlive(owner)) throw error;
  }
}
