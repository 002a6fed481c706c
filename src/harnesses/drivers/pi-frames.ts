// What `pi --mode rpc` prints, as far as a session uses it.
import * as z from "zod";

const count = z.number();
const usage = z.object({
  input: count,
  cacheRead: count,
  cacheWrite: count,
  output: count,
  cost: z.object({ total: count }),
});

const message = z.object({
  role: z.string(),
  stopReason: z.string().optional(),
  errorMessage: z.string().optional(),
  usage: usage.optional(),
});

const piece = z.object({
  type: z.string(),
  delta: z.string().default(""),
  contentIndex: z.number().default(0),
  toolName: z.string().optional(),
  /** 0.73.1 repeats the whole message here, and has no `toolName`. */
  partial: z.object({ content: z.array(z.object({ name: z.string().optional() })) }).optional(),
});

const kind = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const frameSchema = z.discriminatedUnion("type", [
  // The extension's own.
  kind("missing_server", { server: z.string() }),
  kind("response", { command: z.string(), error: z.string().optional(), data: z.unknown().optional() }),
  kind("extension_ui_request", { id: z.string() }),
  kind("agent_start", {}),
  kind("agent_end", {}),
  kind("agent_settled", {}),
  kind("auto_retry_start", {}),
  kind("auto_retry_end", { success: z.boolean() }),
  kind("compaction_end", { willRetry: z.boolean(), result: z.object({ usage: usage.optional() }).nullish() }),
  kind("message_update", { assistantMessageEvent: piece }),
  kind("message_end", { message }),
  kind("tool_execution_start", { toolName: z.string(), args: z.record(z.string(), z.unknown()).catch({}) }),
  kind("tool_execution_end", {
    toolName: z.string(),
    isError: z.boolean(),
    result: z.object({ details: z.unknown().optional() }),
  }),
]);

const TYPES = new Set<unknown>(frameSchema.options.map(({ shape }) => shape.type.value));

export const stateSchema = z.object({
  sessionId: z.string(),
  sessionFile: z.string().optional(),
  isStreaming: z.boolean(),
  isCompacting: z.boolean(),
});

export type Frame = z.output<typeof frameSchema>;
export type Piece = z.output<typeof piece>;
export type State = z.output<typeof stateSchema>;

/** Undefined for a frame of no interest. Throws for one that has changed its shape. */
export function frameOf(printed: Record<string, unknown>): Frame | undefined {
  if (!TYPES.has(printed.type)) return undefined;
  const { data } = frameSchema.safeParse(printed);
  if (!data) throw new Error(`an unknown form of ${printed.type}`);
  return data;
}
