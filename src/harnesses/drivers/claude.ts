import fs from "node:fs";
import { dirname, join } from "node:path";
import { isRepeatable, RUN_TOOLS } from "../../config/own-tools.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import { SECOND } from "../../system/time.ts";
import type { DrivenTurn, Driver } from "../driver.ts";
import type { ToolUse } from "../harness.ts";
import { answerToolHook, bridgedHook } from "../hook-protocol.ts";
import { pathRuleOf } from "../path-rules.ts";
import {
  askHooks,
  judgeWithPaths,
  OWN_PREFIX,
  refusePatterns,
  requireHooksKept,
  toolNames,
  type Verdict,
} from "../permissions.ts";
import { claudeUsesApi } from "./billing.ts";
import { observeClaude, REPLY_TOOL, readClaude } from "./claude-output.ts";

export const claude: Driver = {
  can: { gateCalls: true, takeSchema: true, reportCost: true, reportCalls: true, reportStart: true },
  signIn: "run `claude auth login`",
  isBilled: claudeUsesApi,
  checkTools: (tools) => refusePatterns(tools, ["Grep", "Glob", "NotebookEdit"]),

  run(turn, launch) {
    requireHooksKept(turn, ["--bare", "--safe-mode", "--settings"]);
    const { agent, model = agent.model, system = "", scratch } = turn;
    const saved = (name: string, text: string) => {
      fs.writeFileSync(join(scratch(), name), text);
      return join(scratch(), name);
    };
    const bf = { command: nodePath(), args: [bfScript, "mcp", "--read-only"] };
    const argv = [
      "claude",
      "--print",
      "--output-format=stream-json",
      "--verbose",
      `--json-schema=${JSON.stringify(turn.schema)}`,
      `--append-system-prompt-file=${saved("system.md", system)}`,
      `--tools=${toolNames(toolsOf(turn))}`,
      "--permission-mode=dontAsk",
      "--setting-sources=user",
      `--settings=${saved("settings.json", JSON.stringify(settingsOf(turn)))}`,
      `--mcp-config=${saved("mcp.json", JSON.stringify({ mcpServers: { bf } }))}`,
      "--strict-mcp-config",
      "--disable-slash-commands",
      "--no-session-persistence",
      ...(model ? [`--model=${model}`] : []),
      ...(agent.args ?? []),
    ];
    // Even with its commands disabled, it keeps a prompt that begins with a slash from the model.
    const stdin = turn.prompt.replace(/^(?=\s*\/)/, "Message:\n");
    return launch({ argv, stdin, variables: variablesOf(turn), observe: observeClaude });
  },

  read: readClaude,

  answerHook: (payload, turn) =>
    answerToolHook(payload, {
      translate: (call) => (call.name === REPLY_TOOL ? undefined : call),
      before: (call) => before(turn, call),
      after: turn.toolHooks?.after,
      // With no decision beside it, a rewrite still has to pass Claude Code's own rules.
      onRewrite: {},
    }),
};

/** Left to itself, it also reads its whole folder, and runs what it thinks harmless or the user's settings allow. */
function before(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const tools = toolsOf(turn);
  const isOursToJudge = call.name === "Bash" || tools.some((rule) => pathRuleOf(rule)?.tool === call.name);
  return isOursToJudge ? judgeWithPaths(turn, call, tools) : askHooks(tools, call, turn.toolHooks);
}

/** Claude Code edits only a file that it has read, so each `Edit` brings its `Read`. */
function toolsOf({ agent: { tools = [] } }: DrivenTurn): string[] {
  const reads = tools.filter((rule) => /^Edit(?:\(|$)/.test(rule)).map((rule) => rule.replace("Edit", "Read"));
  return [...new Set([...tools, ...reads])];
}

/** Claude Code matches a write against the rules of `Edit`, and starts `/` from the folder of the settings. */
function asClaudeRule(rule: string): string {
  const { tool, pattern } = pathRuleOf(rule) ?? {};
  return pattern ? `${tool === "Read" ? tool : "Edit"}(${pattern.replace(/^\/(?!\/)/, "./")})` : rule;
}

function settingsOf(turn: DrivenTurn) {
  const { brain, toolHooks } = turn;
  const deny = ["Read", "Edit"].map((tool) => `${tool}(/${dirname(brain.stateDir)}/**)`);
  const permissions = { allow: ["mcp__bf", ...toolsOf(turn).map(asClaudeRule)], deny };
  const always = bridgedHook("*");
  // Every call that can act passes the bridge, which is how a failed turn is known to have made none.
  const harmless = [REPLY_TOOL, ...RUN_TOOLS.filter(isRepeatable).map((name) => OWN_PREFIX + name)];
  const hooks = toolHooks
    ? { PreToolUse: always, PostToolUse: always, PostToolUseFailure: always }
    : { PreToolUse: bridgedHook(`^(?!(?:${harmless.join("|")})$)`) };
  // The variables are repeated here, because `env` in the user's settings outranks the environment.
  return { permissions, hooks, disableAllHooks: false, env: variablesOf(turn) };
}

function variablesOf({ agent }: DrivenTurn): Record<string, string> {
  // A sub-agent may take as long as its caller has.
  const patience = String(agent.timeout * SECOND);
  return {
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? "3",
    // Either would switch hooks off.
    CLAUDE_CODE_SIMPLE: "",
    CLAUDE_CODE_SAFE_MODE: "",
    MCP_TOOL_TIMEOUT: patience,
    CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: patience,
  };
}
