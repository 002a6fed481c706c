import { mcpServerOf } from "../config/mcp-servers.ts";
import { HOST_BASH } from "../config/own-tools.ts";
import type { DrivenTurn } from "./driver.ts";
import type { ToolUse } from "./harness.ts";
import { hasParentSegment, pathRuleOf, permitsPath } from "./path-rules.ts";
import { coversServer, permits, toolNames } from "./permissions.ts";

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
  const stem = pattern.replace(/[ :]\*$/, "").replaceAll("*", "");
  return 2 + 2 * stem.length + Number(!pattern.includes("*"));
}

function patternOf(rule: string): string | undefined {
  return /^[^(]+\((.*)\)$/s.exec(rule)?.[1];
}

/** An entry of `tools` must be shown to match, and one of `ask` shown not to. */
function matchesCall(rule: string, call: ToolUse, isAsk: boolean): boolean {
  const pattern = patternOf(rule);
  if (pattern === undefined) return rule === call.name || coversServer(rule, mcpServerOf(call.name));
  if (toolNames([rule])[0] !== call.name) return false;
  const { command, url } = call.args;
  if (call.name === "Bash") return isAsk ? mentions(String(command), pattern) : permits([rule], call);
  if (call.name === HOST_BASH) return permits([`Bash(${pattern})`], { name: "Bash", args: { command } });
  const host = call.name === "WebFetch" && pattern.startsWith("domain:") ? hostOf(url) : undefined;
  return host === undefined ? isAsk : matchesHost(pattern.slice("domain:".length), host);
}

/** Whether a pattern's words stand in a command in their order, as in `cd app && git -C . push` for `git push *`. */
function mentions(command: string, pattern: string): boolean {
  const unquoted = (text: string) => text.replace(/['"\\]/g, "");
  const words =
    unquoted(pattern)
      .replace(/:\*$/, "")
      .match(/[^\s*]+/g) ?? [];
  const text = unquoted(command);
  let from = 0;
  return words.every((word) => {
    const found = text.indexOf(word, from);
    from = found + word.length;
    return found >= 0;
  });
}

async function matchesFile(turn: Setting, rule: string, { tools, path }: FileUse, isAsk: boolean): Promise<boolean> {
  const tool = tools.find((name) => name === (pathRuleOf(rule)?.tool ?? rule));
  if (!tool) return false;
  return (isAsk && hasParentSegment(path)) || permitsPath([rule], turn, tool, path);
}

export function hostOf(url: unknown): string | undefined {
  return typeof url === "string" && URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : undefined;
}

/** `*.example.org` stands for every host below that one. */
export function matchesHost(pattern: string, host: string): boolean {
  const [wanted, given] = [pattern.toLowerCase(), host.toLowerCase()];
  return wanted.startsWith("*.") ? given.endsWith(wanted.slice(1)) : given === wanted;
}
