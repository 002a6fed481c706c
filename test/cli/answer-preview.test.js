import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { lastRows } from "../../src/cli/chat/answer-preview.ts";
import { saySoFar } from "../../src/harnesses/partial-reply.ts";

const unit = fc.constantFrom("a", " ", "\n", "\t", '"', "\\", "\x1b", "\x7f", "\x9b", "漢", "😀", '"say":"');
const text = fc.string({ unit, size: "medium" });
const inEscapes = (json) => json.replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);

test("wherever a reply's JSON is cut, what it says so far is the start of what it will say", () => {
  fc.assert(
    fc.property(text, text, fc.boolean(), (say, note, isAscii) => {
      const plain = JSON.stringify({ wake: { note }, say, remind: [] });
      const json = isAscii ? inEscapes(plain) : plain;
      const starts = Array.from(json, (_, cut) => saySoFar(json.slice(0, cut)));
      expect(starts.filter((start) => !say.startsWith(start) || /\p{Surrogate}/u.test(start))).toEqual([]);
      expect(saySoFar(json)).toBe(say);
    }),
    { numRuns: 40 },
  );
});

test("a preview fits its rows and columns, holds no control character, and ends as its text does", () => {
  fc.assert(
    fc.property(text, (start) => {
      const rows = lastRows(`${start}!`, 10, 4);
      expect(rows.length).toBeLessThanOrEqual(4);
      expect(rows.filter((row) => stringWidth(row) >= 10 || /\p{Cc}/u.test(row))).toEqual([]);
      expect(rows.at(-1)).toMatch(/!$/);
    }),
  );
});
