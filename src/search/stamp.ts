import fs from "node:fs";

/** Ends the stamp of something that could change again without its times changing. It never matches. */
const UNSETTLED = "?";

/** Changes whenever the file does, or the folder's entries. */
export function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = fs.lstatSync(path);
    const granularity = ctimeMs % 1000 === 0 ? 2000 : 20;
    const isFresh = Math.abs(Date.now() - ctimeMs) < granularity;
    return `${ino} ${size} ${Math.floor(ctimeMs)}${isFresh ? UNSETTLED + process.hrtime.bigint() : ""}`;
  } catch {
    return "unreadable";
  }
}
