// Makes a parser's inputs from the pieces of its syntax and a few real samples.
import fc from "fast-check";

/** What breaks parsers of any kind. */
const AWKWARD = [
  " ",
  "\n",
  "\r\n",
  "\t",
  "\\",
  "\0",
  "a",
  "7",
  "é",
  "字",
  "😀",
  "\ud83d",
  "\u00a0",
  "\u2028",
  "\ufeff",
];

/**
 * An input is `before`, then `repeated` until it is `length` long, then `after`.
 * Repetition is what shows a parser whose work grows faster than its input, or that nests too deep.
 */
export function recipesFor({ pieces, samples = [] }, longest) {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...pieces), weight: 12 },
    { arbitrary: fc.constantFrom(...AWKWARD), weight: 4 },
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const joined = (minLength, maxLength) =>
    fc.array(piece, { minLength, maxLength, size: "max" }).map((parts) => parts.join(""));
  const text = samples.length > 0 ? fc.oneof(joined(0, 30), editsOf(samples, joined(0, 3))) : joined(0, 30);
  const short = fc.record({ before: text });
  const long = fc.record({
    before: fc.oneof(joined(0, 3), startsOf(samples)),
    repeated: joined(1, 3),
    length: fc.constant(longest),
    after: joined(0, 2),
  });
  return fc.oneof({ arbitrary: short, weight: 4 }, long);
}

export function textOf({ before, repeated = "", length = 0, after = "" }) {
  const room = Math.max(0, length - Buffer.byteLength(before + after));
  return before + repeated.repeat(repeated ? room / Buffer.byteLength(repeated) : 0) + after;
}

function editsOf(samples, insertion) {
  const edit = fc.record({ at: fc.nat(), removed: fc.nat(8), inserted: insertion });
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
    .map(([sample, edits]) => edits.reduce(applyEdit, sample));
}

function applyEdit(text, { at, removed, inserted }) {
  const start = at % (text.length + 1);
  return text.slice(0, start) + inserted + text.slice(start + removed);
}

function startsOf(samples) {
  return fc
    .tuple(fc.constantFrom("", ...samples), fc.nat())
    .map(([text, end]) => text.slice(0, end % (text.length + 1)));
}
