// The public face of the package. This file is shipped as its types, so it imports nothing.

/** Declares an agent of this program. Calling the result starts a run. Throws on an unknown or wrong option. */
export declare function agent(name: string, options: AgentOptions): Agent;

/** The agents that another program declares, by name. Its `main()` does not run. */
export declare function program(name: string): Promise<Record<string, Agent>>;

/** Sends a message on a channel of bf.yaml. It resolves after one attempt; `bf watch` makes any further ones. */
export declare function send(channel: string, text: string, options?: SendOptions): Promise<Delivery>;

/** What waiting for a run throws when it gives no answer. */
export declare class RunError extends Error {
  readonly runId: string;
  /** `queued` means that an earlier run of its chat needs a person first. */
  readonly state: Exclude<RunState, "done" | "running">;
}

export interface AgentOptions {
  /** Its instructions. With `{{input}}` or `{{context}}` in it, it is the whole prompt, as an assistant's is. */
  prompt?: string;
  /** A file that holds them, relative to the program's folder. */
  promptFile?: string;
  /** The agent CLI to drive. By default it can read the brain and change nothing. */
  harness?: "claude" | "codex" | "pi" | "gemini" | "opencode" | "acp";
  model?: string;
  /** What else the harness may do, such as `"Edit"` or `"Bash(git log *)"`. */
  tools?: string[];
  /** What it may do once an owner has approved the call. Entries are as in `tools`, or `"HostBash"`. */
  ask?: string[];
  /** Confines its commands and file tools to the working folder and to what this lists. Paths start from the brain. */
  sandbox?: boolean | { write?: string[]; read?: string[]; network?: string[]; variables?: string[] };
  /** What it can have bf do, each with a few tools. */
  abilities?: ("memory" | "schedules" | "files" | "questions" | "tasks" | "programs")[];
  /** Further arguments for the harness. */
  args?: string[];
  /** Makes a conversation one session of the harness, which a follow-up can steer. */
  live?: boolean;
  /** The pool of workers that runs its turns. Its `cwd`, `skills`, `mcp` and `sandbox` are then of their machines. */
  runs_on?: string;
  /** The folder that it works in, from the brain. The brain by default. */
  cwd?: string;
  /** Your MCP servers, by name. `tools` says which of their tools may run: `"mcp__SERVER"` or `"mcp__SERVER__TOOL"`. */
  mcp?: Record<string, McpServer>;
  /** Folders of skills, or single skills' folders, found as `promptFile` is. */
  skills?: string[];
  /** Markdown files that join its prompt as they are, found as `promptFile` is. */
  instructions?: string[];
  /** Any other program, in place of `harness`. It gets the prompt on standard input. With `harness: "acp"`, the agent. */
  command?: string[];
  /** Where that program's JSON output holds the reply. Without it, all output is the answer. */
  reply?: { path?: string };
  /** Tells an agent that has this one in `agents` when to use it. */
  description?: string;
  /** Sub-agents, which it gets as tools. */
  agents?: Agent[];
  /** How often the harness may start in one run. 8 by default. */
  maxTurns?: number;
  /** For one turn: seconds, or a duration such as `"5m"`. 900 by default. */
  timeout?: number | string;
  /** Whether a broken attempt may repeat unasked. By default, only for a `harness` that can change nothing. */
  idempotent?: boolean | ("input" | "call" | "wake")[];
  /** The most that one turn may print. 1 MiB by default. */
  max_bytes?: number;
  /** Whether it follows the rules in Brain/, and learns from the owner's messages. */
  learn?: boolean;
  /** For each local day. Past it, a message waits and a call fails at once. */
  budget?: { runs_per_day?: number; usd_per_day?: number };
  /** How many run records to keep. All by default. */
  keep?: number;
  /** Whether a reply can set reminders, which `bf watch` or `bf update` sends without a model. */
  reminders?: boolean;
  /** Prints the text of the audio file `{{file}}`, in place of bf.yaml's. With `false`, it gets the file as it is. */
  transcribe?: false | { command: string[]; timeout?: number | string };
  /** Lets a reply ask for one later run, within these bounds. 10 minutes to 7 days by default. */
  wake?: { min?: number | string; max?: number | string };
  /** The channel of bf.yaml that gets the answers of its wakes, and the reminders that are set outside any channel. */
  post?: string;
}

/** In `env` and `headers`, `${NAME}` stands for the secret of that name. */
export type McpServer =
  | { type?: "stdio"; command: string; args?: string[]; env?: Record<string, string> }
  | { type?: "http"; url: string; headers?: Record<string, string> };

export interface Agent {
  /** Commits a run. The process stays alive until it ends, and needs no `bf watch`. */
  (text: string, options?: CallOptions & { schema?: undefined }): Promise<Run>;
  /** Commits a run whose `output()` is a checked value. With a JSON Schema, name its type: `helper<Tally>(…)`. */
  <Output = unknown>(text: string, options: CallOptions<Output>): Promise<Run<Output>>;
  readonly name: string;
}

export interface CallOptions<Output = unknown> {
  /** Continues that conversation, or starts it. Without one, the run has a new conversation. */
  chatId?: string | number;
  /** Resolves only once there is an answer, and throws a `RunError` when there is none. */
  wait?: boolean;
  /** A Zod schema or a JSON Schema that the answer must match. A violation is shown to the agent, twice at most. */
  schema?: TypedSchema<Output> | JsonSchema;
  /** A second call of this agent with this key, within 35 days, gives back the first one's run. */
  key?: string | number;
}

export interface TypedSchema<Output> {
  readonly "~standard": { readonly types?: { readonly output: Output } | undefined };
}

export interface JsonSchema {
  readonly "~standard"?: undefined;
  readonly [keyword: string]: unknown;
}

/** `uncertain`: the harness started and gave no valid answer, so its tools may have acted. */
export type RunState = "queued" | "running" | "done" | "failed" | "uncertain" | "cancelled";

export interface Run<Output = string> {
  /** The job's id in `bf queue`. */
  readonly id: string;
  readonly chatId: string;
  status(): RunState;
  /** Resolves once there is an answer, and throws a `RunError` when there is none. */
  wait(): Promise<Run<Output>>;
  /** The answer: text, or with `schema` the checked value. Throws unless the run is done, so `wait` first. */
  output(): Output;
  /** The paths of the files that the agent sent with its answer. Empty until the run is done. */
  files(): string[];
  /** The whole conversation, oldest first. */
  messages(): HistoryMessage[];
  /** Ends the run and its sub-agents. A finished run stays as it is. */
  cancel(): Promise<void>;
}

export interface SendOptions {
  /** The channel's default destination, when omitted. */
  conversation?: string | number;
  replyTo?: string | number;
  /** A second send of this program on this channel with this key, within 35 days, gives back the first delivery. */
  key?: string | number;
}

export interface Delivery {
  id: string;
  state: "pending" | "sending" | "delivered" | "failed" | "uncertain" | "cancelled";
  error: string | null;
}

/** What the chat program's `handle` is given. */
export interface Message {
  text: string;
  chatId: string;
  userId: string;
}

/** Who answers a message: an agent, its name, or the name that `chat.assistant` has in bf.yaml. With `message`, the agent gets that text, while history keeps what was written. */
export type Route = Agent | string | { agent: Agent | string; message?: string };

export interface HistoryMessage {
  role: "user" | "assistant";
  sender: string;
  /** ISO 8601. */
  time: string;
  text: string;
  /** The files that came with it. One that was not saved has an empty `path`, and a `note`. */
  attachments?: { path: string; name: string; type: string; note?: string; quoted?: boolean }[];
}

/** What `t.reject`, `t.deny` and their like give. Return it from the hook. */
export interface Decision<Kind extends string> {
  readonly decision: Kind;
}

/** The first argument of every hook. A turn is one start of the harness. */
export interface Turn {
  readonly program: string;
  readonly agent: string;
  readonly runId: string;
  readonly chatId: string;
  readonly userId: string;
  /** From 1. */
  readonly turn: number;
  readonly model: string | undefined;
  /** The text that the agent is given. */
  readonly incoming: string;
  /** The agent's instructions. */
  readonly system: string;
  /** Whether this is a sub-agent's run. */
  readonly spawned: boolean;
  readonly history: HistoryMessage[];
  /** Small JSON values that last, shared by all of this program's runs. */
  readonly store: {
    get<Value = unknown>(key: string): Value | undefined;
    /** `undefined` removes the key. */
    set(key: string, value: unknown): void;
  };
  /** In `guard.ts`: ends the run, with `why` as its answer. */
  reject(why: string): Decision<"reject">;
  /** In `tools.before`: stops the call, and tells the model why. */
  deny(why: string): Decision<"deny">;
  /** In `tools.before`: the call runs only if an owner allows it. They are shown `why`. */
  ask(why: string): Decision<"ask">;
  /** In `stop.done`: accepts the reply. `why` goes to the trace. */
  done(why?: string): Decision<"done">;
  /** In `stop.done`: asks for another turn, with this text. */
  askAgain(text: string): Decision<"askAgain">;
  /** In `errors.on`: takes the turn again after a wait. It is your word that this is safe. */
  retry(seconds?: number): Decision<"retry">;
  /** In `errors.on`: takes the turn again with another model. */
  switch(model: string): Decision<"switch">;
  /** In `errors.on`: leaves the run to a person, even if the agent is idempotent. */
  escalate(): Decision<"escalate">;
}

export interface ToolCall {
  /** As the harness names it, such as `Bash`. */
  name: string;
  args: Record<string, unknown>;
}

export interface ToolResult extends ToolCall {
  output: string;
}

export interface TurnError {
  message: string;
  /** `unavailable`: the model gave no answer and called no tool, as with an expired login or no network. */
  kind: "unavailable" | "not-started" | "failed";
}

/** Any hook may be async, and may answer nothing to get the default. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook without a return statement must fit
type Answers<Value> = Value | undefined | void | Promise<Value | undefined | void>;

/** The ten points, by the file in `hooks/` that exports them: `export const before: Hooks["tools"]["before"] = …` */
export interface Hooks {
  guard: {
    /** New text for the agent. A throw fails the run. */
    onInput(t: Turn, text: string): Answers<string | Decision<"reject">>;
    /** New text for the answer. A throw fails the run, and nothing is delivered. */
    onOutput(t: Turn, text: string): Answers<string | Decision<"reject">>;
  };
  memory: {
    /** The messages to show. */
    keep(t: Turn, history: HistoryMessage[]): Answers<HistoryMessage[]>;
    /** The instruction with which history that no longer fits is summarised. Without this hook it is left out. */
    summarize(t: Turn, prompt: string): Answers<string>;
  };
  context: { build(t: Turn): Answers<{ system?: string; prompt?: string }> };
  model: { choose(t: Turn): Answers<string> };
  tools: {
    /** Edited `args`, which cannot widen the agent's `tools`. A throw stops the call. */
    before(t: Turn, call: ToolCall): Answers<ToolCall["args"] | Decision<"deny" | "ask">>;
    /** A note that the model reads beside the result. */
    after(t: Turn, result: ToolResult): Answers<string>;
  };
  stop: { done(t: Turn, reply: string): Answers<string | Decision<"done" | "askAgain">> };
  errors: { on(t: Turn, error: TurnError): Answers<Decision<"retry" | "switch" | "escalate">> };
}
