import fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { Failure } from "../../system/failure.ts";
import { unlessMissing } from "../../system/files.ts";
import type { Vault } from "../vault.ts";
import { type Change, foldersOf, isStaged, LOG_LOCK, pathsOf } from "./change.ts";

// What is checked before a vault is touched.

/** Neither a name nor a link may lead a write out of Brain/. */
export function requireInside({ folder }: Vault, changes: Change[]): void {
  const top = realPlace(folder) + sep;
  const leadsOut = (path: string) => !(realPlace(join(folder, path)) + sep).startsWith(top);
  const appended = changes.filter((change) => "append" in change).map(({ append }) => append);
  const misnamed = changes.flatMap(pathsOf).find((path) => !isPlainPath(path));
  const stray = misnamed ?? [...foldersOf(changes), ...appended].find(leadsOut);
  if (stray !== undefined) throw new Failure(`Brain/${stray} leads outside Brain/, so nothing was written`);
}

/** A step that can never be taken would leave a journal that nobody can finish. */
export function requireRoom({ folder }: Vault, changes: Change[]): void {
  const removed = new Set(changes.filter((change) => "remove" in change).map(({ remove }) => remove));
  const written = changes.flatMap(writtenPathsOf);
  const isFolder = (path: string) => statOf(`${folder}/${path}`)?.isDirectory();
  const staysAFile = (path: string) => !removed.has(path) && statOf(`${folder}/${path}`)?.isFile();
  const obstacle = written.find(isFolder) ?? [...foldersOf(changes), LOG_LOCK].find(staysAFile);
  if (obstacle) throw new Failure(`Brain/${obstacle} is in the way, so nothing was written; move it away`);
}

function writtenPathsOf(change: Change): string[] {
  if ("move" in change) return isStaged(change) ? [change.to] : [];
  return "remove" in change ? [] : pathsOf(change);
}

export function isPlainPath(path: string): boolean {
  return !/(^|\/)\.{0,2}(\/|$)|\0/.test(path);
}

/** Where a path leads, or would once created. A link to nowhere gives no place. */
function realPlace(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  if (statOf(path)?.isSymbolicLink()) return "";
  return join(realPlace(dirname(path)), path.slice(dirname(path).length));
}

export function statOf(path: string): fs.Stats | undefined {
  return unlessMissing(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}
