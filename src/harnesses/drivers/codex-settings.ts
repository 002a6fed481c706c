import { isObject } from "../../system/json.ts";
import type { DrivenTurn } from "../driver.ts";
import { bridgedHook } from "../hook-protocol.ts";
import { toolNames } from "../permissions.ts";
import { withParents } from "../project-instructions.ts";
import { mcpSetupOf } from "./codex-mcp.ts";

const UNWANTED_FEATURES = [
  ...["apps", "plugins", "multi_agent", "goals", "memories", "view_image", "image_generation"],
  ...["browser_use", "computer_use", "sleep_tool"],
  // What is typed into a running command passes no hook.
  "unified_exec_tty",
  // It would leave the environment, keys included, in a file.
  "shell_snapshot",
  // A skill in a repository could add a server to the owner's settings.
  "skill_mcp_dependency_install",
  // A follow-up would discard the model's response, uncounted, and cut short its wait for a command.
  "instant_interrupt",
  // Without a network, a run would wait for its timeout.
  "unbounded_connection_retries",
];

/** What `codex exec` and `codex app-server` are both started with. */
export interface Settings {
  flags: string[];
  cwd: string;
  variables: Record<string, string>;
}

export function settingsOf(turn: DrivenTurn): Settings {
  const mcp = mcpSetupOf(turn);
  const flags = asFlags({
    ...toolSettings(turn),
    ...mcp.settings,
    ...Object.fromEntries(UNWANTED_FEATURES.map((feature) => [`features.${feature}`, false])),
    ...Object.fromEntries(hookEventsOf(turn).map((event) => [`hooks.${event}`, bridgedHook("*")])),
    ...(turn.skillFolders.length > 0 && { "skills.include_instructions": false }),
    "features.hooks": true,
    "agents.enabled": false,
    projects: distrust(turn.folder),
  });
  return { flags, cwd: turn.folder, variables: { ...mcp.variables, PWD: turn.folder } };
}

/** Codex has no list of allowed tools, so the first is needed even by a program that has no hooks. */
export function hookEventsOf({ toolHooks }: DrivenTurn): string[] {
  return toolHooks ? ["PreToolUse", "PostToolUse"] : ["PreToolUse"];
}

function toolSettings(turn: DrivenTurn) {
  const { agent, sandbox, skillFolders } = turn;
  return {
    ...(!sandbox && modeSettings(turn)),
    approval_policy: "never",
    allow_login_shell: false,
    web_search: agent.tools?.includes("WebSearch") ? "live" : "disabled",
    // It has no other way to read a skill.
    "features.shell_tool": toolNames(agent.tools).includes("Bash") || skillFolders.length > 0,
  };
}

/** For an agent without `sandbox`. */
function modeSettings({ agent, brain, folder }: DrivenTurn) {
  const tools = toolNames(agent.tools);
  const mode = tools.includes("Edit") || tools.includes("Write") ? "workspace-write" : "read-only";
  return {
    // An allowed command has its owner's rights, as under any other harness.
    sandbox_mode: tools.includes("Bash") ? "danger-full-access" : mode,
    ...(folder !== brain.root && { "sandbox_workspace_write.writable_roots": [brain.root] }),
  };
}

/** Codex obeys the `.codex/` of any trusted folder from the one that it works in up to the repository's root. */
function distrust(folder: string) {
  return Object.fromEntries(withParents(folder).map((one) => [one, { trust_level: "untrusted" }]));
}

export function asFlags(settings: object): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${asToml(value)}`]);
}

function asToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asToml)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}=${asToml(member)}`)}}`;
}
