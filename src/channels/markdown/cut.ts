export type Fits = (part: string) => boolean;

/** Places to cut, the best first: after a line, a sentence, a word. */
const BOUNDARIES = [/\n/g, /[.!?] |[。！？]/g, /[ \t]/g];
/** How far past a cut to look for the rest of an emoji. */
const LOOKAHEAD = 32;
/** Bold, struck, code or a link, which would show its marks if a cut fell inside it. */
const SPAN = /\*\*[^*\n]{1,500}\*\*|~~[^~\n]{1,500}~~|`[^`\n]{1,500}`|\[[^[\]\n]{1,500}\]\([^()\s]{1,500}\)/g;
const LONGEST_SPAN = 1004;

/** Cuts text into pieces that fit and that rejoin exactly. */
export function cutText(text: string, fits: Fits): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    const end = bestEnd(rest, fits);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return pieces;
}

function bestEnd(text: string, fits: Fits): number {
  const fitsUpTo = (end: number) => fits(text.slice(0, end));
  const room = longestFitting(text.length, fitsUpTo);
  if (room === text.length) return room;
  // A shorter piece may measure more, when the cut leaves markup open.
  for (const end of endsWithin(text, room)) if (end > 0 && fitsUpTo(end)) return end;
  return String.fromCodePoint(text.codePointAt(0) ?? 0).length;
}

function* endsWithin(text: string, room: number): Generator<number> {
  const head = text.slice(0, room);
  const characters = new Intl.Segmenter().segment(text.slice(0, room + LOOKAHEAD));
  const startOfCharacter = (index: number) => characters.containing(index)?.index ?? 0;
  const withoutSpans = text.slice(0, room + LONGEST_SPAN).replace(SPAN, (span) => "x".repeat(span.length));
  for (const boundary of BOUNDARIES) {
    const last = [...withoutSpans.slice(0, room).matchAll(boundary)].at(-1);
    if (last) yield startOfCharacter(last.index + last[0].length);
  }
  for (let end = room; end > 0; end = Math.floor(end * 0.9)) yield startOfCharacter(end);
  // One character fills the whole part, as under a heap of accents.
  yield /[\ud800-\udbff]$/.test(head) ? room - 1 : room;
}

/** The largest count up to `most` that fits, or 0. It doubles first, so a huge text is never measured whole. */
export function longestFitting(most: number, fits: (count: number) => boolean): number {
  let good = 0;
  let bad = most + 1;
  while (bad - good > 1) {
    const count = bad > most ? Math.min(most, good * 2 + 1) : Math.floor((good + bad) / 2);
    if (fits(count)) good = count;
    else bad = count;
  }
  return good;
}
