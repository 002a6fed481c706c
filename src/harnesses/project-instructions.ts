import fs from "node:fs";
import { dirname, join } from "node:path";
import { Failure, partsOf } from "../system/failure.ts";
import { listFolder, readDocument, unlessMissing } from "../system/files.ts";
import { MIB } from "../system/text.ts";
import type { DrivenTurn } from "./driver.ts";
import { isWithin } from "./path-rules.ts";
import { anyContains } from "./sandbox/folders.ts";
import { refusalOf, type SandboxPolicy } from "./sandbox/policy.ts";

const FILE_NAMES = ["AGENTS.md", "CLAUDE.md"];
const READ_UNASKED = [...FILE_NAMES, "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"];

/** With `cwd`: the AGENTS.md, or else the CLAUDE.md, of each folder from the repository's root down to that one. */
export function projectInstructions(turn: DrivenTurn): string | undefined {
  return projectFolders(turn).flatMap(instructionsIn).join("\n\n") || undefined;
}

/** Those folders. Throws a Failure when the instructions of one lead out of the repository. */
export function projectFolders({ agent, brain, folder, sandbox }: DrivenTurn): string[] {
  if (agent.cwd === undefined) return [];
  const parents = withParents(folder);
  const root = parents.findIndex((one) => fs.existsSync(join(one, ".git")));
  const folders = parents.slice(0, Math.max(0, root) + 1).reverse();
  const bounds = { within: parents[Math.max(0, root)] ?? folder, outside: dirname(brain.stateDir) };
  for (const one of folders) for (const name of READ_UNASKED) requireWithin(bounds, join(one, name));
  if (sandbox) for (const one of folders) for (const name of FILE_NAMES) requireReadable(sandbox, join(one, name));
  return folders;
}

/** An agent could link its instructions to a part of the repository that its sandbox hides. */
function requireReadable(sandbox: SandboxPolicy, path: string): void {
  if (!fs.existsSync(path) || !anyContains(sandbox.write, path) || !refusalOf(sandbox, { access: "read", path }))
    return;
  throw new Failure({ cause: `${path} is a link that leaves the sandbox`, remedy: "remove it" });
}

/** Git keeps links, so a clone or a pull could otherwise have any file sent to the model. */
function requireWithin(bounds: { within: string; outside: string }, path: string, seen = new Set<string>()): void {
  const real = unlessMissing(() => fs.realpathSync(path));
  if (real === undefined || seen.has(real)) return;
  seen.add(real);
  if (!isWithin(bounds.within, real) || isWithin(bounds.outside, real)) {
    throw new Failure({ cause: `${path} is a link that leaves the repository`, remedy: "replace it with a copy" });
  }
  if (fs.statSync(real).isDirectory())
    for (const name of listFolder(real)) requireWithin(bounds, join(path, name), seen);
}

/** A folder and all above it, the nearest first. */
export function withParents(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...withParents(parent)];
}

export function instructionsIn(folder: string): string[] {
  const file = FILE_NAMES.map((name) => join(folder, name)).find((path) => fs.existsSync(path));
  if (!file) return [];
  try {
    return [`Follow these instructions from ${file}:\n\n${readDocument(file, MIB).trim()}`];
  } catch (error) {
    throw new Failure({
      cause: `${file} cannot be read: ${partsOf(error).cause}`,
      remedy: "fix that file, or move it elsewhere",
    });
  }
}
