import fs from "node:fs";
import { dirname, resolve } from "node:path";
import type { Reader } from "../../../queue/store.ts";
import { Failure } from "../../../system/failure.ts";
import { requireWritable } from "../../../system/files.ts";
import { isEmptyPatch, linesOf, patchBetween, patchFits } from "../../../system/line-patch.ts";
import { applyEdits, currentText, type FileEdit, realPathOf } from "../../jobs/file-edits.ts";
import type { PendingWrite } from "../../jobs/pending-writes.ts";
import type { ChangeContext } from "../changes/kind.ts";

// What facts and notes share: a change is a patch, and so is its undoing.

type Target = Pick<FileEdit, "path" | "followsLinks">;

/** The write that turns a file's text into these lines, and the edit that takes it back. */
export function editBetween(target: Target, before: string | undefined, after: string[]) {
  const lines = linesOf(before ?? "");
  const edit = { ...target, patch: patchBetween(lines, after) };
  if (isEmptyPatch(edit.patch)) throw new Failure(`${target.path} says that already`);
  const reverse: FileEdit = { ...target, patch: patchBetween(after, lines), removesIfEmpty: before === undefined };
  return { write: { edit }, reverse };
}

/** The file's text, unless someone has changed the very lines that the edit replaces. */
export function textToEdit(root: string, store: Reader, { path, patch }: FileEdit): string | undefined {
  const text = currentText(root, store, path, "edit");
  if (!patchFits(text ?? "", patch)) throw new Failure(`those lines of ${path} were changed meanwhile`);
  return text;
}

export function undoEdit(tx: Reader, { brain, store }: ChangeContext, reverse: FileEdit): { write?: PendingWrite } {
  textToEdit(brain.root, tx, reverse);
  // No job settles after a command. Whatever this leaves pending, the next recovery writes or reports.
  queueMicrotask(() => applyEdits(brain.root, store).catch(() => {}));
  return { write: { edit: reverse } };
}

/** Said at the call, since a receipt must not promise what cannot be written. */
export function requireEditable(root: string, path: string): void {
  const file = realPathOf(resolve(root, path));
  let folder = dirname(file);
  while (!fs.existsSync(folder)) folder = dirname(folder);
  if (!fs.statSync(folder).isDirectory()) throw new Failure(`there is a file where ${path} needs a folder`);
  requireWritable(file, folder);
}
