// Which files a patch of Codex's would change. To find one too many only denies a call, but to miss one lets it through.
import { isAbsolute } from "node:path";
import { expandHome } from "../../system/paths.ts";
import { hasParentSegment } from "../path-rules.ts";

// Codex trims a line as Rust does, which also counts U+0085 as a space.
const HEADER = /^[\s\u0085]*\*\*\* (\w+ File|Move to): (.*)/s;
const OUTER_SPACE = /^[\s\u0085]|[\s\u0085]$/;

/** The paths are absolute, and keep any `..`. */
export function changesIn(patch: string, workdir: string): { action: string; path: string }[] {
  return headersIn(patch).map(({ action, given }) => {
    const path = hasParentSegment(given) ? given : expandHome(given);
    return { action, path: isAbsolute(path) ? path : `${workdir}/${path}` };
  });
}

/** Codex drops some of those spaces and keeps others, so such a path could mean either of two files. */
export function hasSpacedPath(patch: string): boolean {
  return headersIn(patch).some(({ given }) => OUTER_SPACE.test(given));
}

function headersIn(patch: string): { action: string; given: string }[] {
  return patch.split(/\r?\n/).flatMap((line) => {
    const [, action, given = ""] = HEADER.exec(line) ?? [];
    return action ? { action, given } : [];
  });
}
