import { mcpServerOf } from "../../config/mcp-servers.ts";
import { Failure } from "../../system/failure.ts";
import { jsonLine } from "../../system/json.ts";
import { matchesDomain } from "../ask-rules.ts";
import type { DrivenTurn, Driver, Progress } from "../driver.ts";
import { type GatedCall, passGate } from "../gate.ts";
import type { ToolUse, Verdict } from "../harness.ts";
import { answerToolHook } from "../hook-protocol.ts";
import { pathRuleOf } from "../path-rules.ts";
import { askHooks, judge, judgeWithPaths, patternsOf, permits, refusePatterns } from "../permissions.ts";
import { requireHarnessSandbox } from "../sandbox/probe.ts";
import { claudeUsesApi } from "./billing.ts";
import { ClaudeCalls } from "./claude-calls.ts";
import { asPlainMessage, claudeCommand, serversOf, toolsOf } from "./claude-command.ts";
import { refusalOfOtherFiles, withSavedResults } from "./claude-files.ts";
import { userFrame } from "./claude-message.ts";
import { observeClaude, REPLY_TOOL, readClaude } from "./claude-output.ts";

export const claude: Driver = {
  can: {
    gateCalls: true,
    steer: true,
    takeSchema: true,
    reportCost: true,
    reportCalls: true,
    reportStart: true,
    takeFiles: { pdfs: true, shrinksImages: true },
  },
  requireSandbox: requireHarnessSandbox,
  signIn: "run `claude auth login`",
  isBilled: claudeUsesApi,
  checkTools: (tools) => refusePatterns(tools, ["Grep", "Glob", "NotebookEdit"]),

  run(turn, launch) {
    if (turn.sandbox) throw new Failure("a sandbox under Claude Code needs a session");
    const hasFiles = Boolean(turn.files?.length);
    const input = hasFiles ? ["--input-format=stream-json"] : [];
    const command = claudeCommand(turn, { argv: ["--no-session-persistence", ...input] });
    const servers = Object.keys(serversOf(turn));
    const stdin = hasFiles ? jsonLine(userFrame(turn.prompt, turn.files)) : asPlainMessage(turn.prompt);
    const calls = new ClaudeCalls();
    function observe(event: Record<string, unknown>, progress: Progress) {
      for (const report of calls.of(event)) turn.onEvent?.(report);
      return observeClaude(event, progress, servers);
    }
    return launch({ ...command, stdin, observe });
  },

  read: readClaude,

  async openSession(turn, link) {
    const { ClaudeSession } = await import("./claude-session.ts");
    return ClaudeSession.open(turn, link);
  },

  answerHook: (payload, turn, gone) =>
    answerToolHook(payload, {
      translate: (call) => (call.name === REPLY_TOOL ? undefined : call),
      before: (call, id) => gate(withSavedResults(turn, payload), { call, id, gone }),
      after: turn.toolHooks?.after,
      // With no decision beside it, a rewrite still has to pass Claude Code's own rules.
      onRewrite: {},
    }),
};

async function gate(turn: DrivenTurn, asked: Omit<GatedCall, "verdict">): Promise<Verdict> {
  const { call } = asked;
  const verdict = await before(turn, call);
  const denial = verdict.denial ?? refusalOfOtherFiles(turn, { ...call, args: verdict.args ?? call.args });
  return passGate(turn, { ...asked, verdict: denial === verdict.denial ? verdict : { denial, by: "sandbox" } });
}

/** Left to itself, it also reads its whole folder, and runs what it thinks harmless or the user's settings allow. */
async function before(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const tools = toolsOf(turn);
  const server = mcpServerOf(call.name);
  if (server && Object.hasOwn(turn.mcpServers, server)) return judge(tools, call, turn.toolHooks);
  if (turn.sandbox && !server && !permitsFetch(tools, call)) return judgeWithPaths(turn, call, tools);
  const isOursToJudge = call.name === "Bash" || tools.some((rule) => pathRuleOf(rule)?.tool === call.name);
  if (isOursToJudge) return judgeWithPaths(turn, call, tools);
  const isListed = permits(tools, call) || permitsFetch(tools, call);
  return { by: isListed ? undefined : "harness", ...(await askHooks(tools, call, turn.toolHooks)) };
}

function permitsFetch(tools: string[], { name, args }: ToolUse): boolean {
  return name === "WebFetch" && patternsOf(tools, name).some((pattern) => matchesDomain(pattern, args.url));
}
