import fs from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import { serviceVariables } from "../../config/service-secrets.ts";
import { shellQuote } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import type { DrivenTurn } from "../driver.ts";
import { realPath } from "../path-rules.ts";
import { optionName, toolNames } from "../permissions.ts";
import type { SandboxPolicy } from "../sandbox/policy.ts";
import { PLACEHOLDERS } from "./claude-placeholders.ts";

// The policy in the words of Claude Code's own sandbox, which confines its commands and nothing else.

/** The gate knows which files each of these touches, if any. */
const CONFINED_TOOLS = [
  ...["Bash", "Read", "Edit", "Write", "Grep", "Glob", "NotebookEdit", "WebFetch", "WebSearch"],
  ...["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
];

const HARMLESS_OPTIONS = [
  ...["--model", "--fallback-model", "--effort", "--betas", "--autocompact", "--max-turns", "--max-budget-usd"],
  ...["--system-prompt", "--append-system-prompt", "--disallowedTools", "--disallowed-tools", "--name", "--debug"],
];

/** It reads a path with one of these as a pattern, and has no way to escape them. */
const PATTERN = /[*?[\]]/;

/** It lets every sandbox write here, so one could leave something for another. */
const SHARED_FOLDERS = ["/tmp/claude", "/private/tmp/claude"];

/** It can withhold no other variable from a command, so those are emptied. */
const PLAIN_NAME = /^[A-Za-z_]\w*$/;

/** It adds these to what it was started with. */
const ITS_OWN_SECRETS = ["CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"];

/** Throws a Failure for a tool, an option or a path with which the sandbox would not hold. */
export function requireConfinable({ agent }: DrivenTurn, { write, readOnly, hidden }: SandboxPolicy): void {
  const tool = toolNames(agent.tools).find((name) => !mcpServerOf(name) && !CONFINED_TOOLS.includes(name));
  if (tool) throw new Failure(`the sandbox cannot confine ${tool}; remove it from tools and ask`);
  const options = (agent.args ?? []).filter((arg) => arg.startsWith("-")).map(optionName);
  const option = options.find((name) => !HARMLESS_OPTIONS.includes(name));
  if (option) throw new Failure(`${option} could get around the sandbox; remove it from args`);
  const path = [...write, ...readOnly, ...hidden].find((one) => PATTERN.test(one));
  if (path) throw new Failure(`Claude Code's sandbox cannot take *, ? or brackets in ${path}; rename that folder`);
}

/** For Claude Code's own process. */
export function sandboxVariables({ scratch }: DrivenTurn, policy: SandboxPolicy): Record<string, string> {
  const temp = ownTemp(scratch);
  const script = join(scratch(), "environment.sh");
  const exported = Object.entries({ ...policy.environment, ...ignorePlaceholders(policy.temp) });
  fs.writeFileSync(script, exported.map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join(""));
  const oddNames = Object.keys(process.env).filter((name) => !PLAIN_NAME.test(name));
  return {
    ...Object.fromEntries(oddNames.map((name) => [name, ""])),
    // It would otherwise share a folder with the user's other sessions.
    TMPDIR: temp,
    CLAUDE_CODE_TMPDIR: temp,
    CLAUDE_ENV_FILE: script,
    // After a `cd`, a relative path would mean one file to it and another to the gate.
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
    // It would run Git outside the sandbox, and show the model the files and commits of the brain around the workspace.
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  };
}

/** The name is short, since it keeps sockets there. */
function ownTemp(scratch: () => string): string {
  const folder = join(realPath(scratch()), "cc");
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** Git would fail to add them. */
function ignorePlaceholders(temp: string): Record<string, string> {
  const file = join(temp, "gitignore");
  fs.writeFileSync(file, PLACEHOLDERS.map((name) => `/${name}\n`).join(""));
  return { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: file };
}

/** `variables` are those that our settings add to its environment. */
export function sandboxSettings(turn: DrivenTurn, policy: SandboxPolicy, variables: Record<string, string>) {
  const temp = ownTemp(turn.scratch);
  const given = Object.keys({ ...process.env, ...serviceVariables("harness"), ...turn.variables, ...variables });
  const isWithheld = (name: string) => PLAIN_NAME.test(name) && !Object.hasOwn(policy.environment, name);
  const withheld = [...new Set([...given, ...ITS_OWN_SECRETS])].filter(isWithheld);
  const readable = [...policy.write, ...policy.read.filter((path) => !PATTERN.test(path))];
  const shared = SHARED_FOLDERS.filter((folder) => fs.existsSync(folder));
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    // The gate has judged the command by then.
    autoAllowBashIfSandboxed: true,
    filesystem: {
      denyRead: ["/", ...policy.hidden, ...shared],
      // Its hooks and MCP servers keep their temporary files beside the sockets of its proxy.
      allowRead: [...readable, join(temp, "claude-*.sock")],
      allowWrite: policy.write,
      denyWrite: [...policy.readOnly, ...shared],
    },
    network: { allowedDomains: policy.network },
    credentials: { envVars: withheld.map((name) => ({ name, mode: "deny" })) },
  };
}

const inForceSchema = z.object({
  effective: z.object({
    sandbox: z.object({
      enabled: z.literal(true),
      failIfUnavailable: z.literal(true),
      allowUnsandboxedCommands: z.literal(false),
      excludedCommands: z.tuple([]).optional(),
      filesystem: z.object({ allowRead: z.array(z.string()), disabled: z.literal(false).optional() }),
      credentials: z.object({ envVars: z.array(z.unknown()) }),
    }),
  }),
});

/** It passes over settings that it does not know or like, without a word. Takes its answer to `get_settings`. */
export function requireSandboxInForce(answer: unknown): void {
  if (inForceSchema.safeParse(answer).success) return;
  throw new Failure({
    cause: "Claude Code did not take the sandbox's settings",
    remedy: "run `claude update`, and `claude doctor` for a fault in your own or your organisation's settings",
  });
}
