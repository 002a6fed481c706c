import fs from "node:fs";
import { dirname, join } from "node:path";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import { BRIDGE_DEADLINE, isRepeatable, RUN_TOOLS } from "../../config/own-tools.ts";
import type { McpServer } from "../../config/schema.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import { SECOND } from "../../system/time.ts";
import type { DrivenTurn, LiveCommand } from "../driver.ts";
import { bridgedHook } from "../hook-protocol.ts";
import { pathRuleOf } from "../path-rules.ts";
import { OWN_PREFIX, requireHooksKept, toolNames } from "../permissions.ts";
import { instructionsIn, projectFolders } from "../project-instructions.ts";
import { describeSkills, skillsIn } from "../skills.ts";
import { REPLY_TOOL } from "./claude-output.ts";
import { requireConfinable, sandboxSettings, sandboxVariables } from "./claude-sandbox.ts";
import { NO_USER_SETTINGS, readUserSettings, type UserSettings } from "./claude-user-settings.ts";

/** Claude Code reads the user's settings by itself, and asks nobody. */
const UNCONFINED = ["--permission-mode=dontAsk", "--setting-sources=user"];

/** It asks us about a host, and gets from the user's settings only what we copy. */
const CONFINED = ["--permission-mode=manual", "--permission-prompt-tool=stdio", "--setting-sources="];

/** Starts Claude Code for one turn or for many. `mode` holds the options and variables in which the two differ. */
export function claudeCommand(turn: DrivenTurn, mode: LiveCommand): LiveCommand {
  const { agent, model = agent.model, folder, scratch, sandbox } = turn;
  const tools = toolsOf(turn);
  requireHooksKept({ ...turn, agent: { ...agent, tools } }, ["--bare", "--safe-mode", "--settings"]);
  if (sandbox) requireConfinable(turn, sandbox);
  const user = sandbox ? readUserSettings() : NO_USER_SETTINGS;
  const saved = (name: string, text: string) => {
    fs.writeFileSync(join(scratch(), name), text, { mode: 0o600 });
    return join(scratch(), name);
  };
  const variables = { ...variablesOf(turn), ...(sandbox && sandboxVariables(turn, sandbox)), ...mode.variables };
  const argv = [
    "claude",
    "--print",
    "--output-format=stream-json",
    "--verbose",
    `--json-schema=${JSON.stringify(turn.schema)}`,
    `--append-system-prompt-file=${saved("system.md", systemOf(turn, user))}`,
    `--tools=${toolNames(tools).filter((name) => !mcpServerOf(name))}`,
    ...(sandbox ? CONFINED : UNCONFINED),
    `--settings=${saved("settings.json", JSON.stringify(settingsOf(turn, user, variables)))}`,
    `--mcp-config=${saved("mcp.json", JSON.stringify({ mcpServers: serversOf(turn) }))}`,
    "--strict-mcp-config",
    "--disable-slash-commands",
    // An added folder brings only its CLAUDE.md and rules. As a source of settings, it would bring its hooks too.
    ...projectFolders(turn)
      .filter((one) => isAdded(turn, one))
      .map((one) => `--add-dir=${one}`),
    ...mode.argv,
    ...(model ? [`--model=${model}`] : []),
    ...(agent.args ?? []),
  ];
  return { argv, cwd: folder, variables };
}

/** Even with its commands disabled, it keeps a message that begins with a slash from the model. */
export function asPlainMessage(text: string): string {
  return text.replace(/^(?=\s*\/)/, "Message:\n");
}

/** Claude Code edits only a file that it has read, so each `Edit` brings its `Read`. So does each skill. */
export function toolsOf({ agent: { tools = [] }, skillFolders }: DrivenTurn): string[] {
  const edited = tools.filter((rule) => /^Edit(?:\(|$)/.test(rule)).map((rule) => rule.replace("Edit", "Read"));
  const skills = skillsIn(skillFolders).map((folder) => `Read(${fromRoot(folder)}/**)`);
  return [...new Set([...tools, ...edited, ...skills])];
}

/** Brainframe's own server, and those of the agent's `mcp`. */
export function serversOf({ mcpServers }: DrivenTurn): Record<string, McpServer> {
  return { bf: { command: nodePath(), args: [bfScript, "mcp", "--read-only"] }, ...mcpServers };
}

function systemOf(turn: DrivenTurn, user: UserSettings): string {
  // It would read an AGENTS.md only together with the folder's settings.
  const agentsFiles = projectFolders(turn)
    .filter((folder) => !isAdded(turn, folder))
    .flatMap(instructionsIn);
  // Its own tool for skills offers all of the user's too, and runs a skill's commands and hooks whatever `tools` says.
  const skills = describeSkills(turn.skillFolders, "Read them with the Read tool.");
  return [turn.system, user.instructions, ...agentsFiles, skills].filter(Boolean).join("\n\n");
}

/** Its sandbox would let commands change an added folder. */
function isAdded({ sandbox }: DrivenTurn, folder: string): boolean {
  return !sandbox && ["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => fs.existsSync(join(folder, name)));
}

/** Claude Code matches a write against the rules of `Edit`. */
function asClaudeRule({ brain, folder }: DrivenTurn, rule: string): string {
  const { tool, pattern } = pathRuleOf(rule) ?? {};
  if (!pattern) return rule;
  // It starts `/` from the folder of the settings, and any other pattern from the one that it works in.
  const anchored = folder === brain.root ? pattern.replace(/^\/(?!\/)/, "./") : anchorAt(brain.root, pattern);
  return `${tool === "Read" ? tool : "Edit"}(${anchored})`;
}

/** As in .gitignore, a pattern with no slash before its end matches at any depth. */
function anchorAt(folder: string, pattern: string): string {
  if (/^[/~]\//.test(pattern)) return pattern;
  const inside = /\/./.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  return `${fromRoot(folder)}/${inside}`;
}

/** The pattern that matches just this path. */
function fromRoot(path: string): string {
  return `/${path.replace(/[\\*?[\]]/g, "\\$&")}`;
}

function settingsOf(turn: DrivenTurn, user: UserSettings, variables: Record<string, string>) {
  // The variables are repeated here, because `env` in the user's settings outranks the environment.
  const env = { ...user.env, ...variables };
  const ours = Object.entries(hooksOf(turn)).map(([event, hooks]) => [event, [...(user.hooks[event] ?? []), ...hooks]]);
  return {
    ...user.plain,
    permissions: permissionsOf(turn, user),
    hooks: { ...user.hooks, ...Object.fromEntries(ours) },
    disableAllHooks: false,
    env,
    sandbox: turn.sandbox && sandboxSettings(turn, turn.sandbox, env),
  };
}

function permissionsOf(turn: DrivenTurn, user: UserSettings) {
  const { brain, scratch, sandbox } = turn;
  const tools = toolsOf(turn);
  // Its sandbox would open the folder or the host of a pattern to commands. So the gate alone keeps to patterns.
  if (sandbox) return { allow: ["mcp__bf", ...toolNames(tools)], deny: user.deny };
  // The scratch folder holds the secrets of MCP servers.
  const deny = [dirname(brain.stateDir), scratch()].flatMap((folder) =>
    ["Read", "Edit"].map((tool) => `${tool}(/${folder}/**)`),
  );
  return { allow: ["mcp__bf", ...tools.map((rule) => asClaudeRule(turn, rule))], deny };
}

function hooksOf({ toolHooks }: DrivenTurn) {
  const always = bridgedHook("*");
  // Every call that can act passes the bridge, which is how a failed turn is known to have made none.
  const harmless = [REPLY_TOOL, ...RUN_TOOLS.filter(isRepeatable).map((name) => OWN_PREFIX + name)];
  return toolHooks
    ? { PreToolUse: always, PostToolUse: always, PostToolUseFailure: always }
    : { PreToolUse: bridgedHook(`^(?!(?:${harmless.join("|")})$)`) };
}

function variablesOf({ agent }: DrivenTurn): Record<string, string> {
  // A sub-agent may take as long as its caller has, and a wait for the owner comes on top.
  const patience = String((agent.timeout + BRIDGE_DEADLINE) * SECOND);
  return {
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? "3",
    // Either would switch hooks off.
    CLAUDE_CODE_SIMPLE: "",
    CLAUDE_CODE_SAFE_MODE: "",
    MCP_TOOL_TIMEOUT: patience,
    CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: patience,
    ...(agent.cwd && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" }),
  };
}
