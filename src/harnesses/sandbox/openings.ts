// The folders that an agent's settings open, and those that no setting may.
import fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Agent } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import { Failure } from "../../system/failure.ts";
import { ignoreInGit, makeFolder } from "../../system/files.ts";
import { userPath } from "../../system/paths.ts";
import { realPath } from "../path-rules.ts";
import { anyContains, contains } from "./folders.ts";

/** Where a sandboxed agent without `cwd` works, in the brain. */
export const WORKSPACE = "workspace";

/** bf runs, obeys or writes what these hold. */
const OF_THE_BRAIN = [
  "MEMORY.md",
  "programs",
  "prompts",
  "Brain",
  "memories",
  "attachments",
  "logs",
  "node_modules",
  ".bf",
  ".git",
];

const LOGINS_IN_HOME = [
  ...[".claude", ".claude.json", ".claude.json.backup", ".codex", ".pi", "Library/Keychains"],
  ...[".gemini", ".config/opencode", ".local/share/opencode"],
];
const LOGIN_VARIABLES = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "OPENCODE_CONFIG_DIR"];
/** Each of these variables moves the folder that holds a login. */
const LOGINS_BELOW = { GEMINI_CLI_HOME: ".gemini", XDG_CONFIG_HOME: "opencode", XDG_DATA_HOME: "opencode" };

export interface Openings {
  /** The working folder comes first. */
  write: string[];
  read: string[];
  network: string[];
}

export function workspaceOf(root: string, workspace = WORKSPACE): string {
  const folder = join(root, workspace);
  if (!fs.existsSync(folder)) {
    makeFolder(folder, 0o700);
    ignoreInGit(root, `/${workspace}/`);
  }
  return realPath(folder);
}

/** The state of every brain, and the login of every harness. */
export function privatePaths({ root, stateDir }: Brain): string[] {
  const named = LOGIN_VARIABLES.flatMap((name) => process.env[name] || []);
  const moved = Object.entries(LOGINS_BELOW).flatMap(([variable, name]) => {
    const folder = process.env[variable];
    return folder ? join(folder, name) : [];
  });
  const paths = [dirname(stateDir), ...LOGINS_IN_HOME.map((name) => join(homedir(), name)), ...named, ...moved];
  return paths.map((path) => realPath(userPath(root, path)));
}

/** As real paths. Throws a Failure for a folder that is missing, or that would undo the sandbox. It makes nothing. */
export function openingsOf(brain: Brain, agent: Pick<Agent, "cwd" | "sandbox" | "harness" | "workspace">): Openings {
  const { cwd, sandbox, workspace: own = WORKSPACE } = agent;
  const { write = [], read = [], network = [], variables } = typeof sandbox === "object" ? sandbox : {};
  if (agent.harness && agent.harness !== "acp" && variables) {
    throw new Failure({ cause: "sandbox.variables is only for a command", remedy: "remove it" });
  }
  const workspace = realPath(join(brain.root, own));
  const real = (given: string) => realPath(userPath(brain.root, given));
  const writable = [cwd ?? own, ...write].map(real);
  const check = (key: string, given: string, faultOf: typeof readFault) => {
    const cause = faultOf(brain, real(given)) ?? linkFault([workspace, ...writable], userPath(brain.root, given));
    if (cause) throw new Failure({ cause: `the sandbox cannot open ${given}: ${cause}`, remedy: `correct ${key}` });
  };
  if (cwd !== undefined) check("cwd, or remove it to work in workspace/", cwd, writeFault);
  else if (fs.existsSync(workspace)) check("where that link leads", own, writeFault);
  for (const given of write) check("sandbox.write", given, writeFault);
  for (const given of read) check("sandbox.read", given, readFault);
  return { write: [...new Set(writable)], read: read.map(real), network: network.map((host) => host.toLowerCase()) };
}

function readFault(brain: Brain, path: string): string | undefined {
  if (!fs.existsSync(path)) return "it does not exist";
  if (anyContains(privatePaths(brain), path)) return "it belongs to bf's state or a harness's login";
  if (contains(path, "/proc") || contains("/proc", path)) return "it shows the secrets of every process";
  return path === realPath(tmpdir()) ? "it contains the private files of other turns" : undefined;
}

function writeFault(brain: Brain, path: string): string | undefined {
  if (contains(path, realPath(homedir()))) return "it contains your home folder, whose files your shell runs";
  if (contains(path, brain.root)) return "it contains the brain, whose settings and programs bf obeys";
  const own = OF_THE_BRAIN.map((name) => realPath(join(brain.root, name)));
  const overlap = own.find((folder) => contains(folder, path) || contains(path, folder));
  if (overlap) return `bf relies on what is in ${relative(brain.root, overlap)}`;
  if (contains(path, realPath(join(brain.root, "bf.yaml")))) return "it contains bf.yaml";
  return readFault(brain, path) ?? (fs.statSync(path).isDirectory() ? undefined : "it is not a folder");
}

/** An agent could point such a link at anything, for its next turn. */
function linkFault(writable: string[], path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && anyContains(writable, realPath(parent))) return `${path} is a link that an agent can change`;
  return linkFault(writable, parent);
}
