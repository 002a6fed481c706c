import fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { bfScript } from "../../system/installation.ts";
import { parseJson } from "../../system/json.ts";
import { SECOND } from "../../system/time.ts";
import type { DrivenTurn, Driver } from "../driver.ts";
import { answerToolHook, bridgedHook } from "../hook-protocol.ts";
import { modelFailure } from "../outage.ts";
import { askHooks, judge, requireHooksKept, toolNames } from "../permissions.ts";

const REPLY_TOOL = "StructuredOutput";

const tokens = z.number().default(0);

const resultSchema = z.object({
  is_error: z.boolean().optional(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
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
});

export const claude: Driver = {
  launch(turn) {
    requireHooksKept(turn, ["--bare", "--safe-mode", "--settings"]);
    const { agent, model, scratch } = turn;
    const saved = (name: string, text: string) => {
      fs.writeFileSync(join(scratch, name), text);
      return join(scratch, name);
    };
    const bf = { command: process.execPath, args: [bfScript, "mcp", "--read-only"] };
    const argv = [
      "claude",
      "--print",
      "--output-format=json",
      `--json-schema=${JSON.stringify(turn.schema)}`,
      `--append-system-prompt-file=${saved("system.md", turn.system)}`,
      `--tools=${toolNames(agent.tools)}`,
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
    return { argv, stdin, variables: variablesOf(turn) };
  },

  read(stdout) {
    const json = parseJson(stdout);
    // With `verbose` in the user's settings, the result is the last of a list of events.
    const { data } = resultSchema.safeParse(json.fault === undefined && [json.value].flat().at(-1));
    if (!data) return {};
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = data.usage;
    const allInput = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
    const usage = { usd: data.total_cost_usd, input_tokens: allInput, output_tokens };
    if (!data.is_error) return { usage, reply: data.structured_output };
    const error = `${data.api_error_status ?? ""} ${data.result ?? ""}`.trim();
    const wasSilent = data.num_turns === 1 && output_tokens === 0;
    return { usage, ...modelFailure(error, !wasSilent) };
  },

  answerHook: (payload, { agent, toolHooks }) =>
    answerToolHook(payload, {
      translate: (call) => (call.name === REPLY_TOOL ? undefined : call),
      // Left to itself, Claude Code also runs commands that it thinks harmless, and those that the user's settings allow.
      before: (call) => (call.name === "Bash" ? judge : askHooks)(agent.tools, call, toolHooks),
      after: toolHooks?.after,
      // With no decision beside it, a rewrite still has to pass Claude Code's own rules.
      onRewrite: {},
    }),
};

function settingsOf(turn: DrivenTurn) {
  const { agent, brain, toolHooks } = turn;
  const deny = ["Read", "Edit"].map((tool) => `${tool}(/${dirname(brain.stateDir)}/**)`);
  const permissions = { allow: ["mcp__bf", ...(agent.tools ?? [])], deny };
  const always = bridgedHook("*");
  const hooks = toolHooks
    ? { PreToolUse: always, PostToolUse: always, PostToolUseFailure: always }
    : { PreToolUse: bridgedHook("Bash") };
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
