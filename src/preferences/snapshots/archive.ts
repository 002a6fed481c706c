import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { Zstd } from "@hpcc-js/wasm-zstd";
import { Decompress } from "fzstd";
import { Header } from "tar/header";
import { Parser } from "tar/parse";
import { Pax } from "tar/pax";
import type { ReadEntry } from "tar/read-entry";
import { Failure } from "../../system/failure.ts";
import { MIB } from "../../system/text.ts";
import { isPlainPath } from "../writes/obstacles.ts";

// A .tar.zst, in memory. It is compressed a frame at a time, so that the whole tar never is.

const BLOCK = 512;
const FRAME = MIB / 4;
const MAX_UNPACKED = 2048 * MIB - 1;
const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

export type Pack = (entries: Iterable<ArchiveEntry>, time: number) => Buffer;

/** A file, or without content a folder. */
export interface ArchiveEntry {
  path: string;
  content?: Buffer;
  mode?: number;
}

export interface ArchivedFile {
  content: Buffer;
  mode: number;
}

/** Loads the compressor, and gives the function that makes an archive. */
export async function loadPacker(): Promise<Pack> {
  const zstd = await Zstd.load();
  return (entries, time) => inFrames(tarPieces(entries, new Date(time)), (bytes) => zstd.compress(bytes, 3));
}

function inFrames(pieces: Iterable<Buffer>, compress: (bytes: Uint8Array) => Uint8Array): Buffer {
  const frames: Uint8Array[] = [];
  const frame = Buffer.alloc(FRAME);
  let filled = 0;
  for (const piece of pieces) {
    for (let taken = 0; taken < piece.length; ) {
      const copied = piece.copy(frame, filled, taken);
      taken += copied;
      filled = (filled + copied) % FRAME;
      if (filled === 0) frames.push(compress(frame));
    }
  }
  if (filled > 0) frames.push(compress(frame.subarray(0, filled)));
  return Buffer.concat(frames);
}

function* tarPieces(entries: Iterable<ArchiveEntry>, mtime: Date): Generator<Buffer> {
  const zeros = Buffer.alloc(2 * BLOCK);
  const block = Buffer.alloc(BLOCK);
  // One header serves every entry, since making one costs more than encoding it.
  const header = new Header({ mtime, uid: 0, gid: 0 });
  for (const { path, content, mode = 0o755 } of entries) {
    const [name, type] = content ? [path, "File" as const] : [`${path}/`, "Directory" as const];
    const size = content?.length ?? 0;
    Object.assign(header, { path: name, type, mode, size, needPax: false });
    const needsLongName = header.encode(block.fill(0));
    if (needsLongName) yield new Pax({ path: name }).encode();
    yield block;
    if (content) yield content;
    if (size % BLOCK > 0) yield zeros.subarray(0, BLOCK - (size % BLOCK));
  }
  yield zeros;
}

/** The files of an archive, by their paths inside `top`. Throws a Failure unless it is whole and stays in there. */
export function unpack(archive: Buffer, top: string): Map<string, ArchivedFile> {
  const files = new Map<string, ArchivedFile>();
  function inside(path: string, what: string): string {
    const plain = path.replace(/^\.\//, "").replace(/\/$/, "");
    if (!isPlainPath(plain) || plain.split("/")[0] !== top) throw new Failure(`contains a ${what} outside ${top}/`);
    return plain.slice(top.length + 1);
  }
  for (const { entry, chunks } of membersOf(archive)) {
    const { type, linkpath = "", mode = 0o644 } = entry;
    const path = inside(entry.path, "path");
    if (FILE_TYPES.includes(type)) files.set(path, { content: Buffer.concat(chunks), mode });
    // A symbolic link is checked, but never restored.
    if (type === "SymbolicLink") inside(targetOf(entry.path, linkpath), "link");
    if (type === "Link") files.set(path, files.get(inside(linkpath, "link")) ?? cannotBeUnpacked());
  }
  return files;
}

function targetOf(link: string, target: string): string {
  return posix.isAbsolute(target) ? target : posix.join(posix.dirname(link), target);
}

function membersOf(archive: Buffer) {
  const members: { entry: ReadEntry; chunks: Buffer[] }[] = [];
  let isWhole = false;
  const parser = new Parser({ strict: true, zstd: false, brotli: false });
  parser.on("entry", (entry: ReadEntry) => {
    const chunks: Buffer[] = [];
    members.push({ entry, chunks });
    entry.on("data", (chunk) => chunks.push(chunk));
  });
  parser.on("eof", () => {
    isWhole = true;
  });
  try {
    // In one piece, since the parser garbles a long name that is cut within a character.
    parser.end(decompress(archive));
  } catch {
    isWhole = false;
  }
  return isWhole ? members : cannotBeUnpacked();
}

function cannotBeUnpacked(): never {
  throw new Failure("cannot be unpacked");
}

/** Without zstd at hand, Open Second Brain writes gzip under the same name. */
function decompress(archive: Buffer): Buffer {
  if (archive[0] === 0x1f && archive[1] === 0x8b) return gunzipSync(archive, { maxOutputLength: MAX_UNPACKED });
  const chunks: Buffer[] = [];
  let size = 0;
  const stream = new Decompress((chunk) => {
    size += chunk.length;
    if (size > MAX_UNPACKED) cannotBeUnpacked();
    chunks.push(Buffer.from(chunk));
  });
  stream.push(archive, true);
  return Buffer.concat(chunks);
}
