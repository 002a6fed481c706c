import * as z from "zod";
import type { TurnEvent } from "../harness.ts";
import { blocksIn, REPLY_TOOL, toolUseSchema } from "./claude-output.ts";

const streamSchema = z.object({
  content_block: z.object({ name: z.string().optional() }).optional(),
  delta: z.object({ partial_json: z.string().optional() }).optional(),
});

/** Finds what a turn shows in the frames of Claude Code. */
export class ClaudeEvents {
  /** The reply's JSON so far, while the model is writing that. */
  #reply: string | undefined;

  of(frame: Record<string, unknown>): TurnEvent[] {
    if (frame.type === "assistant") return callsIn(frame.message);
    // What one of its own sub-agents writes is not meant for the user.
    return frame.type === "stream_event" && !frame.parent_tool_use_id ? this.#ofStream(frame.event) : [];
  }

  #ofStream(event: unknown): TurnEvent[] {
    const { content_block: block, delta } = streamSchema.safeParse(event).data ?? {};
    if (block) this.#reply = block.name === REPLY_TOOL ? "" : undefined;
    if (!delta?.partial_json || this.#reply === undefined) return [];
    this.#reply += delta.partial_json;
    return [{ type: "reply", json: this.#reply }];
  }
}

function callsIn(message: unknown): TurnEvent[] {
  return blocksIn(message).flatMap((block) => {
    const { data: call } = toolUseSchema.safeParse(block);
    return call && call.name !== REPLY_TOOL ? [{ type: "tool", name: call.name, args: call.input }] : [];
  });
}
