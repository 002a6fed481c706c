import { isDeepStrictEqual } from "node:util";
import { mayAsk } from "../config/agent.ts";
import { mcpServerOf } from "../config/mcp-servers.ts";
import { HOST_BASH, mayRunCall, RUN_TOOLS } from "../config/own-tools.ts";
import { Failure } from "../system/failure.ts";
import { isSimpleCommand, matchesCommand } from "./command-patterns.ts";
import type { DrivenTurn } from "./driver.ts";
import type { ToolHooks, ToolUse, Verdict } from "./harness.ts";
import { pathRuleOf, permitsPath } from "./path-rules.ts";

// An agent's `tools` are written in one vocabulary whatever the harness: `Read`, `Edit`, `Bash(git log *)`. A driver
// translates its harness's calls into it. A shell call is `{name: "Bash", args: {command}}`.

/** Begins the names of the tools of `bf mcp`, sub-agents included. */
export const OWN_PREFIX = "mcp__bf__";

/** Its call is judged, and shown to hooks, where it runs. */
export const HOST_BASH_TOOL = OWN_PREFIX + HOST_BASH;

/** Whether every run has this tool, whatever its settings. */
export function isBuiltIn(name: string): boolean {
  return RUN_TOOLS.some((tool) => name === OWN_PREFIX + tool);
}

/** The tools that a list names, with or without a pattern. */
export function toolNames(tools: string[] = []): string[] {
  return [...new Set(tools.map((rule) => rule.replace(/\(.*/s, "")))];
}

/** What stands between the brackets of an entry. */
export function patternOf(rule: string): string | undefined {
  return /^[^(]+\((.*)\)$/s.exec(rule)?.[1];
}

export function patternsOf(tools: string[], name: string): string[] {
  return tools.filter((rule) => rule.startsWith(`${name}(`)).flatMap((rule) => patternOf(rule) ?? []);
}

/** Whether an entry names all the tools of this MCP server. */
export function coversServer(rule: string, server: string | undefined): boolean {
  return server !== undefined && (rule === `mcp__${server}` || rule === `mcp__${server}__*`);
}

/** Whether a call can be shown to pass `tools`. Of the patterns, only those of `Bash` can show it. */
export function permits(tools: string[] | undefined, { name, args }: ToolUse): boolean {
  if (tools?.includes(name)) return true;
  if (name.startsWith(OWN_PREFIX)) return mayRunCall(name.slice(OWN_PREFIX.length));
  const server = mcpServerOf(name);
  if (server) return (tools ?? []).some((rule) => coversServer(rule, server));
  const { command } = args;
  if (name !== "Bash" || typeof command !== "string") return false;
  return patternsOf(tools ?? [], "Bash").some((pattern) => matchesCommand(pattern, command));
}

/** Asks `tools.before`, which can only narrow. For a harness that itself holds an unedited call to `tools`. */
export async function askHooks(tools: string[] | undefined, call: ToolUse, hooks?: ToolHooks): Promise<Verdict> {
  const { denial, args, why } = (await hooks?.before(call)) ?? {};
  if (denial !== undefined) return { denial, by: "hook" };
  if (!args || isDeepStrictEqual(args, call.args)) return { why };
  if (permits(tools, { name: call.name, args })) return { args, why };
  const suggestion = `A hook suggests ${call.name} with ${JSON.stringify(args)} in its place.`;
  return { denial: `This call was stopped. ${suggestion}`, by: "hook" };
}

/** The same, for a harness that does not. A call outside `tools` is denied before any hook could edit it. */
export async function judge(tools: string[] | undefined, call: ToolUse, hooks?: ToolHooks): Promise<Verdict> {
  return permits(tools, call) ? askHooks(tools, call, hooks) : outsideTools(tools, call);
}

/** As `judge`, where a call with a `file_path` may also pass a pattern of paths. */
export async function judgeWithPaths(
  turn: DrivenTurn,
  call: ToolUse,
  tools = turn.agent.tools ?? [],
): Promise<Verdict> {
  const { file_path: path } = call.args;
  const isPermitted = typeof path === "string" && (await permitsPath(tools, turn, call.name, path));
  return (isPermitted ? askHooks : judge)(tools, call, turn.toolHooks);
}

export function outsideTools(tools: string[] | undefined, call: ToolUse): Verdict {
  const isCompound = call.name === "Bash" && !isSimpleCommand(String(call.args.command));
  const hint = isCompound ? " A pattern takes one command, with no operator or redirection." : "";
  return { denial: `This call is not among the agent's tools: ${tools?.join(", ") || "none"}.${hint}`, by: "settings" };
}

/** Throws when `tools` gives a pattern to one of these tools, which the harness cannot hold to it. */
export function refusePatterns(tools: string[], names: string[]): void {
  const rule = tools.find((one) => names.some((name) => one.startsWith(`${name}(`)));
  if (rule) throw new Failure(`this harness cannot enforce the pattern in ${rule}; remove that entry`);
}

/** `--model` of `--model=opus`. */
export function optionName(arg: string): string {
  return arg.replace(/=.*/s, "");
}

/** Throws when the run relies on hooks, and the agent's `args` hold an option that would get around them. */
export function requireHooksKept({ agent, toolHooks }: DrivenTurn, breakers: string[]): void {
  const breaker = agent.args?.map(optionName).find((option) => breakers.includes(option));
  if (toolHooks && breaker) throw new Failure(`${breaker} would get around hooks/tools; remove it from args`);
  if (breaker && mayAsk(agent)) throw new Failure(`${breaker} would get around ask and sandbox; remove it from args`);
  const rule = agent.tools?.find(pathRuleOf);
  if (rule && breaker) throw new Failure(`${breaker} would get around the pattern of ${rule}; remove it from args`);
}
