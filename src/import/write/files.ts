import fs from "node:fs";
import { join } from "node:path";
import { requireEditable } from "../../runtime/abilities/memory/edits.ts";
import { Failure } from "../../system/failure.ts";
import { unlessMissing } from "../../system/files.ts";
import { decodeDocument } from "../../system/text.ts";
import type { PlannedFile } from "../plan.ts";
import type { Draft } from "./draft.ts";

export const textFile = (path: string, text: string): PlannedFile => ({ path, content: Buffer.from(text) });

/** Adds all of these files, or throws a Failure. One that is there as it should be was written before a kill. */
export function addFiles(draft: Draft, given: PlannedFile[]): void {
  const files = given.map((file) => withoutSecrets(draft, file));
  const missing = files.filter((file) => !isThere(draft, file));
  for (const { path } of missing) requireEditable(draft.brain.root, path);
  for (const file of missing) draft.files.set(file.path, file);
}

function withoutSecrets(draft: Draft, file: PlannedFile): PlannedFile {
  const text = decodeDocument(file.content);
  const clean = draft.withoutSecrets(text);
  const path = draft.withoutSecrets(file.path);
  if (clean === text) return { ...file, path };
  if (text.includes("\0"))
    throw new Failure(`${path} contains a secret, which cannot be taken out since the file is not text`);
  draft.warnings.add(`A secret was taken out of ${path}.`);
  return { ...file, path, content: Buffer.from(clean) };
}

function isThere(draft: Draft, { path, content }: PlannedFile): boolean {
  const file = join(draft.brain.root, path);
  const stat = unlessMissing(() => fs.lstatSync(file));
  if (!stat && !draft.files.has(path)) return false;
  if (stat?.isFile() && stat.size === content.length && fs.readFileSync(file).equals(content)) return true;
  throw new Failure(`the brain has another ${path}, which stays as it is`);
}
