import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { errorCode } from "../system/failure.ts";
import { expandHome } from "../system/paths.ts";

// `Read(PATTERN)`, `Edit(PATTERN)` and `Write(PATTERN)`. A pattern is a line of .gitignore in the brain, or after `~/`
// in the home folder, or after `//` at the root.

const PATH_RULE = /^(Read|Edit|Write)\((.+)\)$/s;

export function pathRuleOf(rule: string): { tool: string; pattern: string } | undefined {
  const [, tool, pattern] = PATH_RULE.exec(rule) ?? [];
  return tool && pattern ? { tool, pattern } : undefined;
}

/** Patterns start from the brain, and the relative path of a call from the folder that the harness works in. */
interface Folders {
  brain: { root: string };
  folder: string;
}

/** Whether `tools` lets `tool` reach a file. Under a pattern, so must it reach where a link leads. */
export async function permitsPath(
  tools: string[],
  { brain, folder }: Folders,
  tool: string,
  path: string,
): Promise<boolean> {
  if (tools.includes(tool)) return true;
  if (hasParentSegment(path)) return false;
  const file = realPath(pathFrom(folder, path));
  const { default: ignore } = await import("ignore");
  return tools.some((rule) => {
    const named = pathRuleOf(rule);
    if (named?.tool !== tool) return false;
    const { base, line } = anchored(named.pattern, brain.root);
    const inside = relative(realPath(base), file);
    return ignore.isPathValid(inside) && ignore({ ignorecase: false }).add(line).ignores(inside);
  });
}

function anchored(pattern: string, root: string): { base: string; line: string } {
  if (pattern.startsWith("//")) return { base: "/", line: pattern.slice(1) };
  if (pattern.startsWith("~/")) return { base: homedir(), line: pattern.slice(1) };
  return { base: root, line: pattern.replace(/^\.\//, "/") };
}

export const NO_PARENT_SEGMENT = "Name the file by a path without `..`.";

export const STATE_IS_PRIVATE = "Brainframe's state folder is private.";

/** Whether a path leads into the state of any brain. */
export function isInState({ stateDir }: { stateDir: string }, path: string): boolean {
  return isWithin(dirname(stateDir), path);
}

/** The absolute form of a path that the model has given. */
export function pathFrom(folder: string, given: string): string {
  return resolve(folder, expandHome(given));
}

/** After a link, `..` leads elsewhere than it reads. */
export function hasParentSegment(path: string): boolean {
  return path.split("/").includes("..");
}

/** Whether a path is a folder or lies in it, wherever links lead. */
export function isWithin(folder: string, path: string): boolean {
  return join(realPath(path), "/").startsWith(join(realPath(folder), "/"));
}

/** Also for a file that is yet to be written, and for a link to one. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
  const folder = realPath(dirname(path));
  const file = join(folder, basename(path));
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  const target = fs.readlinkSync(file);
  // `resolve` would drop a `..` together with the link before it.
  return realPath(isAbsolute(target) ? target : `${folder}/${target}`);
}
