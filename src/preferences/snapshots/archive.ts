import { gunzipSync } from "node:zlib";
import { Zstd } from "@hpcc-js/wasm-zstd";
import { Decompress } from "fzstd";
import { Header } from "tar/header";
import { Parser } from "tar/parse";
import { Pax } from "tar/pax";
import { Failure } from "../../system/failure.ts";
import { MIB } from "../../system/text.ts";

// A .tar.zst, in memory. It is compressed a frame at a time, so that the whole tar never is.

const BLOCK = 512;
const FRAME = 2 * MIB;
const MAX_UNPACKED = 2048 * MIB - 1;

export type Compress = (bytes: Uint8Array) => Uint8Array;

/** A file, or without content a folder. */
export interface ArchiveEntry {
  path: string;
  content?: Buffer;
}

export async function loadCompressor(): Promise<Compress> {
  const zstd = await Zstd.load();
  return (bytes) => zstd.compress(bytes, 3);
}

export function pack(entries: Iterable<ArchiveEntry>, time: number, compress: Compress): Buffer {
  const frames: Uint8Array[] = [];
  const frame = Buffer.alloc(FRAME);
  let filled = 0;
  for (const piece of tarPieces(entries, new Date(time))) {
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
  for (const { path, content } of entries) {
    const kind = content
      ? ({ path, type: "File", mode: 0o644 } as const)
      : ({ path: `${path}/`, type: "Directory", mode: 0o755 } as const);
    const header = Buffer.allocUnsafe(BLOCK).fill(0);
    const needsLongName = new Header({ ...kind, size: content?.length ?? 0, mtime, uid: 0, gid: 0 }).encode(header);
    if (needsLongName) yield new Pax({ path: kind.path }).encode();
    yield header;
    if (content) yield* [content, zeros.subarray(0, -content.length & (BLOCK - 1))];
  }
  yield zeros;
}

/** The files and folders of an archive. Throws a Failure unless it is whole. */
export function unpack(archive: Buffer): ArchiveEntry[] {
  const entries: ArchiveEntry[] = [];
  let isWhole = false;
  const parser = new Parser({ strict: true, zstd: false, brotli: false });
  parser.on("entry", (entry) => {
    const path = entry.path.replace(/^\.\//, "").replace(/\/$/, "");
    const chunks: Buffer[] = [];
    entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    entry.on("end", () => {
      if (entry.type === "Directory") entries.push({ path });
      if (entry.type === "File" || entry.type === "OldFile") entries.push({ path, content: Buffer.concat(chunks) });
    });
  });
  parser.on("eof", () => {
    isWhole = true;
  });
  try {
    decompress(archive, (chunk) => parser.write(chunk));
    parser.end();
  } catch {
    isWhole = false;
  }
  if (!isWhole) throw new Failure("cannot be unpacked");
  return entries;
}

/** Without zstd at hand, Open Second Brain writes gzip under the same name. */
function decompress(archive: Buffer, take: (chunk: Buffer) => void): void {
  if (archive[0] === 0x1f && archive[1] === 0x8b) {
    take(gunzipSync(archive, { maxOutputLength: MAX_UNPACKED }));
    return;
  }
  let size = 0;
  const stream = new Decompress((chunk) => {
    size += chunk.length;
    if (size > MAX_UNPACKED) throw new Failure("is too large");
    take(Buffer.from(chunk));
  });
  stream.push(archive, true);
}
