import { mcpServerOf } from "../config/mcp-servers.ts";
import { HOST_BASH } from "../config/own-tools.ts";
import { fixedLengthOf, matchesCommand, mentionsCommand } from "./command-patterns.ts";
import type { DrivenTurn } from "./driver.ts";
import type { ToolUse } from "./harness.ts";
import { hasParentSegment, pathRuleOf, permitsPath } from "./path-rules.ts";
import { coversServer, patternOf, toolNames } from "./permissions.ts";

// Whether `tools` or `ask` governs a call. The more specific entry wins, and a tie asks.

export type Standing = "allowed" | "asked" | "unnamed";

/** A file that a call touches, as the model names it. An entry for any of `tools` covers that. */
export interface FileUse {
  tools: ("Read" | "Edit" | "Write")[];
  path: string;
}

type Setting = Pick<DrivenTurn, "brain" | "folder" | "rules">;

const NO_MATCH = -1;

export async function standingOf(turn: Setting, call: ToolUse, files: FileUse[]): Promise<Standing> {
  if (files.length === 0) return compare(turn, (rule, isAsk) => matchesCall(rule, call, isAsk));
  const each = await Promise.all(
    files.map((file) => compare(turn, (rule, isAsk) => matchesFile(turn, rule, file, isAsk))),
  );
  return (["unnamed", "asked"] as const).find((worst) => each.includes(worst)) ?? "allowed";
}

/** Whether the harness was given this tool for the sake of `ask`, so that its own rules cannot be left to decide. */
export function isUnderAsk({ rules }: Setting, name: string): boolean {
  return toolNames(rules.ask).includes(name);
}

async function compare(
  { rules }: Setting,
  matches: (rule: string, isAsk: boolean) => boolean | Promise<boolean>,
): Promise<Standing> {
  const best = async (list: string[], isAsk: boolean) => {
    const scores = list.map(async (rule) => ((await matches(rule, isAsk)) ? specificityOf(rule) : NO_MATCH));
    return Math.max(NO_MATCH, ...(await Promise.all(scores)));
  };
  const [allowed, asked] = await Promise.all([best(rules.tools, false), best(rules.ask, true)]);
  if (allowed > asked) return "allowed";
  return asked === NO_MATCH ? "unnamed" : "asked";
}

/** A whole server, then a whole tool, then a pattern by how much of it is spelled out. */
function specificityOf(rule: string): number {
  const pattern = patternOf(rule);
  if (pattern === undefined) return coversServer(rule, mcpServerOf(rule)) ? 0 : 1;
  return 2 + 2 * fixedLengthOf(pattern) + Number(!pattern.includes("*"));
}

/** An entry of `tools` must be shown to match, and one of `ask` shown not to. */
function matchesCall(rule: string, call: ToolUse, isAsk: boolean): boolean {
  const pattern = patternOf(rule);
  if (pattern === undefined) return rule === call.name || coversServer(rule, mcpServerOf(call.name));
  if (toolNames([rule])[0] !== call.name) return false;
  const { command, url } = call.args;
  if (call.name === "Bash" && isAsk) return typeof command !== "string" || mentionsCommand(pattern, command);
  if (call.name === "Bash" || call.name === HOST_BASH)
    return typeof command === "string" && matchesCommand(pattern, command);
  return (call.name === "WebFetch" ? matchesDomain(pattern, url) : undefined) ?? isAsk;
}

async function matchesFile(turn: Setting, rule: string, { tools, path }: FileUse, isAsk: boolean): Promise<boolean> {
  const tool = tools.find((name) => name === (pathRuleOf(rule)?.tool ?? rule));
  if (!tool) return false;
  return (isAsk && hasParentSegment(path)) || permitsPath([rule], turn, tool, path);
}

export function hostOf(url: unknown): string | undefined {
  return typeof url === "string" && URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : undefined;
}

/** Whether `domain:HOST` covers an address. Undefined for any other pattern, and for what is no address. */
export function matchesDomain(pattern: string, url: unknown): boolean | undefined {
  const [, wanted] = /^domain:(.*)$/s.exec(pattern) ?? [];
  const host = hostOf(url);
  if (wanted === undefined || host === undefined) return undefined;
  return wanted === "*" || matchesHost(wanted, host);
}

/** `*.example.org` stands for every host below that one. */
export function matchesHost(pattern: string, host: string): boolean {
  const [wanted, given] = [pattern.toLowerCase(), host.toLowerCase()];
  return wanted.startsWith("*.") ? given.endsWith(wanted.slice(1)) : given === wanted;
}
