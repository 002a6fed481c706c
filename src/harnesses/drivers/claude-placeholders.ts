import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";

// While a command runs, Claude Code's sandbox keeps it from making these in the working folder, by mounting over an
// empty file of each name.

export const PLACEHOLDERS = [
  ...[".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".gitconfig", ".gitmodules", ".ripgreprc"],
  ...[".claude", ".idea", ".mcp.json", ".vscode"],
];

const WRITABLE = 0o222;

/** It leaves its folders behind, and after a kill the files too. */
export function removePlaceholders(folder: string): void {
  const own = join(folder, ".claude");
  const inside = statOf(own)?.isDirectory() ? listFolder(own).map((name) => join(own, name)) : [];
  const lock = statOf(join(folder, ".git"))?.isDirectory() ? [".git/config.lock"] : [];
  const files = [...[...PLACEHOLDERS, ...lock].map((name) => join(folder, name)), ...inside].filter(isPlaceholder);
  for (const file of files) fs.rmSync(file, { force: true });
  if (inside.length > 0) for (const path of [join(own, ".cc-writes"), own]) removeIfEmpty(path);
}

function isPlaceholder(path: string): boolean {
  const stat = statOf(path);
  return stat?.isFile() === true && stat.size === 0 && (stat.mode & WRITABLE) === 0;
}

function statOf(path: string): fs.Stats | undefined {
  return fs.lstatSync(path, { throwIfNoEntry: false });
}

function removeIfEmpty(path: string): void {
  try {
    fs.rmdirSync(path);
  } catch {
    // It is missing, or holds something of the owner's.
  }
}
