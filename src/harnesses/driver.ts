import type { Brain } from "../config/brain.ts";
import type { Usage } from "../queue/bodies.ts";
import type { Exit, FiniteCommand } from "../system/processes.ts";
import type { TurnFile } from "./files.ts";
import type { HarnessEvent, Owner, TurnClient, TurnSpec, UncheckedReply } from "./harness.ts";
import type { HarnessError } from "./outage.ts";
import type { OwnSetup } from "./own-setup.ts";
import type { SandboxPolicy } from "./sandbox/policy.ts";

/** How one kind of harness is started and understood. */
export interface Driver {
  can: Capabilities;
  /** Completes "on this machine, …" for an owner whose login has expired. */
  signIn: string;
  /** Whether the dollars that it reports are charged here. Under a subscription they are what the API would cost. */
  isBilled?(): boolean;
  /** Of Read, Write, Edit, Bash, WebSearch and WebFetch, those for which it has no tool. A new brain names none. */
  lacks?: string[];
  /** Throws a Failure for an entry that the harness cannot keep to. `tools` holds those of `ask` too. */
  checkTools(tools: string[], ask: string[]): void;
  /** Throws a Failure for an argument that would undo what the driver has set. */
  checkArgs?(args: string[]): void;
  /** Throws a Failure for an entry whose calls would pass by a program's tool hooks. */
  checkHookedTools?(tools: string[]): void;
  /** Throws a Failure, which says what to install, unless it can enforce a sandbox on this machine. */
  requireSandbox(): void;
  /** Throws only while the prompt has gone nowhere. Without it, a one-shot turn gets a session of its own. */
  run?(turn: DrivenTurn, launch: Launcher): Promise<HarnessExit>;
  /** Gets the output whatever the exit code was. Never throws. */
  read?(stdout: string, client: TurnClient): HarnessOutput;
  /**
   * Starts the CLI for live turns, on the session of `turn.session.resume` or else a new one. It sends no prompt, and
   * throws if that session is lost. `turn` gives only what stays the same for the life of the process.
   */
  openSession?(turn: DrivenTurn, link: SessionLink): Promise<Session>;
  /**
   * Answers one call from the harness's own hook mechanism, in its own format, and ends with `passGate`.
   * A rejection denies the tool call.
   */
  answerHook?(payload: unknown, turn: DrivenTurn, gone: AbortSignal): Promise<unknown>;
}

export interface Capabilities {
  /** Every tool call waits for our word, so tool hooks hold. */
  gateCalls: boolean;
  /** It is held to the reply's schema, whose root must be an object. Otherwise the prompt has to ask. */
  takeSchema: boolean;
  /** It passes images to its model. It may pass PDFs too, at the start of a turn, and may make a large image smaller first. */
  takeFiles?: { pdfs?: boolean; shrinksImages?: boolean };
  /** A live turn of its takes a further message. */
  steer?: boolean;
  reportCost: boolean;
  /** Its output tells all that a turn did, so one that called no tool may be repeated. */
  reportCalls: boolean;
  /** It prints an event before it acts, so an end without one is a failure to start. */
  reportStart: boolean;
}

/** Its agent's `tools` hold the entries of `ask` too, since the harness must offer both. */
export interface DrivenTurn extends TurnSpec, TurnClient, OwnSetup {
  brain: Brain;
  /** The two lists as they were written. */
  rules: { tools: string[]; ask: string[] };
  sandbox?: SandboxPolicy;
  /** A private folder, made at first use, that lasts as long as the turn's process. */
  scratch(): string;
}

/** A driver's only way to start a process, which ends when the turn is interrupted. */
export type Launcher = (command: HarnessCommand) => Promise<HarnessExit>;

/** Without `placeholders`, its arguments are taken as they are. */
export interface HarnessCommand
  extends Pick<FiniteCommand, "argv" | "stdin" | "cwd" | "variables" | "placeholders" | "holdsOpen"> {
  /** In seconds. The agent's, unless given. */
  timeout?: number;
  /** When given, the only variables that it inherits. */
  inherited?: string[];
  /** Notes what an event shows as it is printed, and gives what `read` needs of it, if anything. Never throws. */
  observe?(event: Record<string, unknown>, progress: Progress): object | undefined;
}

/** What a driver is given for one live process. Its death, its timeouts and its limits are watched for the driver. */
export interface SessionLink {
  /** For a process that must run to its end first. */
  launch: Launcher;
  /** Starts the CLI, once. Gives the function that writes a line of JSON to it. `onFrame` gets each that it prints. */
  start(command: LiveCommand, onFrame: (frame: Record<string, unknown>) => void): Promise<(frame: object) => void>;
  /** From now on `answer` takes the place of the driver's `answerHook`, and itself notes that a tool was called. */
  serve(answer: HookAnswerer): void;
  /** Runs a command of the model's, without the harness's key and its bridge. */
  runForModel(command: ModelCommand, signal: AbortSignal): Promise<Exit>;
  /** These two are of the turn under way. */
  readonly progress: Progress;
  readonly owner: Owner | undefined;
  emit(event: HarnessEvent): void;
  /** Aborts when the process is ended, for whatever must not outlast it. */
  readonly stopped: AbortSignal;
  /** Ends the process, as when it begins a turn by itself. `reason` completes "the harness …". */
  stop(reason: string): void;
}

export interface LiveCommand extends Pick<HarnessCommand, "argv" | "cwd" | "variables" | "inherited"> {
  /** Gets the lines that it prints which are no frames, perhaps several at once. */
  onNoise?(lines: string): void;
}

/** `turn` is the one under way. */
export type HookAnswerer = (payload: unknown, turn: DrivenTurn, gone: AbortSignal) => Promise<unknown>;

/** Its limits are the agent's, unless given. */
export type ModelCommand = Pick<FiniteCommand, "argv"> &
  Partial<Pick<FiniteCommand, "timeout" | "maxBytes" | "isPaused">>;

/** A CLI that holds one conversation, and stays between its turns. None of these need settle once it has died. */
export interface Session {
  readonly id: string;
  /** It is given back in `resume`. */
  readonly defaultModel?: string;
  /** Comes before each prompt, and throws if the turn could not succeed, so that no model is paid for it. */
  checkReady?(): Promise<void>;
  /** Resolves when the turn has ended, with all that steered it. */
  prompt(text: string, files?: TurnFile[]): Promise<LiveOutput>;
  /** Only during a turn, and if the driver `can.steer`. False means that the model will never get the text. */
  steer?(text: string, files?: TurnFile[]): Promise<boolean>;
  /** Ends the turn and any command that it runs, after which `prompt` resolves. */
  interrupt(): void;
}

export interface LiveOutput extends HarnessOutput {
  /** The replies that it had already given when a message steered it. */
  earlier?: unknown[];
  /** Those members of `usage` that the CLI reports only as sums over its session. */
  total?: Usage;
  hasCompacted?: boolean;
  /** When it gave no answer, how many of its last messages the model never got. */
  unread?: number;
}

export interface HarnessExit extends Exit {
  progress?: Progress;
  /** The end of what it wrote there. */
  stderr?: string;
}

export interface HarnessOutput extends UncheckedReply {
  usage?: Usage;
  error?: HarnessError;
  progress?: Progress;
}

/** How far a turn is known to have got. A member is set when its sign is seen, and is absent until then. */
export interface Progress {
  /** The harness reports on this turn, so a sign that is absent did not occur. */
  hasBegun?: true;
  hasSpoken?: true;
  hasCalledTool?: true;
  /** It used a tool that its agent does not have. */
  hasUsedUnlistedTool?: true;
  /** This MCP server did not start, and the harness would go on without its tools. */
  missingServer?: string;
  /** The latest error after which the harness meant to go on. */
  error?: HarnessError;
}
