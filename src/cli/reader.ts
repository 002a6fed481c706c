import { findBrainRoot } from "../config/brain.ts";
import type { ReadContext } from "../search/indexed-brain.ts";
import { plural } from "../system/text.ts";
import { type GlobalOptions, printError } from "./output.ts";
import { writeError } from "./streams.ts";

const ERASE_LINE = "\r\x1b[2K";

/** Calls `use` with the brain to read. A terminal sees the index being built, and files that are left out are named. */
export async function reading<T extends object>(options: GlobalOptions, use: (reader: ReadContext) => Promise<T>) {
  let hasShown = false;
  function onProgress(files: number) {
    if (files % 500 !== 0 || !process.stderr.isTTY) return;
    hasShown = true;
    writeError(`${ERASE_LINE}Indexing: ${plural(files, "file")}`);
  }
  const reader = { root: findBrainRoot(options.brain), now: Date.now(), onProgress };
  const result = await use(reader).finally(() => hasShown && writeError(ERASE_LINE));
  if ("warnings" in result && Array.isArray(result.warnings)) result.warnings.forEach(printError);
  return result;
}

export function howToContinue({ next_offset }: { next_offset: number | null }): string {
  return next_offset === null ? "" : `There is more: add --offset ${next_offset}`;
}
