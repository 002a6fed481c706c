import type { Agent } from "../../config/agent.ts";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import type { Config } from "../../config/schema.ts";
import type { Finding, KeyPath } from "../../config/yaml-file.ts";
import { toolNames } from "../../harnesses/permissions.ts";

const REACH_FILES = ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "NotebookEdit"];
const NOT_PRIVATE = "people's chats, facts and files are not kept apart";

/** Where an agent could show one person what is another's. */
export function privacyWarnings({ people }: Config, agent: Agent, at: KeyPath): Finding[] {
  if (people.size === 0) return [];
  const servers = new Set((agent.tools ?? []).flatMap((rule) => mcpServerOf(rule) ?? []));
  const shared = [...servers].map((server) => ({
    path: [...at, "tools"],
    message: `everyone whom it answers can use the MCP server ${server}; if that reaches private data, move it to ask`,
  }));
  return [...unconfined(agent, at), ...shared];
}

function unconfined({ harness, sandbox, tools, args }: Agent, at: KeyPath): Finding[] {
  if (sandbox) return [];
  const warn = (key: string, cause: string, remedy: string) => [
    { path: [...at, key], message: `${NOT_PRIVATE}, since ${cause}; ${remedy}` },
  ];
  if (!harness) return warn("command", "a command can read the whole brain", "use a harness, or set sandbox: true");
  if (harness === "acp")
    return warn("harness", "an ACP agent can read the whole brain without asking", "set sandbox: true");
  const names = toolNames(tools).filter((name) => REACH_FILES.includes(name));
  if (names.length > 0) {
    return warn("tools", `${names.join(" and ")} can reach them without a sandbox`, "set sandbox: true");
  }
  return args?.length ? warn("args", "args may give the harness tools that reach them", "set sandbox: true") : [];
}
