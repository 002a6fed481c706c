import { Transform } from "node:stream";
import { parseJson, parseObject } from "../system/json.ts";
import { MIB } from "../system/text.ts";

const NEWLINE = 0x0a;

/** Room for an event that repeats several of the largest images. A longer line counts towards `max_bytes`. */
const MAX_EVENT_BYTES = 32 * MIB;

/** The JSON values in what a program printed. A version manager or a shell's profile may print lines around them. */
export function jsonValuesIn(text: string): unknown[] {
  const whole = parseJson(text);
  if (whole.fault === undefined) return [whole.value];
  return [...candidatesIn(text)].filter(isInBrackets).flatMap((candidate) => {
    const json = parseJson(candidate);
    return json.fault === undefined ? [json.value] : [];
  });
}

/** Each line that could be JSON, and each indented block whose first and last brackets stand at the margin. */
function* candidatesIn(text: string): Generator<string> {
  let block: string[] | undefined;
  // A regular expression's own idea of a line would also end one at U+2028, which JSON may hold as it is.
  for (const line of text.split(/\r\n?|\n/)) {
    if (block && /^[ \t]/.test(line)) {
      block.push(line);
      continue;
    }
    if (block && /^[}\]]/.test(line)) yield block.join("\n") + line.charAt(0);
    block = line === "{" || line === "[" ? [line] : undefined;
    if (/^[{[]/.test(line)) yield line.trimEnd();
  }
}

/** Passes JSON Lines through `keep`, which gives an event back, shortens it or drops it. Other lines stay. */
export function eventFilter(keep: (event: Record<string, unknown>) => object | undefined): Transform {
  let pieces: Buffer[] = [];
  /** Of the whole line so far, which passes on unread once it is too long. */
  let size = 0;

  function takePieces(): Buffer {
    const [first] = pieces;
    const line = first && pieces.length === 1 ? first : Buffer.concat(pieces);
    pieces = [];
    const event = size > MAX_EVENT_BYTES ? undefined : eventIn(line);
    const kept = event && keep(event);
    if (kept === event) return line;
    return Buffer.from(kept ? `${JSON.stringify(kept)}\n` : "");
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      // Passed on together, since a push for each of a million short lines would hold up the whole process.
      const passed: Buffer[] = [];
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        const endsLine = chunk[end - 1] === NEWLINE;
        pieces.push(chunk.subarray(start, end));
        size += end - start;
        if (endsLine || size > MAX_EVENT_BYTES) passed.push(takePieces());
        if (endsLine) size = 0;
        start = end;
      }
      done(null, Buffer.concat(passed));
    },
    flush: (done) => done(null, takePieces()),
  });
}

function eventIn(line: Buffer): Record<string, unknown> | undefined {
  const text = line.toString().trim();
  return isInBrackets(text) ? parseObject(text) : undefined;
}

/** A parse that fails is slow, so a flood of other lines must not cost one each. */
function isInBrackets(text: string): boolean {
  return (text.startsWith("{") && text.endsWith("}")) || (text.startsWith("[") && text.endsWith("]"));
}

/** A model that is asked for JSON in words often puts it in a code block. */
export function unfenced(text: string): string {
  return text.trim().replace(/^```(?:json)?\n(.*)\n```$/s, "$1");
}
