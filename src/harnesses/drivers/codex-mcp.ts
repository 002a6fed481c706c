import fs from "node:fs";
import { join } from "node:path";
import { type McpServer, mcpServerOf } from "../../config/mcp-servers.ts";
import { BRIDGE_DEADLINE } from "../../config/own-tools.ts";
import { shellQuote } from "../../system/environment.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import type { DrivenTurn } from "../driver.ts";
import { OWN_PREFIX } from "../permissions.ts";
import { serverInCodex } from "./codex-server-names.ts";

// Codex takes its settings as arguments, which any user of the machine can read. So a server's `env` goes in a private
// script that starts it, and its `headers` in variables.

interface Transport {
  settings: object;
  variables?: Record<string, string>;
}

/** Brainframe's own server, and those of the agent's `mcp`. */
export function mcpSetupOf(turn: DrivenTurn): Required<Transport> {
  const shared = {
    enabled: true,
    required: true,
    // Otherwise its default models are told only the name of the server.
    omit_tools_from: ["deferred"],
    // Our hook decides.
    default_tools_approval_mode: "approve",
    // A sub-agent may take as long as its caller has, and that time stands still while the owner is asked.
    tool_timeout_sec: turn.agent.timeout + BRIDGE_DEADLINE,
  };
  const bf = { command: nodePath(), args: [bfScript, "mcp", "--read-only"], env_vars: Object.keys(turn.variables) };
  const servers: Record<string, object> = { bf: { ...shared, ...bf } };
  const variables: Record<string, string> = {};
  for (const [index, [name, server]] of Object.entries(turn.mcpServers).entries()) {
    const tools = toolsNamed(turn, name);
    const transport = transportOf(turn, server, index);
    const only = !tools.includes("*") && { enabled_tools: tools };
    servers[serverInCodex(name)] = { ...shared, ...transport.settings, ...only };
    Object.assign(variables, transport.variables);
  }
  const hidden = Object.keys(variables).map((name) => [`shell_environment_policy.set.${name}`, ""]);
  return { settings: { mcp_servers: servers, ...Object.fromEntries(hidden) }, variables };
}

/** `*` stands for all. */
function toolsNamed({ agent: { tools = [] } }: DrivenTurn, server: string): string[] {
  const rules = tools.filter((rule) => mcpServerOf(rule) === server);
  return rules.map((rule) => rule.slice(`mcp__${server}__`.length) || "*");
}

function transportOf({ scratch }: DrivenTurn, server: McpServer, index: number): Transport {
  if ("url" in server) {
    const headers = Object.entries(server.headers ?? {});
    const variableFor = (place: number) => `BF_MCP_${index}_HEADER_${place}`;
    const names = Object.fromEntries(headers.map(([header], place) => [header, variableFor(place)]));
    const variables = Object.fromEntries(headers.map(([, value], place) => [variableFor(place), value]));
    return { settings: { url: server.url, env_http_headers: names }, variables };
  }
  const { command, args = [], env = {} } = server;
  const exports = Object.entries(env).map(([name, value]) => `export ${shellQuote(`${name}=${value}`)}\n`);
  const script = join(scratch(), `mcp-${index}.sh`);
  fs.writeFileSync(script, `${exports.join("")}exec ${[command, ...args].map(shellQuote).join(" ")}\n`, {
    mode: 0o600,
  });
  return { settings: { command: "/bin/sh", args: [script] } };
}

/** Codex turns `mcp__my-server__get-it` into `mcp__my_server__get_it`. */
function respelled(name: string): string {
  return name.replace(/\W/g, "_");
}

/** The server of the agent's `mcp` that has the tool which Codex calls `name`. */
function agentServerOf({ mcpServers }: DrivenTurn, name: string): string | undefined {
  return Object.keys(mcpServers).find((server) => respelled(serverInCodex(server)) === mcpServerOf(name));
}

/** Gives back Codex's name for a tool as `tools` spells it. */
export function nameInTools(turn: DrivenTurn, name: string): string {
  const server = agentServerOf(turn, name);
  const plain = server ? name.replace(`mcp__${mcpServerOf(name)}`, `mcp__${server}`) : name;
  const rules = turn.agent.tools?.filter((rule) => mcpServerOf(rule) && (!server || mcpServerOf(rule) === server));
  return rules?.find((rule) => respelled(rule) === respelled(plain)) ?? plain;
}

/** A server in the owner's Codex settings gains nothing from an entry for a whole server, or for one of `mcp`. */
export function ownerServerDenial(turn: DrivenTurn, name: string): string | undefined {
  if (!mcpServerOf(name) || name.startsWith(OWN_PREFIX) || agentServerOf(turn, name)) return undefined;
  const rule = nameInTools(turn, name);
  const server = mcpServerOf(rule) ?? "";
  if (Object.hasOwn(turn.mcpServers, server)) return `Use the server ${serverInCodex(server)} in place of this one.`;
  return turn.agent.tools?.includes(rule) ? undefined : `The agent's tools do not name ${rule} in full.`;
}
