import { dirname } from "node:path";

export const PENDING = ".bf-pending";
export const LOG_LOCK = "log.lock";

export type Write = { write: string; content: string | Uint8Array; mode?: number };
export type Move = { move: string; to: string };
export type Remove = { remove: string };
export type Append = { append: string; text: string };

/** Paths are inside Brain/. */
export type Change = Write | Move | Remove | Append;

/** Whether it puts new content in place, as opposed to moving a note. */
export function isStaged({ move }: Move): boolean {
  return move.startsWith(`${PENDING}/`);
}

export function pathsOf(change: Change): string[] {
  if ("move" in change) return [change.move, change.to];
  if ("write" in change) return [change.write];
  return ["remove" in change ? change.remove : change.append];
}

/** The folders that the changes touch, and all above them up to Brain/ itself. */
export function foldersOf(changes: Change[]): Set<string> {
  const folders = new Set<string>();
  for (const change of changes) for (const path of pathsOf(change)) folders.add(dirname(path));
  for (const folder of folders) folders.add(dirname(folder));
  return folders;
}
