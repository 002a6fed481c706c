import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Child, startChild } from "./child.ts";
import { inheritedEnvironment } from "./environment.ts";
import { describe } from "./failure.ts";
import { appendLog, logPath, noteInLog } from "./log.ts";
import { endOrphans, registerGroup } from "./process-groups.ts";
import { identify, isAlive } from "./process-identity.ts";
import { expand } from "./text.ts";
import { formatWindow, SECOND, type Window } from "./time.ts";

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
}

export interface FiniteCommand extends Command {
  stdin?: string;
  /** In seconds. */
  timeout: number;
  maxBytes: number;
}

export interface Exit {
  /** False when nothing ran, so nothing can have acted. */
  started: boolean;
  stdout: Buffer;
  /** Completes "the command …". Absent after a clean exit. */
  error?: string;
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
    const ours = { BF_BRAIN: root, BF_PROGRAM: command.program, BF_START: start, BF_END: end };
    fs.mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
    inherited ??= inheritedEnvironment(stateDir);
    const withheld = Object.fromEntries(command.withheld?.map((name) => [name, undefined]) ?? []);
    return startChild({
      argv: command.isLiteral ? command.argv : command.argv.map((arg) => expand(arg, placeholders)),
      cwd: command.cwd ?? root,
      env: { ...inherited, ...withheld, ...ours, PWD: root, BF_STATE_DIR: stateFolder, ...command.variables },
      onStderr: (chunk) => appendLog(root, command.log, chunk),
      registration: registerGroup(stateDir, self),
    });
  }

  async function run(command: FiniteCommand, signal: AbortSignal): Promise<Exit> {
    const exit = await start(command).then(
      (child) => supervise(child, command, signal),
      (error): Exit => ({ started: false, stdout: Buffer.alloc(0), error: describe(error) }),
    );
    if (!exit.error) return exit;
    noteInLog(root, command.log, `the command ${exit.error}`);
    return exit.started ? { ...exit, error: `${exit.error}; see ${logPath(command.log)}` } : exit;
  }

  return { self, isAlive, endOrphans: () => endOrphans(stateDir), start, run };
}

async function supervise(child: Child, command: FiniteCommand, signal: AbortSignal): Promise<Exit> {
  const chunks: Buffer[] = [];
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= command.maxBytes) return void chunks.push(chunk);
    child.stop(`printed more than its max_bytes of ${command.maxBytes}`);
    child.stdout.destroy();
  });
  const interrupt = () => child.stop("was interrupted");
  const timer = setTimeout(() => child.stop(`timed out after ${command.timeout} s`), command.timeout * SECOND);
  signal.addEventListener("abort", interrupt);
  if (signal.aborted) interrupt();
  child.stdin.end(command.stdin);

  const error = await child.ended;
  clearTimeout(timer);
  signal.removeEventListener("abort", interrupt);
  return { started: true, stdout: Buffer.concat(chunks), error };
}
