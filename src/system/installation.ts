import fs from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";

// Every bundle sits directly in dist/. Tests also load this file from where it is written.
export const packageRoot = dirname(import.meta.filename).replace(/\/(dist|src\/system)$/, "");

export const bfScript = join(packageRoot, "dist", "bf.js");

/** Homebrew deletes a version's folder at an upgrade, and keeps this link to the current one. */
export const homebrewNode = process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, "/opt/$1/");

/** The Node to start a child with. Ask each time, since an upgrade deletes the file that we run from. */
export function nodePath(): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const candidates = [process.execPath, homebrewNode, ...folders.map((folder) => join(folder, "node"))];
  return candidates.find((file) => fs.existsSync(file)) ?? process.execPath;
}
