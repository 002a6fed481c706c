import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { completeWrites, pendingEdits } from "../../queue/pending-writes.ts";
import type { Reader, Store } from "../../queue/store.ts";
import { describe, Failure, partsOf, systemFault } from "../../system/failure.ts";
import { flush, readBounded, unlessMissing, writeAtomic } from "../../system/files.ts";
import { applyPatch, type Patch } from "../../system/line-patch.ts";
import { decodeDocument, MIB } from "../../system/text.ts";

const LARGEST_FILE = 4 * MIB;

/** A change to a file that people edit too. */
export interface FileEdit {
  /** From the brain, or absolute when it is outside. */
  path: string;
  patch: Patch;
  /** Otherwise the path held no link when it was checked, and must hold none when it is written. */
  followsLinks?: boolean;
  removesIfEmpty?: boolean;
}

/** Where a path leads, though its last parts may not exist yet. Throws for a link to nothing. */
export function realPathOf(file: string): string {
  const real = unlessMissing(() => fs.realpathSync.native(file));
  if (real) return real;
  if (unlessMissing(() => fs.lstatSync(file))) throw new Failure("is a link to nothing");
  return join(realPathOf(dirname(file)), basename(file));
}

/** A file's text with its pending edits made, or undefined if there is none. An edit must be able to keep its bytes. */
export function currentText(root: string, store: Reader, path: string, purpose: "read" | "edit"): string | undefined {
  const edits = pendingEdits<FileEdit>(store).map(({ edit }) => edit);
  const bytes = bytesOnDisk(root, path);
  return edits.filter((edit) => edit.path === path).reduce(edited, bytes && textOf(bytes, path, purpose));
}

/** Makes the pending edits, each file's in order. One that fails stays pending. Gives the first failure. */
export async function applyEdits(root: string, store: Store): Promise<string | undefined> {
  const failures = new Map<string, string>();
  for (const { seq, edit } of pendingEdits<FileEdit>(store)) {
    if (failures.has(edit.path)) continue;
    // A power cut must neither take back this edit's commit, nor have the last edit made again after this one.
    await store.durable();
    try {
      // The commit keeps other processes from making it too.
      store.commit((tx) => {
        if (!pendingEdits(tx).some((one) => one.seq === seq)) return;
        writeEdit(root, edit);
        completeWrites(tx, [seq]);
      });
    } catch (error) {
      failures.set(edit.path, `a change to ${edit.path} waits in the queue, since ${describe(error)}`);
    }
  }
  return [...failures.values()][0];
}

function writeEdit(root: string, edit: FileEdit): void {
  const bytes = bytesOnDisk(root, edit.path);
  const before = bytes && textOf(bytes, edit.path, "edit");
  const named = resolve(root, edit.path);
  const file = realPathOf(named);
  if (file !== named && !edit.followsLinks) throw new Failure(`${edit.path} has become a link; put the file back`);
  const after = edited(before, edit);
  if (after !== undefined) {
    // Also when it is as it should be: the process that wrote it may have died before its flush.
    writeAtomic(file, Buffer.from(after, bytes && encodingOf(bytes)), {
      mode: unlessMissing(() => fs.statSync(file).mode),
    });
  } else if (before !== undefined) {
    fs.rmSync(file);
    flush(dirname(file));
  }
}

function edited(text: string | undefined, { patch, removesIfEmpty }: FileEdit): string | undefined {
  const after = applyPatch(text ?? "", patch);
  return removesIfEmpty && after === "" ? undefined : after;
}

function textOf(bytes: Buffer, path: string, purpose: "read" | "edit"): string {
  const encoding = encodingOf(bytes);
  const text = encoding ? bytes.toString(encoding) : decodeDocument(bytes);
  if ((encoding || purpose === "read") && !text.includes("\0")) return text;
  throw new Failure({ cause: `${path} is not UTF-8 text`, remedy: "save it as UTF-8" });
}

/** Only one that is certain, and can hold any text that is added. */
function encodingOf(bytes: Buffer): "utf8" | "utf16le" | undefined {
  if (isUtf8(bytes)) return "utf8";
  return bytes[0] === 0xff && bytes[1] === 0xfe && bytes.length % 2 === 0 ? "utf16le" : undefined;
}

function bytesOnDisk(root: string, path: string): Buffer | undefined {
  try {
    return unlessMissing(() => readBounded(realPathOf(resolve(root, path)), LARGEST_FILE));
  } catch (error) {
    const reason = systemFault(error)?.cause ?? partsOf(error).cause;
    const cause = error instanceof Failure ? `${path} ${reason}` : `${path} cannot be read (${reason})`;
    throw new Failure({ cause, remedy: "fix the file" });
  }
}
