import { Failure } from "../system/failure.ts";
import { decodeUtf8, MIB } from "../system/text.ts";

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MIB) throw new Failure("standard input is over the limit of 1 MiB; send less");
    chunks.push(chunk);
  }
  const text = decodeUtf8(Buffer.concat(chunks));
  if (text === undefined) throw new Failure("standard input is not valid UTF-8; convert it first");
  return text;
}
