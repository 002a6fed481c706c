import { Transform } from "node:stream";
import { parseJson, parseObject } from "../system/json.ts";
import { MIB } from "../system/text.ts";

const NEWLINE = 0x0a;

/** Room for an event that repeats several of the largest images. A longer line counts towards `max_bytes`. */
const MAX_EVENT_BYTES = 32 * MIB;

/** One line of JSON, or an indented block whose first and last brackets stand at the margin. */
const JSON_BLOCK = /^(?:[{[]\r?\n(?:[ \t].*\r?\n)*[}\]]|[{[].*)/gm;

/** The JSON values in what a program printed. A version manager or a shell's profile may print lines around them. */
export function jsonValuesIn(text: string): unknown[] {
  const whole = parseJson(text);
  if (whole.fault === undefined) return [whole.value];
  return (text.match(JSON_BLOCK) ?? []).flatMap((block) => {
    const json = parseJson(block);
    return json.fault === undefined ? [json.value] : [];
  });
}

/** Passes JSON Lines through `keep`, which gives an event back, shortens it or drops it. Other lines stay. */
export function eventFilter(keep: (event: Record<string, unknown>) => object | undefined): Transform {
  let pieces: Buffer[] = [];
  let size = 0;

  function takeLine(): Buffer | string {
    const line = Buffer.concat(pieces);
    pieces = [];
    size = 0;
    const event = parseObject(line.toString());
    const kept = event && keep(event);
    if (kept === event) return line;
    return kept ? `${JSON.stringify(kept)}\n` : "";
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        pieces.push(chunk.subarray(start, end));
        size += end - start;
        if (chunk[end - 1] === NEWLINE || size > MAX_EVENT_BYTES) this.push(takeLine());
        start = end;
      }
      done();
    },
    flush: (done) => done(null, takeLine()),
  });
}

/** A model that is asked for JSON in words often puts it in a code block. */
export function unfenced(text: string): string {
  return text.trim().replace(/^```(?:json)?\n(.*)\n```$/s, "$1");
}
