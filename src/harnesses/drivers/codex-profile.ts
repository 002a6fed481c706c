// A SandboxPolicy as a permissions profile. Codex mounts a profile anew for each command, and follows links as it does.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { Failure } from "../../system/failure.ts";
import type { DrivenTurn } from "../driver.ts";
import { realPath } from "../path-rules.ts";
import { withParents } from "../project-instructions.ts";
import { anyContains, existing, outermost } from "../sandbox/folders.ts";
import type { SandboxPolicy } from "../sandbox/policy.ts";

export const PROFILE = "brainframe";

/** While a command runs, Codex puts an empty folder in place of each of these that a writable folder lacks. */
const PLACEHOLDERS = [".git", ".agents", ".codex", ".aws"];

/** By their dotted keys. `program` is Codex's own, which it starts again inside the sandbox. */
export function sandboxSettings({ brain }: DrivenTurn, policy: SandboxPolicy, program: string | undefined) {
  const { network, environment } = policy;
  const own = program ? existing([program, join(program, "../../codex-path")]) : [];
  const filesystem = {
    ":minimal": "read",
    ...entries([...own, ...policy.read], "read"),
    ...entries(writableFolders(policy), "write"),
    ...entries(policy.readOnly, "read"),
    // Unless a profile denies something, an `allow` in the owner's rules runs its command outside the sandbox.
    ...entries([...policy.hidden, realPath(dirname(brain.stateDir))], "deny"),
  };
  const enabled = network.length > 0;
  const domains = Object.fromEntries(network.map((host) => [host, "allow"]));
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: { filesystem, network: { enabled, ...(enabled && { domains }) } },
    // Without it, an enabled network is all of it.
    "features.network_proxy": enabled,
    "features.use_legacy_landlock": false,
    "features.shell_snapshot": false,
    "features.shell_snapshot_v2": false,
    allow_login_shell: false,
    "shell_environment_policy.inherit": "none",
    "shell_environment_policy.experimental_use_profile": false,
    // The owner's `set` is merged with ours, while a list replaces theirs.
    "shell_environment_policy.include_only": Object.keys(environment),
    ...Object.fromEntries(
      Object.entries(environment).map(([name, value]) => [`shell_environment_policy.set.${name}`, value]),
    ),
  };
}

function entries(paths: string[], access: "read" | "write" | "deny") {
  // Codex would take it for a pattern, which does not match the path itself.
  const odd = paths.find((path) => /[*?[\]]/.test(path));
  if (odd) throw new Failure(`Codex's sandbox cannot name ${odd}; rename it without *, ? and square brackets`);
  return Object.fromEntries(paths.map((path) => [path, access]));
}

/**
 * Also each folder on the way to another entry. That makes it a mount, which no command can swap for a link. And
 * Codex keeps a `.git` that is not named read-only.
 */
function writableFolders({ write, readOnly, hidden }: SandboxPolicy): string[] {
  const parents = [...write, ...readOnly, ...hidden].flatMap((path) => withParents(dirname(path)));
  const closed = [...readOnly, ...hidden].filter((path) => anyContains(outermost(write), path));
  const between = parents.filter((folder) => anyContains(write, folder) && !anyContains(closed, folder));
  return [...new Set([...write, ...between])];
}

/** One that was removed from outside the sandbox. A command could put a link there, and have its target opened. */
export function movedFolder(policy: SandboxPolicy): string | undefined {
  return writableFolders(policy).find((folder) => existing([folder])[0] !== folder);
}

/** Codex removes them itself, but only some time after a command is ended, and not when it is killed. */
export function removePlaceholders(policy: SandboxPolicy): void {
  const folders = writableFolders(policy).filter((folder) => existing([folder])[0] === folder);
  for (const path of folders.flatMap((folder) => PLACEHOLDERS.map((name) => join(folder, name)))) {
    // Only an empty folder can go, so a refusal means that it is no placeholder.
    try {
      fs.rmdirSync(path);
    } catch {}
  }
}
