import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { describe, errorCode, Failure, isShortage } from "./failure.ts";
import { endGroup, type Registration } from "./process-groups.ts";

// A helper that left the group can hold a pipe open for ever. What the child itself wrote is read well within this.
const DRAIN_MS = 200;

export interface Launch {
  argv: string[];
  cwd: string;
  /** With the registration's variables in it. */
  env: NodeJS.ProcessEnv;
  onStderr(chunk: Buffer): void;
  registration: Registration;
}

/** How a child ended, unless it exited with 0 by itself. */
export interface Ending {
  /** With another status, by someone else's signal, or by `stop`. */
  code: "exited" | "killed" | "stopped";
  /** Completes "the command …". */
  reason: string;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  /** Resolves once the child and its group are gone. */
  ended: Promise<Ending | undefined>;
  /** Ends the whole group. The first `reason` given becomes that of its ending. */
  stop(reason: string): void;
  hasExited(): boolean;
  /** A child holds this process open unless told not to. */
  holdOpen(holds: boolean): void;
}

/** A child that will not start as it is. A shortage is thrown as it comes, since it may pass. */
export class NotStarted extends Failure {
  constructor(cause: string) {
    super(`could not start: ${cause}`);
  }
}

/** Starts a child in a process group of its own. Rejects when nothing was started. */
export async function startChild(launch: Launch): Promise<Child> {
  const { registration } = launch;
  const child = await spawnDetached(launch).catch((error) => {
    registration.remove();
    throw error;
  });
  const pid = child.pid as number;
  let stopReason: string | undefined;
  let groupEnded: Promise<void> | undefined;

  function stop(reason: string) {
    stopReason ??= reason;
    groupEnded ??= endGroup(pid);
  }

  async function waitForEnd(): Promise<Ending | undefined> {
    const closed = once(child, "close");
    const [status, signal] = await once(child, "exit");
    groupEnded ??= endGroup(pid);
    await groupEnded;
    // A reader that is behind keeps the pipes, unless the child was stopped: it may have messages left to read.
    const mayAbandon = () => stopReason !== undefined || child.stdout.readableLength === 0;
    const abandonPipes = setInterval(() => setImmediate(() => mayAbandon() && closePipes(child)), DRAIN_MS);
    await closed;
    clearInterval(abandonPipes);
    registration.remove();
    if (stopReason !== undefined) return { code: "stopped", reason: stopReason };
    if (signal) return { code: "killed", reason: `was killed by ${signal}` };
    return status === 0 ? undefined : { code: "exited", reason: `exited with status ${status}` };
  }

  function holdOpen(holds: boolean) {
    const pipes = [child.stdin, child.stdout, child.stderr] as Socket[];
    for (const handle of [child, ...pipes]) handle[holds ? "ref" : "unref"]();
  }

  // A child is free to ignore its input.
  child.stdin.on("error", () => {});
  child.stderr.on("data", launch.onStderr);
  try {
    registration.name(pid);
  } catch (error) {
    stop(`was stopped: ${describe(error)}`);
  }
  const hasExited = () => child.exitCode !== null || child.signalCode !== null;
  return { stdin: child.stdin, stdout: child.stdout, ended: waitForEnd(), stop, hasExited, holdOpen };
}

function closePipes(child: ChildProcessWithoutNullStreams): void {
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
}

async function spawnDetached({ argv, cwd, env }: Launch): Promise<ChildProcessWithoutNullStreams> {
  const [program = "", ...args] = argv;
  if (args.some((arg) => arg.includes("\0"))) {
    throw new NotStarted("an argument cannot contain a NUL character; pass the text on standard input");
  }
  try {
    const child = spawn(program, args, { cwd, env, detached: true });
    if (child.pid === undefined) await once(child, "spawn");
    return child;
  } catch (error) {
    throw isShortage(error) ? error : new NotStarted(whyNotStarted(program, error));
  }
}

function whyNotStarted(program: string, error: unknown): string {
  switch (errorCode(error)) {
    case "ENOENT":
      return `${program} was not found; install it, or correct the command in bf.yaml`;
    case "EACCES":
      return `${program} is not executable; run chmod +x on it`;
    case "E2BIG":
      return "its arguments are too long for the system; pass the text on standard input";
    default:
      return describe(error);
  }
}
