// What a turn of pi comes to. The extension keeps it in a one-shot turn, and the session in a live one.
import type { Progress } from "../driver.ts";

export const REPLY_TOOL = "StructuredOutput";
export const ASK_FOR_REPLY = `Give your reply by calling ${REPLY_TOOL}.`;
export const REMINDER = `Nobody has seen that. Call ${REPLY_TOOL} with your reply.`;

export interface Report {
  reply?: unknown;
  error?: string;
  hasCalledTool: boolean;
  usage: { usd: number; input_tokens: number; output_tokens: number };
}

export interface PiUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  cost: { total: number };
}

export interface PiMessage {
  role: string;
  stopReason?: string;
  errorMessage?: string;
  usage?: PiUsage;
}

export function emptyReport(): Report {
  return { hasCalledTool: false, usage: { usd: 0, input_tokens: 0, output_tokens: 0 } };
}

export function addMessage(report: Report, { role, usage, stopReason, errorMessage = "error" }: PiMessage): void {
  if (role !== "assistant" || !usage) return;
  addUsage(report, usage);
  report.error = stopReason === "error" || stopReason === "aborted" ? errorMessage : undefined;
}

export function addUsage({ usage }: Report, { input, cacheRead, cacheWrite, output, cost }: PiUsage): void {
  usage.usd += cost.total;
  usage.input_tokens += input + cacheRead + cacheWrite;
  usage.output_tokens += output;
}

export function lacksReply({ reply, error }: Report): boolean {
  return reply === undefined && error === undefined;
}

export function noteProgress(progress: Progress, { reply, error, hasCalledTool, usage }: Report): void {
  progress.hasBegun = true;
  progress.error = error === undefined ? undefined : { words: error };
  if (usage.output_tokens > 0 || reply !== undefined) progress.hasSpoken = true;
  if (hasCalledTool) progress.hasCalledTool = true;
}

export function noteMissingServer(progress: Progress, server: string): void {
  progress.hasBegun = true;
  progress.missingServer = server;
}

/** In pi's folder: it exists while a file tool that has been let through is yet to end. */
export const FILE_TOOLS_BUSY = "file-tools-busy";
/** In pi's folder: why the sandbox refused hosts, a line for each. */
export const REFUSALS = "refusals";
