import fs from "node:fs";
import { join } from "node:path";
import type { McpServer } from "../../config/mcp-servers.ts";
import { shellQuote } from "../../system/environment.ts";
import { bfScript, nodePath } from "../../system/installation.ts";
import type { DrivenTurn } from "../driver.ts";
import { mcpServerOf } from "../permissions.ts";

// Codex takes its settings as arguments, which any user of the machine can read. So a server's `env` goes in a private
// script that starts it, and its `headers` in variables.

interface Transport {
  settings: object;
  variables?: Record<string, string>;
}

/** Brainframe's own server, and those of the agent's `mcp` that `tools` has a use for. */
export function mcpSetupOf(turn: DrivenTurn): Required<Transport> {
  const shared = {
    enabled: true,
    required: true,
    // Otherwise its default models are told only the name of the server.
    omit_tools_from: ["deferred"],
    // Our hook decides.
    default_tools_approval_mode: "approve",
    // A sub-agent may take as long as its caller has.
    tool_timeout_sec: turn.agent.timeout,
  };
  const bf = { command: nodePath(), args: [bfScript, "mcp", "--read-only"], env_vars: Object.keys(turn.variables) };
  const servers: Record<string, object> = { bf: { ...shared, ...bf } };
  const variables: Record<string, string> = {};
  for (const [index, [name, server]] of Object.entries(turn.mcpServers).entries()) {
    const tools = toolsNamed(turn, name);
    if (tools.length === 0) continue;
    const transport = transportOf(turn, server, index);
    servers[name] = { ...shared, ...transport.settings, ...(!tools.includes("*") && { enabled_tools: tools }) };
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

/** Codex turns `mcp__my-server__get-it` into `mcp__my_server__get_it`. This gives it back as `tools` spells it. */
export function nameInTools({ agent: { tools = [] } }: DrivenTurn, name: string): string {
  const respelled = (text: string) => text.replace(/\W/g, "_");
  const rules = tools.filter((rule) => mcpServerOf(rule));
  const prefix = rules.map((rule) => `mcp__${mcpServerOf(rule)}__`).find((one) => name.startsWith(respelled(one)));
  return rules.find((rule) => respelled(rule) === name) ?? (prefix ? prefix + name.slice(prefix.length) : name);
}
