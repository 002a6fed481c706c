import type { Agent } from "../config/agent.ts";
import type { Brain } from "../config/brain.ts";
import type { Usage } from "../queue/bodies.ts";
import type { HarnessError } from "./outage.ts";

/** How one agent CLI is started and understood. */
export interface Driver {
  /** Completes "on this machine, …" for an owner whose login has expired. */
  signIn: string;
  /** Throws a Failure for an entry of `tools` that the harness cannot keep to. */
  checkTools(tools: string[]): void;
  launch(turn: DrivenTurn): Launch | Promise<Launch>;
  /** Notes what an event shows as it is printed, and gives what `read` needs of it, if anything. Never throws. */
  observe(event: Record<string, unknown>, progress: Progress): object | undefined;
  /** Gets the output whatever the exit code was. Never throws. */
  read(stdout: string): Report;
  /** Answers one call from the harness's own hook mechanism, in its own format. A rejection denies the tool call. */
  answerHook(payload: unknown, turn: DrivenTurn): Promise<unknown>;
}

export interface DrivenTurn {
  brain: Brain;
  agent: Agent;
  /** May be empty. */
  system: string;
  prompt: string;
  model?: string;
  /** The JSON Schema of the reply, whose root is an object. */
  schema: object;
  /** A private folder that lasts as long as the turn. */
  scratch: string;
  /** What the harness's children need in their environment, for a harness that does not pass its own on. */
  variables: Record<string, string>;
  /** Variables that hold secrets, which no process of the harness may inherit. */
  withheld: string[];
  /** Absent when the program has no tool hooks. */
  toolHooks?: ToolHooks;
}

export interface ToolUse {
  name: string;
  args: Record<string, unknown>;
}

/** Neither rejects. */
export interface ToolHooks {
  /** No member means no opinion. The driver must see that edited `args` stay within the agent's `tools`. */
  before(call: ToolUse): Promise<{ denial?: string; args?: ToolUse["args"] }>;
  /** A note for the model. */
  after(result: ToolUse & { output: string }): Promise<string | undefined>;
}

export interface Launch {
  /** Taken as it is, with no placeholders expanded. */
  argv: string[];
  stdin: string;
  /** The brain, unless given. */
  cwd?: string;
  variables?: Record<string, string>;
}

export interface Report {
  /** Not yet checked. */
  reply?: unknown;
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
  /** `search` and `read` did not start, and the harness would go on without them. */
  lacksTools?: true;
  /** The latest error after which the harness meant to go on. */
  error?: HarnessError;
}
