import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { SessionLink } from "../../driver.ts";
import { SILENCE } from "./reply.ts";

type Chunk = Extract<SessionUpdate, { sessionUpdate: "agent_message_chunk" | "agent_thought_chunk" }>;

/** How Gemini CLI tells of a request that has failed. */
const RETRY = /^\[Retry \d+\/\d+\] (.*)/s;

/** Gathers what an agent reports during one turn. */
export class AcpTurn {
  /** Its latest message, if no tool call has followed. */
  message = "";
  /** The length of the longest message that it wrote before a call, which nobody will be sent. */
  longestUnsent = 0;
  /** The members of the reply that it has set. */
  readonly added: Record<string, unknown> = {};
  readonly #over = new AbortController();
  readonly #link: SessionLink;
  readonly #isShown: boolean;
  readonly #calls = new Map<string, ToolCallUpdate>();
  #messageId: string | null | undefined;

  /** With `isShown`, a person may watch its message being written. */
  constructor(link: SessionLink, isShown: boolean) {
    this.#link = link;
    this.#isShown = isShown;
  }

  /** Aborts when it is interrupted or has ended, after which no call may run. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  end(): void {
    this.#over.abort();
  }

  addText({ content, messageId, _meta }: Chunk): void {
    if (content.type !== "text") return;
    this.#link.progress.hasSpoken = true;
    // Gemini CLI says so when it starts a message over.
    const isNew = _meta?.reset === true || (Boolean(messageId) && messageId !== this.#messageId);
    this.#messageId = messageId;
    this.message = (isNew ? "" : this.message) + content.text;
    if (!this.#isShown || SILENCE.startsWith(this.message.trim())) return;
    this.#link.emit({ type: "reply", json: JSON.stringify({ say: this.message }) });
  }

  addThought({ content, _meta }: Chunk): void {
    const words = content.type === "text" ? RETRY.exec(content.text)?.[1] : undefined;
    if (words !== undefined) this.#link.progress.error = { words };
    else if (!_meta?.retry) this.#link.progress.hasSpoken = true;
  }

  /** Gives all that is known of the call, since an update holds only what has changed. */
  addCall(update: ToolCallUpdate): ToolCallUpdate {
    this.#link.progress.hasCalledTool = true;
    const known = this.#calls.get(update.toolCallId);
    if (!known) {
      this.longestUnsent = Math.max(this.longestUnsent, this.message.trim().length);
      this.message = "";
    }
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const { rawOutput: _output, ...call } = { ...update, ...known, ...Object.fromEntries(changes) };
    this.#calls.set(update.toolCallId, call);
    return call;
  }
}
