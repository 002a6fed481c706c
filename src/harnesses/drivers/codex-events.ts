import * as z from "zod";
import type { Usage } from "../../queue/bodies.ts";
import type { LiveOutput, SessionLink } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import type { HarnessError } from "../outage.ts";
import { replyIn } from "./codex-prompt.ts";
import { serverInTools } from "./codex-server-names.ts";

const errorSchema = z.object({ message: z.string(), additionalDetails: z.string().nullish() });
const turnSchema = z.object({ status: z.string(), error: errorSchema.nullish() });
const tokensSchema = z.object({ total: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });

/** The members that we read, of every type of item. */
const itemSchema = z.object({
  type: z.string(),
  clientId: z.string().nullish(),
  text: z.string().optional(),
  phase: z.string().nullish(),
  command: z.string().optional(),
  commandActions: z.array(z.object({ command: z.string() })).optional(),
  changes: z.array(z.object({ path: z.string() })).optional(),
  server: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).catch({}),
  query: z.string().nullish(),
});
type Item = z.output<typeof itemSchema>;

const withItem = z.object({ item: itemSchema });
const withDelta = z.object({ delta: z.string() });
const withError = z.object({ error: errorSchema });
const withTokens = z.object({ tokenUsage: tokensSchema });
const withTurn = z.object({ turn: turnSchema });

/** The items that are no tool call. */
const TALK = ["userMessage", "hookPrompt", "agentMessage", "reasoning", "plan", "contextCompaction"];

/** The start of JSON, perhaps in a code block. */
const REPLY_START = /^\s*[{`]/;

/** Reads the notifications of one turn of `codex app-server`. */
export class TurnReader {
  /** Resolves when the turn has ended. */
  readonly output: Promise<LiveOutput>;
  readonly #link: SessionLink;
  readonly #onMessageTaken: (clientId: string) => void;
  readonly #earlier: unknown[] = [];
  #onEnd: (output: LiveOutput) => void = () => {};
  /** The message that the model is writing. */
  #draft = { text: "", isCommentary: false };
  /** The model's latest message. A script that it left running may still start a command after that. */
  #reply: unknown;
  #hasWorkedSince = false;
  #total: Usage | undefined;
  #hasCompacted = false;

  constructor(link: SessionLink, onMessageTaken: (clientId: string) => void) {
    this.#link = link;
    this.#onMessageTaken = onMessageTaken;
    this.output = new Promise((resolve) => {
      this.#onEnd = resolve;
    });
  }

  read(method: string, params: unknown): void {
    if (method === "turn/started") this.#link.progress.hasBegun = true;
    else if (method === "item/started") this.#startItem(withItem.parse(params).item);
    else if (method === "item/agentMessage/delta") this.#addToDraft(withDelta.parse(params).delta);
    else if (method === "item/completed") this.#completeItem(withItem.parse(params).item);
    else if (method === "error") this.#link.progress.error = errorOf(withError.parse(params).error);
    else if (method === "thread/tokenUsage/updated") this.#total = usageOf(withTokens.parse(params).tokenUsage);
    else if (method === "turn/completed") this.#end(withTurn.parse(params).turn);
  }

  #startItem(item: Item): void {
    if (item.type === "userMessage") this.#takeMessage(item);
    else if (item.type === "contextCompaction") this.#hasCompacted = true;
    else this.#startOutput(item);
  }

  #takeMessage({ clientId }: Item): void {
    if (this.#reply !== undefined && !this.#hasWorkedSince) this.#earlier.push(this.#reply);
    this.#reply = undefined;
    if (clientId) this.#onMessageTaken(clientId);
  }

  #startOutput(item: Item): void {
    const { progress } = this.#link;
    progress.hasSpoken = true;
    delete progress.error;
    if (item.type === "agentMessage") this.#draft = { text: "", isCommentary: item.phase === "commentary" };
    if (TALK.includes(item.type)) return;
    progress.hasCalledTool = true;
    this.#hasWorkedSince = true;
    this.#link.emit({ type: "tool", ...toolUseOf(item) });
  }

  /** Not every provider marks commentary, and under a schema a model may write even that as JSON. */
  #addToDraft(delta: string): void {
    const draft = this.#draft;
    draft.text += delta;
    if (draft.isCommentary || !REPLY_START.test(draft.text)) return;
    this.#link.emit({ type: "reply", json: draft.text.replace(/^[^{]*/, "") });
  }

  #completeItem({ type, text = "", phase }: Item): void {
    if (type !== "agentMessage") return;
    // A provider that does not stream has sent no delta.
    if (this.#draft.text === "") this.#addToDraft(text);
    if (phase === "commentary") return;
    this.#reply = replyIn(text);
    this.#hasWorkedSince = false;
  }

  #end({ status, error }: z.output<typeof turnSchema>): void {
    const always = { total: this.#total, hasCompacted: this.#hasCompacted };
    if (status === "completed") this.#onEnd({ ...always, reply: this.#reply, earlier: this.#earlier });
    else this.#onEnd({ ...always, error: error ? errorOf(error) : undefined });
  }
}

function errorOf({ message, additionalDetails }: z.output<typeof errorSchema>): HarnessError {
  return { words: additionalDetails ? `${message} (${additionalDetails})` : message };
}

function usageOf({ total }: z.output<typeof tokensSchema>): Usage {
  return { input_tokens: total.inputTokens, output_tokens: total.outputTokens };
}

function toolUseOf(item: Item): ToolUse {
  switch (item.type) {
    case "commandExecution": {
      // `command` has the shell around it, while the actions of a pipeline are only its parts.
      const [action, ...others] = item.commandActions ?? [];
      return { name: "Bash", args: { command: action && others.length === 0 ? action.command : item.command } };
    }
    case "fileChange":
      return { name: "Edit", args: { file_path: item.changes?.[0]?.path } };
    case "mcpToolCall":
      return { name: `mcp__${serverInTools(item.server ?? "")}__${item.tool}`, args: item.arguments };
    case "webSearch":
      return { name: "WebSearch", args: { query: item.query } };
    default:
      return { name: item.type, args: {} };
  }
}
