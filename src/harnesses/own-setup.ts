import { resolve } from "node:path";
import type { Agent } from "../config/agent.ts";
import type { Brain } from "../config/brain.ts";
import type { McpServer } from "../config/schema.ts";
import { expandHome } from "./path-rules.ts";

/** What an agent's `cwd`, `skills` and `mcp` come to on this machine. */
export interface OwnSetup {
  /** Where the harness works: `cwd`, or else the brain. */
  folder: string;
  /** Each holds one folder for each skill. */
  skillFolders: string[];
  /** With their secrets filled in, so they belong in no argument and no log. */
  mcpServers: Record<string, McpServer>;
}

export function ownSetupOf({ root }: Brain, { cwd = ".", skills = [], mcp = {} }: Agent): OwnSetup {
  const pathOf = (given: string) => resolve(root, expandHome(given));
  return { folder: pathOf(cwd), skillFolders: skills.map(pathOf), mcpServers: mcp };
}
