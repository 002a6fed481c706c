import fs from "node:fs";
import { errorCode } from "../system/failure.ts";

// Node takes 8 ms to load the streams behind `process.stdout`, a tenth of a search. A lone result goes without them.

const STDOUT = 1;

let areOpen = false;

/** Call it before any write to `process.stdout` or `process.stderr`. */
export function openStreams(): void {
  if (areOpen) return;
  areOpen = true;
  // A reader that has seen enough, such as `head`, must not end work in progress.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (errorCode(error) !== "EPIPE") process.exitCode ||= 1;
    });
  }
}

export function isTerminal(): boolean {
  return (areOpen || fs.fstatSync(STDOUT).isCharacterDevice()) && process.stdout.isTTY;
}

export function writeOut(text: string): void {
  const bytes = Buffer.from(text);
  const rest = areOpen ? bytes : bytes.subarray(writeAtOnce(bytes));
  if (rest.length === 0) return;
  openStreams();
  process.stdout.write(rest);
}

export function writeError(text: string): void {
  openStreams();
  process.stderr.write(text);
}

/** How many bytes went out. A full pipe or an error is left to the stream. */
function writeAtOnce(bytes: Buffer): number {
  try {
    return fs.writeSync(STDOUT, bytes);
  } catch {
    return 0;
  }
}
