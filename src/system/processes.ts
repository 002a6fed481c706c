import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Readable, Transform } from "node:stream";
import { finished } from "node:stream/promises";
import { type Child, type Ending, NotStarted, startChild } from "./child.ts";
import { inheritedEnvironment } from "./environment.ts";
import { type Fault, isShortage, partsOf, systemFault, withParts } from "./failure.ts";
import { appendLog, logPath, noteInLog } from "./log.ts";
import { ownDepth } from "./nesting.ts";
import { endOrphans, registerGroup } from "./process-groups.ts";
import { identify, isAlive } from "./process-identity.ts";
import { expand } from "./text.ts";
import { formatWindow, SECOND, type Window } from "./time.ts";
import { startDeadline } from "./timeout.ts";

/** A command from bf.yaml, with what it is told about its run. */
export interface Command {
  /** The sensor, routine, assistant or channel that it belongs to. */
  program: string;
  argv: string[];
  window: Window;
  /** Names the log that gets its stderr. */
  log: string;
  /** Names its BF_STATE_DIR. */
  state: string;
  /** The brain, unless given. */
  cwd?: string;
  variables?: Record<string, string>;
  /** Variables that it must not inherit. */
  withheld?: string[];
  /** Placeholders beyond those of every command. */
  placeholders?: Record<string, string>;
  /** Its arguments hold no placeholders, whatever they look like. */
  isLiteral?: boolean;
  /** Sees what goes to its log. */
  onStderr?(chunk: Buffer): void;
}

export interface FiniteCommand extends Command {
  /** When false, bf does not stay alive for it. */
  holdsOpen?: boolean;
  stdin?: string | Readable;
  /** In seconds. */
  timeout: number;
  /** While it is true, the timeout stands still. */
  isPaused?(): boolean;
  maxBytes: number;
  /** Its output passes through this before it is counted and kept. */
  filter?: Transform;
}

export interface Exit {
  /** False when nothing ran, so nothing can have acted. */
  started: boolean;
  stdout: Buffer;
  /** Completes "the command …". Absent after a clean exit. */
  error?: string;
  parts?: Fault;
  /** Absent too when it never started. */
  code?: Ending["code"];
  /** It could not start for want of something that comes back, such as file descriptors. */
  isShortage?: boolean;
  /** Why we ended it, if we did. */
  stop?: "max_bytes" | "timeout" | "signal";
}

/** The one way to the operating system's processes. */
export interface Processes {
  /** This process, as the owner of work. */
  self: string;
  isAlive(owner: string): boolean;
  /** Ends the children that killed owners left behind. */
  endOrphans(): Promise<void>;
  start(command: Command): Promise<Child>;
  /** Never rejects. */
  run(command: FiniteCommand, signal: AbortSignal): Promise<Exit>;
}

export function notStarted(error: unknown): Exit {
  // A shortage names a new temporary file at each try, and each new wording would be told to the owner again.
  const why = (isShortage(error) && systemFault(error)) || partsOf(error);
  const cause = error instanceof NotStarted ? error.message : `could not start: ${why.cause}`;
  return { started: false, stdout: Buffer.alloc(0), ...withParts({ ...why, cause }), isShortage: isShortage(error) };
}

export function stateFolderOf(stateDir: string, name: string): string {
  return join(stateDir, "state", name);
}

export function systemProcesses({ root, stateDir }: { root: string; stateDir: string }): Processes {
  const self = identify(process.pid);
  let inherited: NodeJS.ProcessEnv | undefined;

  async function start(command: Command): Promise<Child> {
    const { start, end } = formatWindow(command.window);
    const placeholders = { brain: root, home: homedir(), start, end, ...command.placeholders };
    const stateFolder = stateFolderOf(stateDir, command.state);
    const ours = {
      PWD: command.cwd ?? root,
      BF_BRAIN: root,
      BF_STATE_DIR: stateFolder,
      BF_PROGRAM: command.program,
      BF_START: start,
      BF_END: end,
      BF_DEPTH: String(ownDepth() + 1),
    };
    fs.mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
    inherited ??= inheritedEnvironment(stateDir);
    // TZ follows the brain's zone, which can change while we run.
    const env: NodeJS.ProcessEnv = { ...inherited, TZ: process.env.TZ };
    for (const name of command.withheld ?? []) env[name] = undefined;
    const registration = registerGroup(stateDir, self);
    return startChild({
      argv: command.isLiteral ? command.argv : command.argv.map((arg) => expand(arg, placeholders)),
      cwd: command.cwd ?? root,
      env: Object.assign(env, ours, command.variables, registration.variables),
      onStderr(chunk) {
        appendLog(root, command.log, chunk);
        command.onStderr?.(chunk);
      },
      registration,
    });
  }

  async function run(command: FiniteCommand, signal: AbortSignal): Promise<Exit> {
    const exit = await start(command).then((child) => supervise(child, command, signal), notStarted);
    if (!exit.error) return exit;
    noteInLog(root, command.log, `the command ${exit.error}`);
    return exit.started
      ? { ...exit, ...withParts({ cause: exit.error, remedy: `see ${logPath(command.log)}` }) }
      : exit;
  }

  return { self, isAlive, endOrphans: () => endOrphans(stateDir), start, run };
}

async function supervise(child: Child, command: FiniteCommand, signal: AbortSignal): Promise<Exit> {
  const chunks: Buffer[] = [];
  const tooMuch = `printed more than its max_bytes of ${command.maxBytes}`;
  let size = 0;
  let stop: Exit["stop"];
  const stopFor = (cause: Exit["stop"], reason: string) => {
    stop ??= cause;
    child.stop(reason);
  };
  const { filter } = command;
  const output = filter ? child.stdout.pipe(filter, { end: false }) : child.stdout;
  output.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= command.maxBytes) return void chunks.push(chunk);
    stopFor("max_bytes", tooMuch);
    child.stdout.destroy();
  });
  // One that has exited is only being cleaned up after, and its result counts.
  const cutOff = (cause: Exit["stop"], reason: string) => child.hasExited() || stopFor(cause, reason);
  const interrupt = () => cutOff("signal", "was interrupted");
  const timeOut = () => cutOff("timeout", `timed out after ${command.timeout} s`);
  const { isPaused, holdsOpen = true } = command;
  const cancelDeadline = startDeadline(command.timeout * SECOND, timeOut, { isPaused, holdsOpen });
  if (!holdsOpen) child.holdOpen(false);
  signal.addEventListener("abort", interrupt);
  if (signal.aborted) interrupt();
  if (typeof command.stdin === "object") command.stdin.pipe(child.stdin);
  else child.stdin.end(command.stdin);

  const ending = await child.ended;
  cancelDeadline();
  signal.removeEventListener("abort", interrupt);
  if (filter) await finished(filter.end());
  const error = stop === "max_bytes" ? tooMuch : ending?.reason;
  return { started: true, stdout: Buffer.concat(chunks), error, code: ending?.code, stop };
}
