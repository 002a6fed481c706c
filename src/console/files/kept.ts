import fs from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { Brain } from "../../config/brain.ts";
import type { HistoryEntry } from "../../queue/history.ts";
import { COPIES } from "../../runtime/abilities/files/copies.ts";
import { ATTACHMENTS } from "../../search/attachment.ts";
import { unlessMissing } from "../../system/files.ts";
import { mediaTypeOf, TELLING_BYTES } from "../../system/media.ts";
import { openExactly, type SeekableFile } from "../../system/opened-file.ts";

export type WithFiles = Pick<HistoryEntry, "attachments" | "copies">;

/** A file that a message names. It is opened only if it lies in `folder`. */
export interface KeptFile {
  name: string;
  folder: string;
  path: string;
  /** Why it was never saved. */
  note?: string;
}

/** `type` is given only for what a browser may show. */
export type Opening = { file: SeekableFile; type?: string; fault?: undefined } | { fault: string };

export function keptFilesOf({ root, stateDir }: Brain, { attachments = [], copies = [] }: WithFiles): KeptFile[] {
  return [
    ...attachments.map(({ name, path, note }) => ({
      name,
      folder: join(root, ATTACHMENTS),
      path: resolve(root, path),
      note: path === "" ? (note ?? "not saved") : undefined,
    })),
    ...copies.map((copy) => ({ name: basename(copy), folder: join(stateDir, COPIES), path: join(stateDir, copy) })),
  ];
}

/** A channel's script chooses an attachment's path, and may take it from a stranger. So no link is followed. */
export async function openKept({ folder, path, note }: KeptFile): Promise<Opening> {
  if (note) return { fault: note };
  if (!path.startsWith(`${folder}/`)) return { fault: "not shown, since it is outside the folder of attachments" };
  try {
    if (!unlessMissing(() => fs.lstatSync(path))) return { fault: "no longer kept" };
    return await withType(await openExactly(join(fs.realpathSync.native(folder), relative(folder, path))));
  } catch {
    return { fault: "not shown, since it cannot be read as a plain file" };
  }
}

async function withType(file: SeekableFile): Promise<Opening> {
  const chunks: Uint8Array[] = [];
  try {
    for await (const chunk of file.read({ start: 0, end: TELLING_BYTES - 1 })) chunks.push(chunk);
  } catch (error) {
    await file.close();
    throw error;
  }
  return { file, type: mediaTypeOf(Buffer.concat(chunks)) };
}
