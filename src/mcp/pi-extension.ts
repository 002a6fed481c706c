// Runs inside pi, as dist/pi-extension.mjs. It gives pi what it lacks: a structured reply, the tools of MCP servers, and
// a check of every call. What is decided, is decided by its driver.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { Writable } from "node:stream";
import type { Setup } from "../harnesses/drivers/pi-command.ts";
import { addMessage, emptyReport, lacksReply, REMINDER, REPLY_TOOL } from "../harnesses/drivers/pi-report.ts";
import { type Content, fromMcp, type Input, type Pi, type PiTool, textOf } from "./pi-api.ts";
import { markFileTools, takeRefusals } from "./pi-sandbox.ts";
import type * as McpClient from "./pi-servers.ts";

const MOST_INVALID_REPLIES = 5;

const setup: Setup = JSON.parse(fs.readFileSync("setup.json", "utf8"));

export default async function extend(pi: Pi): Promise<void> {
  const tools = [...(await Promise.all([ownTools(), serverTools(pi)])).flat(), replyTool];
  for (const tool of tools) pi.registerTool(tool);
  pi.on("session_start", () => pi.setActiveTools([...setup.builtIns, ...tools.map(({ name }) => name)]));
  // The project is the driver's scratch folder, with the driver's settings.
  pi.on("project_trust", () => ({ trusted: "yes" }));
  pi.on("before_agent_start", ({ systemPrompt }) => ({
    systemPrompt: `${tidied(systemPrompt)}\n\n${setup.system}`,
  }));
  limitInvalidReplies(pi);
  if (setup.hasSandbox) markFileTools(pi);
  checkCalls(pi);
  // Those requests would be paid for between turns, where no budget counts them.
  if (setup.isLive) pi.on("cache_warming_decision", () => ({ action: "stop" }));
  else printReports(pi);
}

/** Without what would change from one process of a session to the next, and so miss the provider's cache. */
function tidied(systemPrompt: string): string {
  const moved = systemPrompt.replaceAll(process.cwd(), () => setup.folder);
  return setup.isLive ? moved.replace(/\nCurrent date: .*/, "") : moved;
}

/** Tells the driver of a one-shot turn how far it has got, and drops the reminder unless it is needed. */
function printReports(pi: Pi): void {
  const report = emptyReport();
  pi.on("input", ({ text }) => {
    if (text === REMINDER && !lacksReply(report)) return { action: "handled" };
    // Stands only if pi stops between here and the agent's start, which it does for want of a login.
    report.error = "no API key";
    return undefined;
  });
  pi.on("before_agent_start", () => {
    report.error = undefined;
  });
  pi.on("tool_execution_end", ({ toolName, isError, result }) => {
    if (toolName === REPLY_TOOL && !isError) report.reply = result.details;
  });
  pi.on("tool_call", ({ toolName }) => {
    if (toolName !== REPLY_TOOL) report.hasCalledTool = true;
  });
  pi.on("message_end", ({ message }) => {
    addMessage(report, message);
    return print({ ...report, isInterim: true });
  });
  pi.on("session_shutdown", () => print(report));
}

/** pi has replaced `process.stdout.write` with a function that writes to standard error. */
async function print(value: object): Promise<void> {
  const line = `\n${JSON.stringify(value)}\n`;
  await new Promise((resolve) => Writable.prototype.write.call(process.stdout, line, "utf8", resolve));
}

const replyTool: PiTool = {
  name: REPLY_TOOL,
  label: "Reply",
  description: "Gives your final reply. Call it once, as your last step.",
  parameters: setup.schema,
  execute: async (_id, reply) => ({ content: [{ type: "text", text: "Received." }], details: reply, terminate: true }),
};

function limitInvalidReplies(pi: Pi): void {
  let invalid = 0;
  pi.on("tool_execution_end", ({ toolName, isError }, run) => {
    if (toolName !== REPLY_TOOL) return;
    invalid = isError ? invalid + 1 : 0;
    if (invalid >= MOST_INVALID_REPLIES) run.abort();
  });
}

async function ownTools(): Promise<PiTool[]> {
  type Listed = { name: string; description: string; inputSchema: object };
  const { tools } = await askMcp<{ tools: Listed[] }>("tools/list", {});
  return tools.map(({ name, description, inputSchema }) => ({
    name: setup.ownPrefix + name,
    label: name,
    description,
    parameters: inputSchema,
    execute: async (_id, input, signal) =>
      fromMcp(await askMcp<{ content: Content }>("tools/call", { name, arguments: input }, signal)),
  }));
}

async function serverTools(pi: Pi): Promise<PiTool[]> {
  if (!setup.mcpClient) return [];
  const client: typeof McpClient = createRequire(setup.mcpClient)(setup.mcpClient);
  return client.serverTools(pi, (server) => print({ type: "missing_server", server }));
}

/** A handler that throws, as it does when the bridge fails, stops the call. */
function checkCalls(pi: Pi): void {
  const allowed = new Map<string, unknown>();
  pi.on("tool_call", async ({ toolName, toolCallId, input }, { signal }) => {
    if (toolName === REPLY_TOOL) return undefined;
    type Answer = { denial?: string; input?: Input; call?: unknown };
    const answer = await askBf<Answer>(["bridge"], { toolName, input }, signal);
    if (!answer.input) return { block: true, reason: answer.denial };
    if (setup.hasHooks && answer.call) allowed.set(toolCallId, answer.call);
    for (const key of Object.keys(input)) delete input[key];
    Object.assign(input, answer.input);
    return undefined;
  });
  pi.on("tool_result", async ({ toolName, toolCallId, content: given }) => {
    const content = [...given, ...(toolName === "bash" ? takeRefusals() : [])];
    const call = allowed.get(toolCallId);
    if (!allowed.delete(toolCallId)) return { content };
    const { note } = await askBf<{ note?: string }>(["bridge"], { call, output: textOf(content) });
    return { content: note ? [...content, { type: "text", text: note }] : content };
  });
}

async function askMcp<Result>(method: string, params: object, signal?: AbortSignal): Promise<Result> {
  const request = { jsonrpc: "2.0", id: 1, method, params };
  return (await askBf<{ result: Result }>(["mcp", "--read-only"], request, signal)).result;
}

/** Starts `bf` for one line of JSON each way. Node 24's readline would also end that line at U+2028. */
function askBf<Answer>(args: string[], request: object, signal?: AbortSignal): Promise<Answer> {
  const [program, script] = setup.bf;
  const child = spawn(program, [script, ...args], { stdio: ["pipe", "pipe", "inherit"], signal });
  const line = new Promise<string>((resolve, reject) => {
    child.on("error", reject).on("close", () => reject(new Error(`bf ${args[0]} gave no answer`)));
    child.stdin.on("error", reject).end(`${JSON.stringify(request)}\n`);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      printed += chunk;
      if (chunk.endsWith("\n")) resolve(printed);
    });
  });
  return line.then((text) => JSON.parse(text));
}
