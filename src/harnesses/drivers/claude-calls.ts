import * as z from "zod";
import type { Ruling } from "../../queue/calls.ts";
import type { CallReport, ToolUse } from "../harness.ts";
import { isBuiltIn } from "../permissions.ts";
import { blocksIn, REPLY_TOOL, toolUseSchema } from "./claude-output.ts";

const useSchema = toolUseSchema.extend({ id: z.string() });

const resultSchema = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  is_error: z.boolean().nullish(),
  content: z.union([z.string(), z.array(z.object({ text: z.string().catch("") }))]).catch(""),
});

const denialsSchema = z.array(z.object({ tool_use_id: z.string() })).catch([]);

/** Finds what the gate cannot know of a turn's calls: those that pass it by, fail, or meet Claude Code's own rules. */
export class ClaudeCalls {
  /** By id, until it has succeeded or its turn has ended. */
  readonly #open = new Map<string, { call: ToolUse; reason?: string }>();

  of(frame: Record<string, unknown>): CallReport[] {
    if (frame.type === "result") return this.#denied(frame.permission_denials);
    if (frame.type !== "assistant" && frame.type !== "user") return [];
    return blocksIn(frame.message).flatMap((block) =>
      frame.type === "assistant" ? this.#made(block) : this.#ended(block),
    );
  }

  #made(block: unknown): CallReport[] {
    const { data } = useSchema.safeParse(block);
    if (!data || data.name === REPLY_TOOL) return [];
    const call = { name: data.name, args: data.input };
    this.#open.set(data.id, { call });
    return [{ type: "call", id: data.id, call }];
  }

  #ended(block: unknown): CallReport[] {
    const { data } = resultSchema.safeParse(block);
    const open = data && this.#open.get(data.tool_use_id);
    if (!open) return [];
    const { tool_use_id: id, is_error: hasFailed, content } = data;
    if (hasFailed) open.reason = typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
    else this.#open.delete(id);
    const reason = open.reason?.replace(/<\/?tool_use_error>/g, "");
    const ruling: Ruling = { outcome: hasFailed ? "failed" : "ran", reason };
    if (isBuiltIn(open.call.name)) ruling.by = "built-in";
    return [{ type: "call", id, call: open.call, ruling }];
  }

  #denied(denials: unknown): CallReport[] {
    const reports = denialsSchema.parse(denials).flatMap(({ tool_use_id: id }): CallReport[] => {
      const { call, reason } = this.#open.get(id) ?? {};
      return call ? [{ type: "call", id, call, ruling: { outcome: "refused", by: "harness", reason } }] : [];
    });
    this.#open.clear();
    return reports;
  }
}
