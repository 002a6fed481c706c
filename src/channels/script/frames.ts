const NEWLINE = 0x0a;

export interface Frame {
  /** At most the limit's worth of the line. */
  bytes: Buffer;
  oversized: boolean;
}

/** Splits a stream into lines, in bounded memory. A line over `limit` is given once, cut short, as soon as it is. */
export async function* splitFrames(chunks: AsyncIterable<Buffer>, limit: number): AsyncGenerator<Frame> {
  let parts: Buffer[] = [];
  let size = 0;

  function* take(piece: Buffer, endsLine: boolean): Generator<Frame> {
    if (size <= limit) {
      parts.push(piece);
      size += piece.length;
      if (endsLine || size > limit)
        yield { bytes: Buffer.concat(parts, Math.min(size, limit)), oversized: size > limit };
    }
    if (endsLine) [parts, size] = [[], 0];
  }

  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      yield* take(chunk.subarray(start, end), true);
      start = end + 1;
    }
    yield* take(chunk.subarray(start), false);
  }
  if (size > 0) yield* take(Buffer.alloc(0), true);
}
