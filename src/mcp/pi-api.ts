// The part of pi's extension API that is used here.
import type { PiMessage } from "../harnesses/drivers/pi-report.ts";

export type Content = { type: string; text?: string }[];
export type Input = Record<string, unknown>;

interface Events {
  project_trust: object;
  session_start: object;
  session_shutdown: object;
  cache_warming_decision: object;
  input: { text: string };
  before_agent_start: { systemPrompt: string };
  message_end: { message: PiMessage };
  tool_call: { toolName: string; toolCallId: string; input: Input };
  tool_result: Events["tool_call"] & { content: Content };
  tool_execution_end: { toolName: string; toolCallId: string; isError: boolean; result: ToolResult };
}

interface Run {
  signal?: AbortSignal;
  abort(): void;
}

export interface ToolResult {
  content: Content;
  /** Goes into pi's events, and not to the model. */
  details?: unknown;
  terminate?: boolean;
}

export interface PiTool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  execute(id: string, input: Input, signal?: AbortSignal): Promise<ToolResult>;
}

export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], run: Run) => unknown): void;
  setActiveTools(names: string[]): void;
  registerTool(tool: PiTool): void;
}

export function textOf(content: Content): string {
  return content.flatMap(({ text }) => text ?? []).join("\n");
}

/** An MCP tool's result as pi takes it: text and images, or an exception. */
export function fromMcp({ content, isError }: { content: Content; isError?: boolean }): ToolResult {
  if (isError) throw new Error(textOf(content));
  return { content };
}
