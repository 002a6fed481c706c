import type { LiveOutput, SessionLink } from "../driver.ts";
import { sharedForm } from "./pi-calls.ts";
import type { Frame, Piece } from "./pi-frames.ts";
import { addMessage, addUsage, emptyReport, noteProgress, type PiMessage, REPLY_TOOL } from "./pi-report.ts";

/** Gathers what pi prints during one live turn. */
export class PiTurn {
  readonly report = emptyReport();
  /** How many of the messages that pi was sent it has not yet shown its model. */
  unread = 0;
  readonly #link: SessionLink;
  readonly #earlier: unknown[] = [];
  /** The reply's JSON so far, while the model writes it. */
  #partialReply: string | undefined;
  #hasCompacted = false;

  constructor(link: SessionLink) {
    this.#link = link;
  }

  get output(): LiveOutput {
    const { reply, usage } = this.report;
    // A reply would pass for the answer to that message too.
    const error = this.report.error ?? (this.unread > 0 ? "pi left a message unread" : undefined);
    const ending = error === undefined ? { reply, earlier: this.#earlier } : { error: { words: error } };
    return { ...ending, usage, hasCompacted: this.#hasCompacted };
  }

  read(frame: Frame): void {
    switch (frame.type) {
      case "message_update":
        this.#stream(frame.assistantMessageEvent);
        break;
      case "message_end":
        this.#endMessage(frame.message);
        break;
      case "tool_execution_start":
        if (frame.toolName === REPLY_TOOL) break;
        this.report.hasCalledTool = true;
        this.#link.emit({ type: "tool", ...sharedForm(frame.toolName, frame.args) });
        break;
      case "tool_execution_end":
        if (frame.toolName === REPLY_TOOL && !frame.isError) this.report.reply = frame.result.details;
        break;
      case "compaction_end":
        if (frame.result) this.#hasCompacted = true;
        if (frame.result?.usage) addUsage(this.report, frame.result.usage);
        break;
    }
    noteProgress(this.#link.progress, this.report);
  }

  #stream({ type, delta, toolName, partial, contentIndex }: Piece): void {
    if (type === "toolcall_start") {
      const isReply = (toolName ?? partial?.content[contentIndex]?.name) === REPLY_TOOL;
      this.#partialReply = isReply ? "" : undefined;
    }
    if (type === "toolcall_delta" && this.#partialReply !== undefined) {
      this.#partialReply += delta;
      this.#link.emit({ type: "reply", json: this.#partialReply });
    }
  }

  #endMessage(message: PiMessage): void {
    addMessage(this.report, message);
    if (message.role !== "user") return;
    this.unread--;
    if (this.report.reply !== undefined) this.#earlier.push(this.report.reply);
    this.report.reply = undefined;
  }
}
