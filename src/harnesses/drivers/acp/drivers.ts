// The Agent Client Protocol lets an agent choose which calls to ask about, and need not show their arguments. So Gemini
// CLI and OpenCode have their own shell and file tools switched off, and get ours. An unknown agent keeps its own.
import { mcpServerOf } from "../../../config/mcp-servers.ts";
import { isHostBash } from "../../../config/own-tools.ts";
import { Failure } from "../../../system/failure.ts";
import type { Capabilities, Driver } from "../../driver.ts";
import { optionName, refusePatterns, toolNames } from "../../permissions.ts";
import { requireBubblewrap } from "../../sandbox/probe.ts";
import { openCodeHasSubscription } from "../billing.ts";
import type { AcpAgent } from "./agent.ts";

const TOOLS = ["Read", "Edit", "Write", "Bash", "WebFetch", "WebSearch"];

const CAN: Capabilities = {
  gateCalls: false,
  takeSchema: false,
  takeFiles: {},
  reportCost: false,
  reportCalls: true,
  reportStart: true,
};

export const gemini: Driver = {
  ...sessionsOf(async () => (await import("./gemini.ts")).gemini),
  can: CAN,
  signIn: "run `gemini` and type /auth",
  checkTools: (tools) => checkKnownTools("Gemini CLI", tools),
  checkArgs: (args) => requireOptions(args, ["--debug"]),
};

export const opencode: Driver = {
  ...sessionsOf(async () => (await import("./opencode.ts")).opencode),
  can: { ...CAN, reportCost: true },
  signIn: "run `opencode auth login`",
  isBilled: () => !openCodeHasSubscription(),
  checkTools: (tools) => checkKnownTools("OpenCode", tools),
  checkArgs: (args) => requireOptions(args, ["--print-logs", "--log-level", "--pure"]),
};

export const acp: Driver = {
  ...sessionsOf(async () => (await import("./unknown-agent.ts")).unknownAgent),
  can: { ...CAN, reportCalls: false },
  signIn: "sign in to the agent again",
  checkTools(tools, ask) {
    requireTools("an ACP agent", tools);
    refusePatterns(tools, TOOLS);
    const rule = ask.find((one) => !isHostBash(one) && !mcpServerOf(one));
    if (!rule) return;
    const cause = `an ACP agent may use ${rule} without asking, so bf cannot make it wait for your approval`;
    throw new Failure({ cause, remedy: "remove it from ask, and use sandbox with ask: [HostBash]" });
  },
};

function sessionsOf(load: () => Promise<AcpAgent>): Pick<Driver, "openSession" | "requireSandbox"> {
  return {
    requireSandbox: requireBubblewrap,
    openSession: async (turn, link) => (await import("./session.ts")).openSession(await load(), turn, link),
  };
}

function checkKnownTools(cli: string, tools: string[]): void {
  requireTools(cli, tools);
  const isByHost = (rule: string) => /^WebFetch\(domain:.+\)$/.test(rule);
  refusePatterns(
    tools.filter((rule) => !isByHost(rule)),
    ["WebFetch", "WebSearch"],
  );
}

function requireTools(cli: string, tools: string[]): void {
  const lacking = toolNames(tools).find((name) => !TOOLS.includes(name) && !mcpServerOf(name));
  if (lacking) throw new Failure(`${cli} has no tool ${lacking} here; it takes ${TOOLS.join(", ")} and MCP tools`);
}

/** These CLIs gain options often, and many of them would bring tools back. */
function requireOptions(args: string[], options: string[]): void {
  const other = args.map(optionName).find((option) => !options.includes(option));
  if (other === undefined) return;
  const remedy = `args takes only ${options.join(", ")}, with any value after =`;
  throw new Failure({ cause: `${other} could get around tools and ask`, remedy });
}
