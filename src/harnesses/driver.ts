import type { Agent } from "../config/agent.ts";
import type { Brain } from "../config/brain.ts";
import type { Usage } from "../queue/bodies.ts";

/** How one agent CLI is started and understood. */
export interface Driver {
  launch(turn: DrivenTurn): Launch | Promise<Launch>;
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
  /** Completes "the harness …", and quotes no private text. */
  failure?: string;
  /** An expired login, a spent quota or no network, met before any tool call. */
  isOutage?: boolean;
}
