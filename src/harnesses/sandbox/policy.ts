import { join } from "node:path";
import type { Brain } from "../../config/brain.ts";
import { makeFolder } from "../../system/files.ts";
import { userPath } from "../../system/paths.ts";
import type { TurnSpec } from "../harness.ts";
import { isWithin, realPath } from "../path-rules.ts";
import { skillsIn } from "../skills.ts";

/** Where a sandboxed agent without `cwd` works, in the brain. */
export const WORKSPACE = "workspace";

/** Git or a harness would later run what these hold, outside the sandbox. */
const RUN_LATER = [".git/hooks", ".git/config", ".claude", ".codex", ".agents", ".pi", ".mcp.json"];

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt"];

/** What a sandboxed agent's commands and file tools can reach, under any driver. Every path is a real one. */
export interface SandboxPolicy {
  /** The working folder comes first. */
  write: string[];
  /** Folders and files, besides those of `write`. */
  read: string[];
  /** Inside `write`, and yet never to be changed or made. */
  readOnly: string[];
  /** Never to be read, wherever they lie. */
  hidden: string[];
  /** Host names, each of which may start with `*.`. */
  network: string[];
}

export interface FileAccess {
  access: "read" | "write";
  /** Absolute. */
  path: string;
}

export function workspaceOf(root: string): string {
  makeFolder(join(root, WORKSPACE), 0o700);
  return realPath(join(root, WORKSPACE));
}

/** Gives nothing for an agent without a sandbox. */
export function policyOf(
  brain: Brain,
  { agent, attachments = [] }: Pick<TurnSpec, "agent" | "attachments">,
  { folder, skillFolders }: { folder: string; skillFolders: string[] },
): SandboxPolicy | undefined {
  if (!agent.sandbox) return undefined;
  const given = agent.sandbox === true ? {} : agent.sandbox;
  const resolved = (paths: string[] = []) => paths.map((path) => realPath(userPath(brain.root, path)));
  const write = [folder, ...resolved(given.write)];
  return {
    write,
    read: resolved([...(given.read ?? []), ...attachments, ...skillsIn(skillFolders), ...SYSTEM]),
    readOnly: write.flatMap((root) => RUN_LATER.map((name) => join(root, name))),
    hidden: resolved([join(brain.stateDir, "..")]),
    network: given.network ?? [],
  };
}

/** Why a file tool may not do this, in words for the model. */
export function refusalOf(policy: SandboxPolicy, { access, path }: FileAccess): string | undefined {
  const isIn = (folders: string[]) => folders.some((folder) => isWithin(folder, path));
  const isOpen = isIn(policy.write)
    ? access === "read" || !isIn(policy.readOnly)
    : access === "read" && isIn(policy.read);
  if (isOpen && !isIn(policy.hidden)) return undefined;
  return `The sandbox does not let you ${access} ${path}. The owner can add a folder to sandbox.${access} in bf.yaml.`;
}
