import * as z from "zod";
import type { HarnessOutput, Progress } from "../driver.ts";
import { jsonValuesIn } from "../output.ts";

export const REPLY_TOOL = "StructuredOutput";

/** The model's name on a message that Claude Code made up itself, such as an error. */
const NO_MODEL = "<synthetic>";

const tokens = z.number().default(0);

const resultSchema = z.lazy(() =>
  z.object({
    type: z.literal("result").optional(),
    is_error: z.boolean().optional(),
    api_error_status: z.number().nullish(),
    result: z.string().nullish(),
    errors: z.array(z.string()).catch([]),
    structured_output: z.unknown().optional(),
    num_turns: z.number().optional(),
    total_cost_usd: z.number().optional(),
    usage: z
      .object({
        input_tokens: tokens,
        cache_creation_input_tokens: tokens,
        cache_read_input_tokens: tokens,
        output_tokens: tokens,
      })
      .prefault({}),
  }),
);

const initSchema = z.object({
  subtype: z.literal("init"),
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })),
});

const retrySchema = z.object({ subtype: z.literal("api_retry"), error_status: z.number().nullish() });

const messageSchema = z.object({
  model: z.string(),
  content: z.array(z.object({ type: z.string(), name: z.string().optional() })),
});

const blocksSchema = z.object({ content: z.array(z.unknown()) });

export const toolUseSchema = z.object({
  type: z.literal("tool_use"),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});

export function blocksIn(message: unknown): unknown[] {
  return blocksSchema.safeParse(message).data?.content ?? [];
}

/** Keeps only the result. The other events repeat all that the tools read. `servers` are the MCP servers that it needs. */
export function observeClaude(
  event: Record<string, unknown>,
  progress: Progress,
  servers: string[],
): object | undefined {
  if (event.type === "system") noteSystem(event, progress, servers);
  if (event.type === "assistant") noteMessage(event.message, progress);
  return event.type === undefined || event.type === "result" ? event : undefined;
}

function noteSystem(event: object, progress: Progress, servers: string[]): void {
  const { data: retry } = retrySchema.safeParse(event);
  if (retry)
    progress.error = retry.error_status ? { status: retry.error_status, words: "" } : { words: "Connection error" };
  const { data: init } = initSchema.safeParse(event);
  if (!init) return;
  progress.hasBegun = true;
  const connected = init.mcp_servers.filter(({ status }) => status === "connected").map(({ name }) => name);
  const missing = servers.find((name) => !connected.includes(name));
  if (missing) progress.missingServer = missing;
}

function noteMessage(message: unknown, progress: Progress): void {
  const { data } = messageSchema.safeParse(message);
  if (data?.model === NO_MODEL) return;
  progress.hasSpoken = true;
  delete progress.error;
  const isCall = ({ type, name }: { type: string; name?: string }) => type.endsWith("tool_use") && name !== REPLY_TOOL;
  if (!data || data.content.some(isCall)) progress.hasCalledTool = true;
}

export function readClaude(stdout: string): HarnessOutput {
  // With `--output-format=json` in `args`, the events come as one list.
  const results = jsonValuesIn(stdout).flat().map(readClaudeResult);
  return (
    results.findLast(({ reply, error }) => reply !== undefined || error) ?? results.findLast(({ usage }) => usage) ?? {}
  );
}

export function readClaudeResult(result: unknown): HarnessOutput {
  const { data } = resultSchema.safeParse(result);
  if (!data) return {};
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = data.usage;
  const allInput = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
  const usage = { usd: data.total_cost_usd, input_tokens: allInput, output_tokens };
  if (!data.is_error) return { usage, reply: data.structured_output };
  const error = { status: data.api_error_status ?? undefined, words: data.result ?? data.errors.join("\n") };
  const wasSilent = data.num_turns !== undefined && data.num_turns <= 1 && output_tokens === 0;
  return { usage, error, progress: wasSilent ? { hasBegun: true } : { hasSpoken: true, hasCalledTool: true } };
}
