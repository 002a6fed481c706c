import type { Brain } from "../../config/brain.ts";
import { keptFilesOf, openKept, type WithFiles } from "./kept.ts";

/** A file of a message. `path` is its route, and `fault` says why it has none. */
export type ShownFile = { name: string } & (
  | { path: string; size: number; type: string | null; fault?: undefined }
  | { fault: string }
);

/** What a thread shows of the files of the entry at `seq`. */
export function shownFiles(brain: Brain, seq: number, entry: WithFiles): Promise<ShownFile[]> {
  return Promise.all(
    keptFilesOf(brain, entry).map(async (kept, place) => {
      const opening = await openKept(kept);
      if (opening.fault !== undefined) return { name: kept.name, fault: opening.fault };
      await opening.file.close();
      return { name: kept.name, path: `files/${seq}/${place}`, size: opening.file.size, type: opening.type ?? null };
    }),
  );
}
