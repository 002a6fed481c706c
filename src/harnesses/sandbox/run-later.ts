// What Git, a harness or a shell would later run from a writable folder, outside the sandbox.
import fs from "node:fs";
import { join, resolve } from "node:path";
import { expandHome } from "../../system/paths.ts";
import { entriesOf } from "./folders.ts";
import { gitSettingsIn } from "./git-config.ts";

export const IN_PROJECT = [".claude", ".codex", ".agents", ".pi", ".mcp.json", ".husky"];
export const IN_GIT_FOLDER = ["hooks", "config", "config.worktree", "commondir", "modules", "worktrees"];

/** How far below a writable folder repositories are looked for. Each turn pays for it. */
const DEPTH = 2;

/** The folder itself, and the repositories in it. */
export function projectsIn(folder: string): string[] {
  return [folder, ...foldersBelow(folder, DEPTH).filter(isRepository)];
}

function foldersBelow(folder: string, depth: number): string[] {
  if (depth === 0) return [];
  const entries = entriesOf(folder).filter((one) => one.isDirectory() && ![".git", "node_modules"].includes(one.name));
  return entries.map(({ name }) => join(folder, name)).flatMap((child) => [child, ...foldersBelow(child, depth - 1)]);
}

function isRepository(folder: string): boolean {
  return fs.existsSync(join(folder, ".git")) || isBare(folder);
}

function isBare(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => fs.existsSync(join(folder, name)));
}

/** The paths of one project that are Git's, whether they exist or not. A `.git` that is no folder leads elsewhere. */
export function gitPathsOf(project: string): string[] {
  const dotGit = join(project, ".git");
  const isFolder = fs.existsSync(dotGit) && fs.lstatSync(dotGit).isDirectory();
  const folders = [...(isFolder ? [dotGit] : []), ...(isBare(project) ? [project] : [])];
  return [...(isFolder ? [] : [dotGit]), ...folders.flatMap((one) => IN_GIT_FOLDER.map((name) => join(one, name)))];
}

/** All of one project's, whether they exist or not. */
export function runLaterIn(project: string): string[] {
  return [...IN_PROJECT.map((name) => join(project, name)), ...gitPathsOf(project), ...namedByConfig(project)];
}

function namedByConfig(project: string): string[] {
  const file = join(project, ".git/config");
  const isPlain = fs.existsSync(file) && fs.statSync(file).isFile();
  if (!isPlain || !/hookspath|\[include/i.test(fs.readFileSync(file, "utf8"))) return [];
  return gitSettingsIn(project).flatMap(([key, value]) => {
    if (key === "core.hookspath") return resolve(project, expandHome(value));
    return /^include(if\..*)?\.path$/.test(key) ? resolve(project, ".git", expandHome(value)) : [];
  });
}
