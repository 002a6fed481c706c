import fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { errorCode, Failure } from "./failure.ts";
import { decodeDocument, KIB, MIB } from "./text.ts";

interface WriteOptions {
  mode?: number;
  /** False skips the flush to disk, for a file that a power cut may safely set back. */
  durable?: boolean;
}

/** Replaces a file whole or not at all, and creates its folder. */
export function writeAtomic(file: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  const { mode = 0o600, durable = true } = options;
  const folder = dirname(file);
  const temporary = join(folder, `.bf-${process.pid}.tmp`);
  makeFolder(folder);
  try {
    fs.writeFileSync(temporary, content, { mode, flush: durable });
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  if (durable) flush(folder);
}

/** Makes a folder and those above it. A power cut could take a new one, with all in it, until its parent is flushed. */
export function makeFolder(folder: string, mode?: number): void {
  const first = fs.mkdirSync(folder, { recursive: true, mode });
  for (let made = folder; first && made.startsWith(first); made = dirname(made)) flush(dirname(made));
}

/** Makes a file's content, or a folder's entries, survive a power cut. */
export function flush(path: string): void {
  const descriptor = fs.openSync(path, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The same off the thread, for a path that may have been removed since it was written. */
export async function flushIfPresent(path: string): Promise<void> {
  const descriptor = unlessMissing(() => fs.openSync(path, "r"));
  if (descriptor === undefined) return;
  await promisify(fs.fsync)(descriptor).finally(() => fs.closeSync(descriptor));
}

/** Reads a regular file of at most `limit` bytes. A pipe or a device is refused, since reading it could hang. */
export function readBounded(file: string, limit: number, stat = fs.statSync(file)): Buffer {
  if (!stat.isFile()) throw new Failure("is not a regular file");
  if (stat.size > limit) throw new Failure(`is larger than ${limit / MIB} MiB`);
  return fs.readFileSync(file);
}

/** The same, as text however an editor saved it. */
export function readDocument(file: string, limit: number): string {
  return decodeDocument(readIfSmall(file, limit) ?? readBounded(file, limit));
}

const shared = Buffer.allocUnsafeSlow(16 * KIB);

/**
 * A small regular file in one read and with no `stat`, which counts among thousands. Undefined for a link, and for
 * anything else. The next call overwrites the bytes.
 */
export function readIfSmall(file: string, limit: number): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
    const size = fs.readSync(descriptor, shared, 0, shared.length, 0);
    return size > 0 && size < Math.min(shared.length, limit) ? shared.subarray(0, size) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** SQLite opens a file that it cannot write for reading alone, and says nothing. A missing path passes. */
export function requireWritable(...paths: string[]): void {
  for (const path of paths) {
    try {
      unlessMissing(() => fs.accessSync(path, fs.constants.R_OK | fs.constants.W_OK));
    } catch (error) {
      const remedy = errorCode(error) === "EROFS" ? "mount its disk for writing" : "fix its owner and permissions";
      throw Object.assign(new Failure(`${path} cannot be written; ${remedy}`), { code: errorCode(error) });
    }
  }
}

export function readIfPresent(file: string): string | undefined {
  return unlessMissing(() => fs.readFileSync(file, "utf8"));
}

/** The names in a folder; none when it is missing. */
export function listFolder(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Adds a pattern to a folder's .gitignore, unless it is there. */
export function ignoreInGit(folder: string, pattern: string): void {
  const file = join(folder, ".gitignore");
  const text = readIfPresent(file) ?? "";
  if (text.split(/\r?\n/).includes(pattern)) return;
  const separator = text === "" || text.endsWith("\n") ? "" : "\n";
  makeFolder(folder);
  fs.appendFileSync(file, `${separator}${pattern}\n`);
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = fs.statfsSync(folder);
  return bavail * bsize;
}
