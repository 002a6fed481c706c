// pi obeys the .pi/settings.json of its working folder, which can install packages and run commands, and no option of
// 0.73.1 stops that. So it runs in the turn's scratch folder, and each of its tool calls is pointed elsewhere.
import fs from "node:fs";
import { join } from "node:path";
import type { McpServer } from "../../config/schema.ts";
import { bfScript, nodePath, packageRoot } from "../../system/installation.ts";
import { SECOND } from "../../system/time.ts";
import type { DrivenTurn, LiveCommand } from "../driver.ts";
import { OWN_PREFIX, requireHooksKept, toolNames } from "../permissions.ts";
import { projectInstructions } from "../project-instructions.ts";
import { describeSkills } from "../skills.ts";
import { TOOLS } from "./pi-calls.ts";
import { ASK_FOR_REPLY } from "./pi-report.ts";

/** What is left in setup.json for mcp/pi-extension.ts. */
export interface Setup {
  bf: [program: string, script: string];
  folder: string;
  system: string;
  builtIns: string[];
  ownPrefix: string;
  schema: object;
  hasHooks: boolean;
  isLive: boolean;
  hasSandbox: boolean;
  /** The module that serves servers.json, when there is one. */
  mcpClient?: string;
}

/** What is left in servers.json for mcp/pi-servers.ts. It holds secrets, and is removed once it has been read. */
export interface ServersSetup {
  servers: Record<string, McpServer>;
  tools: string[];
  folder: string;
  /** Of one call, in milliseconds. */
  timeout: number;
}

const SETTINGS = { retry: { provider: { maxRetries: 0 } }, steeringMode: "all" };

/** Fills the scratch folder, and gives the command that starts pi there. `mode` are its first arguments. */
export function piCommand(turn: DrivenTurn, mode: string[]): LiveCommand {
  // A later extension could edit a call that has been checked.
  requireHooksKept(turn, ["--extension", "-e"]);
  const { agent, model = agent.model } = turn;
  const scratch = turn.scratch();
  const save = (file: string, value: object) => fs.writeFileSync(join(scratch, file), JSON.stringify(value));
  const servers = serversOf(turn);
  fs.mkdirSync(join(scratch, ".pi"));
  save(".pi/settings.json", SETTINGS);
  save("setup.json", { ...setupOf(turn), mcpClient: servers && join(packageRoot, "dist/pi-servers.cjs") });
  if (servers) save("servers.json", servers);
  const argv = [
    "pi",
    ...mode,
    ...["--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files"],
    // The extension turns them on, so none runs unchecked if it fails to load.
    "--no-builtin-tools",
    ...["--extension", join(packageRoot, "dist/pi-extension.mjs")],
    ...(model ? ["--model", model] : []),
    ...(agent.args ?? []),
  ];
  return { argv, cwd: scratch };
}

function setupOf(turn: DrivenTurn): Setup {
  const { agent, folder, schema } = turn;
  const isLive = turn.session !== undefined;
  const skills = describeSkills(turn.skillFolders, "Read them with the read tool.");
  const wanted = [...toolNames(agent.tools), ...(skills ? ["Read"] : [])];
  const system = [projectInstructions(turn), turn.system, skills, isLive && ASK_FOR_REPLY];
  return {
    bf: [nodePath(), bfScript],
    folder,
    system: system.filter(Boolean).join("\n\n"),
    builtIns: TOOLS.filter((name) => wanted.includes(name)).map((name) => name.toLowerCase()),
    ownPrefix: OWN_PREFIX,
    schema,
    hasHooks: turn.toolHooks !== undefined,
    isLive,
    hasSandbox: turn.sandbox !== undefined,
  };
}

function serversOf({ agent, mcpServers: servers, folder }: DrivenTurn): ServersSetup | undefined {
  const { tools = [], timeout } = agent;
  return Object.keys(servers).length > 0 ? { servers, tools, folder, timeout: timeout * SECOND } : undefined;
}
