import fs from "node:fs";
import { dirname, join } from "node:path";
import { Failure, partsOf } from "../system/failure.ts";
import { readDocument } from "../system/files.ts";
import { MIB } from "../system/text.ts";
import type { DrivenTurn } from "./driver.ts";

const FILE_NAMES = ["AGENTS.md", "CLAUDE.md"];

/** With `cwd`: the AGENTS.md, or else the CLAUDE.md, of each folder from the repository's root down to that one. */
export function projectInstructions(turn: DrivenTurn): string | undefined {
  return projectFolders(turn).flatMap(instructionsIn).join("\n\n") || undefined;
}

/** Those folders. */
export function projectFolders({ agent, folder }: DrivenTurn): string[] {
  if (agent.cwd === undefined) return [];
  const parents = withParents(folder);
  const root = parents.findIndex((one) => fs.existsSync(join(one, ".git")));
  return parents.slice(0, Math.max(0, root) + 1).reverse();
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
    throw new Failure({ cause: `${file} cannot be read: ${partsOf(error).cause}`, remedy: "mend it, or move it away" });
  }
}
