// OpenCode runs in a folder of ours, since it would run the plugins of the brain's .opencode/ or a project's.

import { BRIDGE_DEADLINE } from "../../../config/own-tools.ts";
import { newUuid, sha256 } from "../../../system/ids.ts";
import { isObject } from "../../../system/json.ts";
import { SECOND } from "../../../system/time.ts";
import type { DrivenTurn } from "../../driver.ts";
import { toolNames } from "../../permissions.ts";
import type { AcpAgent } from "./agent.ts";
import { ownFolder, scratchFile } from "./own-folder.ts";

export const opencode: AcpAgent = {
  isKnown: true,

  async prepare(turn, { instructions, server, served }) {
    const ours = served.map((name) => `${server.name}_${name}`);
    const settings = settingsOf(turn, ours, scratchFile(turn, "system.md", instructions));
    const variables = {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
      // It also serves its API on a loopback port, which anyone on this machine could use.
      OPENCODE_SERVER_PASSWORD: newUuid(),
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_DISABLE_CLAUDE_CODE: "1",
      OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_FFF: "1",
      OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1",
      ...(toolNames(turn.agent.tools).includes("WebSearch") && { OPENCODE_ENABLE_EXA: "1" }),
    };
    const argv = ["opencode", "acp", ...(turn.agent.args ?? [])];
    return { command: { argv, cwd: ownFolder(turn, "opencode"), variables } };
  },

  callOf({ kind, rawInput }) {
    const { url, query } = isObject(rawInput) ? rawInput : {};
    if (kind === "fetch" && typeof url === "string") return { name: "WebFetch", args: { url } };
    return typeof query === "string" ? { name: "WebSearch", args: { query } } : undefined;
  },
};

function settingsOf({ agent, brain }: DrivenTurn, ours: string[], instructionsFile: string): object {
  const webTools = toolNames(agent.tools).filter((name) => name === "WebFetch" || name === "WebSearch");
  const asked = Object.fromEntries(webTools.map((name) => [name.toLowerCase(), "ask"]));
  // One by one, since a tool of the user's may begin as ours do.
  const allowed = Object.fromEntries(ours.map((name) => [name, "allow"]));
  // The last rule that matches counts, and an agent's come after the user's. Our server asks the gate by itself.
  const permission = { "*": "deny", ...allowed, doom_loop: "allow", ...asked };
  // OpenCode would merge ours with an agent of the user's that has the same name.
  const name = `brainframe-${sha256(brain.stateDir).slice(0, 8)}`;
  return {
    default_agent: name,
    // A title would cost a request of its own.
    agent: { [name]: { mode: "primary", prompt: `{file:${instructionsFile}}`, permission }, title: { disable: true } },
    experimental: { continue_loop_on_deny: true, mcp_timeout: (agent.timeout + BRIDGE_DEADLINE) * SECOND },
    share: "disabled",
    snapshot: false,
  };
}
