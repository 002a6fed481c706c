import fs from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Agent, offeredTools } from "../config/agent.ts";
import type { Brain } from "../config/brain.ts";
import { fillSecrets, type McpServer, mcpServerOf } from "../config/mcp-servers.ts";
import { findSecret, requireSecret } from "../config/secrets.ts";
import { Failure } from "../system/failure.ts";
import { listFolder, unlessMissing } from "../system/files.ts";
import { expandHome, userPath } from "../system/paths.ts";
import { workspaceOf } from "./sandbox/openings.ts";
import { describeSkill, isSkill, skillsIn } from "./skills.ts";

/** What an agent's `cwd`, `skills` and `mcp` come to on this machine. */
export interface OwnSetup {
  /** The real path of where the harness works: `cwd`, or else the brain, or in a sandbox its workspace. */
  folder: string;
  /** Each holds one folder for each skill, or a link to one. */
  skillFolders: string[];
  /** Those that `tools` or `ask` names. Their secrets are filled in, so they belong in no argument and no log. */
  mcpServers: Record<string, McpServer>;
}

/** Throws a Failure when a folder or a secret is missing. */
export function ownSetupOf(brain: Brain, agent: Agent, scratch: () => string): OwnSetup {
  const { cwd, sandbox, skills = [] } = agent;
  return {
    folder: sandbox && cwd === undefined ? workspaceOf(brain.root, agent.workspace) : workingFolder(brain.root, cwd),
    skillFolders: skills.map((given) => asFolderOfSkills(skillsAt(brain.root, given), scratch)),
    mcpServers: usedServers(brain, agent),
  };
}

function usedServers(brain: Brain, agent: Agent): Record<string, McpServer> {
  const servers = Object.entries(agent.mcp ?? {}).map(([name, server]) => [name, serverOf(brain, server)] as const);
  const used = servers.filter(([name]) => offeredTools(agent)?.some((rule) => mcpServerOf(rule) === name));
  return Object.fromEntries(
    used.map(([name, server]) => [name, agent.sandbox ? startingIn(brain.root, server) : server]),
  );
}

/** A server runs outside the sandbox, and `npx` or `python -m` would prefer what the model has put in its folder. */
function startingIn(folder: string, server: McpServer): McpServer {
  if ("url" in server) return server;
  const args = ["-c", 'cd "$0" && exec "$@"', folder, server.command, ...(server.args ?? [])];
  return { ...server, command: "/bin/sh", args };
}

export function workingFolder(root: string, cwd: string | undefined): string {
  return cwd === undefined ? root : fs.realpathSync(requireFolder(root, cwd, "cwd"));
}

/** Throws a Failure unless an entry of `skills` holds skills, all of which can be read. */
export function checkSkills(root: string, given: string): void {
  const folder = skillsAt(root, given);
  for (const skill of isSkill(folder) ? [folder] : skillsIn([folder])) describeSkill(skill);
}

function skillsAt(root: string, given: string): string {
  const folder = requireFolder(root, given, "skills");
  if (isSkill(folder) || listFolder(folder).some((name) => isSkill(join(folder, name)))) return folder;
  throw new Failure({
    cause: `there is no SKILL.md in ${given} or in a folder directly inside it`,
    remedy: "add one, or correct skills",
  });
}

function requireFolder(root: string, given: string, key: string): string {
  const path = userPath(root, given);
  const stat = unlessMissing(() => fs.statSync(path));
  if (!stat) throw new Failure({ cause: `there is no folder ${given}`, remedy: `create it, or correct ${key}` });
  if (!stat.isDirectory()) throw new Failure({ cause: `${given} is a file`, remedy: `give ${key} a folder` });
  return path;
}

/** One skill gets a folder to itself, since its own parent would bring its neighbours along. */
function asFolderOfSkills(folder: string, scratch: () => string): string {
  if (!isSkill(folder)) return folder;
  const parent = fs.mkdtempSync(join(scratch(), "skill-"));
  fs.symlinkSync(folder, join(parent, basename(folder)));
  return parent;
}

export function serverOf(brain: Brain, written: McpServer): McpServer {
  const server = fillSecrets(
    written,
    (name, fallback) => findSecret(brain, name) ?? fallback ?? requireSecret(brain, name),
  );
  if ("url" in server || !server.command.includes("/")) return server;
  return { ...server, command: resolve(brain.root, expandHome(server.command)) };
}
