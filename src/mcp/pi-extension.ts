// Runs inside pi, as dist/pi-extension.mjs. It gives pi what it lacks: a structured reply, the tools of `bf mcp`, and
// a check of every call. What is decided, is decided by its driver.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import type { Setup } from "../harnesses/drivers/pi.ts";

type Content = { type: string; text?: string }[];
type Input = Record<string, unknown>;

interface Message {
  role: string;
  stopReason?: string;
  errorMessage?: string;
  usage?: { input: number; cacheRead: number; cacheWrite: number; output: number; cost: { total: number } };
}

interface Events {
  session_start: object;
  session_shutdown: object;
  input: { text: string };
  before_agent_start: { systemPrompt: string };
  message_end: { message: Message };
  tool_call: { toolName: string; toolCallId: string; input: Input };
  tool_result: Events["tool_call"] & { content: Content };
  tool_execution_end: { toolName: string; isError: boolean };
}

/** The part of pi's extension API that is used here. */
interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], run: { abort(): void }) => unknown): void;
  setActiveTools(names: string[]): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(id: string, input: Input, signal?: AbortSignal): Promise<{ content: Content; terminate?: boolean }>;
  }): void;
}

const MOST_INVALID_REPLIES = 5;

const setup: Setup = JSON.parse(fs.readFileSync("setup.json", "utf8"));

const report = {
  reply: undefined as unknown,
  error: undefined as string | undefined,
  hasCalledTool: false,
  usage: { usd: 0, input_tokens: 0, output_tokens: 0 },
};

export default async function extend(pi: Pi): Promise<void> {
  const tools = [...setup.builtIns, ...(await addOwnTools(pi)), setup.replyTool];
  addReplyTool(pi);
  checkCalls(pi);
  pi.on("session_start", () => pi.setActiveTools(tools));
  pi.on("input", ({ text }) => {
    const isOver = report.reply !== undefined || report.error !== undefined;
    if (text === setup.reminder && isOver) return { action: "handled" };
    // Stands only if pi stops between here and the agent's start, which it does for want of a login.
    report.error = "no API key";
    return undefined;
  });
  pi.on("before_agent_start", ({ systemPrompt }) => {
    report.error = undefined;
    return { systemPrompt: `${systemPrompt.replaceAll(process.cwd(), () => setup.root)}\n\n${setup.system}` };
  });
  pi.on("message_end", ({ message }) => {
    count(message);
    return printReport({ isInterim: true });
  });
  pi.on("session_shutdown", () => printReport());
}

/** pi has replaced `process.stdout.write` with a function that writes to standard error. */
async function printReport(more?: { isInterim: true }): Promise<void> {
  const line = `\n${JSON.stringify({ ...report, ...more })}\n`;
  await new Promise((resolve) => Writable.prototype.write.call(process.stdout, line, "utf8", resolve));
}

function count({ role, usage, stopReason, errorMessage = "error" }: Message): void {
  if (role !== "assistant" || !usage) return;
  report.usage.usd += usage.cost.total;
  report.usage.input_tokens += usage.input + usage.cacheRead + usage.cacheWrite;
  report.usage.output_tokens += usage.output;
  report.error = stopReason === "error" || stopReason === "aborted" ? errorMessage : undefined;
}

function addReplyTool(pi: Pi): void {
  pi.registerTool({
    name: setup.replyTool,
    label: "Reply",
    description: "Gives your final reply. Call it once, as your last step.",
    parameters: setup.schema,
    async execute(_id, reply) {
      report.reply = reply;
      return { content: [{ type: "text", text: "Received." }], terminate: true };
    },
  });
  let invalid = 0;
  pi.on("tool_execution_end", ({ toolName, isError }, run) => {
    if (toolName === setup.replyTool && isError && ++invalid >= MOST_INVALID_REPLIES) run.abort();
  });
}

async function addOwnTools(pi: Pi): Promise<string[]> {
  type Listed = { name: string; description: string; inputSchema: object };
  const { tools } = await askMcp<{ tools: Listed[] }>("tools/list", {});
  for (const { name, description, inputSchema } of tools) {
    pi.registerTool({
      name: setup.ownPrefix + name,
      label: name,
      description,
      parameters: inputSchema,
      async execute(_id, input, signal) {
        type Result = { content: Content; isError?: boolean };
        const { content, isError } = await askMcp<Result>("tools/call", { name, arguments: input }, signal);
        if (isError) throw new Error(textOf(content));
        return { content };
      },
    });
  }
  return tools.map(({ name }) => setup.ownPrefix + name);
}

/** A handler that throws, as it does when the bridge fails, stops the call. */
function checkCalls(pi: Pi): void {
  const allowed = new Map<string, unknown>();
  pi.on("tool_call", async ({ toolName, toolCallId, input }) => {
    if (toolName === setup.replyTool) return undefined;
    report.hasCalledTool = true;
    const answer = await askBf<{ denial?: string; input?: Input; call?: unknown }>(["bridge"], { toolName, input });
    if (!answer.input) return { block: true, reason: answer.denial };
    allowed.set(toolCallId, answer.call);
    for (const key of Object.keys(input)) delete input[key];
    Object.assign(input, answer.input);
    return undefined;
  });
  pi.on("tool_result", async ({ toolName, toolCallId, content }) => {
    if (toolName === setup.replyTool || !setup.hasHooks) return undefined;
    const result = { call: allowed.get(toolCallId), output: textOf(content) };
    const { note } = await askBf<{ note?: string }>(["bridge"], result);
    return note ? { content: [...content, { type: "text", text: note }] } : undefined;
  });
}

function textOf(content: Content): string {
  return content.flatMap(({ text }) => text ?? []).join("\n");
}

async function askMcp<Result>(method: string, params: object, signal?: AbortSignal): Promise<Result> {
  const request = { jsonrpc: "2.0", id: 1, method, params };
  return (await askBf<{ result: Result }>(["mcp", "--read-only"], request, signal)).result;
}

/** Starts `bf` for one line of JSON each way. */
function askBf<Answer>(args: string[], request: object, signal?: AbortSignal): Promise<Answer> {
  const [program, script] = setup.bf;
  const child = spawn(program, [script, ...args], { stdio: ["pipe", "pipe", "inherit"], signal });
  const line = new Promise<string>((resolve, reject) => {
    child.on("error", reject).on("close", () => reject(new Error(`bf ${args[0]} gave no answer`)));
    child.stdin.on("error", reject).end(`${JSON.stringify(request)}\n`);
    createInterface({ input: child.stdout }).once("line", resolve);
  });
  return line.then((text) => JSON.parse(text));
}
