import { Failure } from "../../../system/failure.ts";
import { linesOf, patchBetween } from "../../../system/line-patch.ts";
import { oneLine, plural, printable, shorten } from "../../../system/text.ts";

// The edits that a model makes to a note's lines, and how a receipt words them.

const MARKER = /^\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[(.)\](?:\s+|$))?/;
const MOST_NAMED = 4;
/** Characters that look the same, of which a model writes the first. */
const ALIKE = [" \u00a0\u202f", "'‘’", '"“”'];

interface Place {
  start: number;
  end: number;
}

/** Adds lines after the last that has words, with the bullets of the list that they continue. */
export function appendTo(lines: string[], added: string): string[] {
  const end = lines.findLastIndex((line) => line.trim()) + 1;
  const fresh = linesOf(added).map((line) => withBulletOf(lines[end - 1], line));
  return [...lines.slice(0, end), ...fresh, ...lines.slice(end)];
}

/** In Markdown, another bullet would start another list. */
export function withBulletOf(above: string | undefined, line: string): string {
  const [, bullet] = /^([-*+]) /.exec(above ?? "") ?? [];
  return bullet ? line.replace(/^[-*+] /, `${bullet} `) : line;
}

/** Replaces the one place that says `old`. A whole line wins over a part of one, and a line left empty goes. */
export function replaceIn(lines: string[], old: string, fresh: string): string[] {
  const wanted = linesOf(old).join("\n");
  const text = lines.join("\n");
  const { start, end } = onlyPlaceOf(wanted, text);
  const above = text.slice(0, start).split("\n");
  const below = text.slice(end).split("\n");
  const changed = `${above.pop()}${linesOf(fresh).join("\n")}${below.shift()}`;
  return [...above, ...(fresh.trim() || itemOf(changed) ? changed.split("\n") : []), ...below];
}

function onlyPlaceOf(wanted: string, text: string): Place {
  if (!wanted.trim()) throw new Failure("`old` is empty; to add lines at the end, use `add`");
  const places = placesOf(wanted, text);
  const isWholeLine = ({ start, end }: Place) =>
    /^[ \t]*(?:\n|$)/.test(text.slice(end)) && !itemOf(text.slice(text.lastIndexOf("\n", start) + 1, start));
  const [only, ...others] = places.length > 1 ? places.filter(isWholeLine) : places;
  if (only !== undefined && others.length === 0) return only;
  const shown = JSON.stringify(shorten(wanted, 80));
  if (places.length === 0) throw new Failure(`the note does not say ${shown}; copy the text exactly`);
  throw new Failure(`the note says ${shown} ${places.length} times; give more of the text around it`);
}

/** A model cannot see how an accent, a space or a quote is stored. So without an exact match, look-alikes count. */
function placesOf(wanted: string, text: string): Place[] {
  const exact = startsOf(wanted, text).map((start) => ({ start, end: start + wanted.length }));
  if (exact.length > 0) return exact;
  const plainText = plainly(text);
  const spellings = new Set([wanted.normalize("NFC"), wanted.normalize("NFD")].map(plainly));
  return [...spellings].flatMap((one) => startsOf(one, plainText).map((start) => ({ start, end: start + one.length })));
}

function startsOf(wanted: string, text: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) starts.push(at);
  return starts;
}

/** Each character keeps its place. */
function plainly(text: string): string {
  return ALIKE.reduce((plain, alike) => plain.replace(new RegExp(`[${alike}]`, "g"), alike.charAt(0)), text);
}

/** Such as `added milk, eggs; ticked off bread`. */
export function describeEdit(before: string[], after: string[]): string {
  const { removed, placed } = patchBetween(before, after);
  const had = countsOf(before);
  const has = countsOf(after);
  const growthOf = (line: string) => (has.get(line) ?? 0) - (had.get(line) ?? 0);
  const added = placed.flatMap(({ lines }) => lines.map(({ text }) => text)).filter((line) => growthOf(line) > 0);
  const gone = removed.map(({ text }) => text).filter((line) => growthOf(line) < 0);
  const ticked = sameItems(added.filter(isTicked), gone);
  const unticked = sameItems(added.filter(isOpen), gone.filter(isTicked));
  const toggled = new Set([...ticked, ...unticked].map(itemOf));
  const isOther = (line: string) => !toggled.has(itemOf(line));
  const parts = [
    listed("added", added.filter(isOther)),
    listed("ticked off", ticked),
    listed("unticked", unticked),
    listed("removed", gone.filter(isOther)),
  ];
  return parts.filter(Boolean).join("; ") || "rearranged it";
}

const checkboxOf = (line: string) => MARKER.exec(line)?.[1]?.trim().toLowerCase();
const isTicked = (line: string) => checkboxOf(line) === "x";
const isOpen = (line: string) => checkboxOf(line) === "";

/** Those of `lines` that differ from one of `others` only in their bullet or checkbox. */
function sameItems(lines: string[], others: string[]): string[] {
  const items = new Set(others.map(itemOf));
  return lines.filter((line) => items.has(itemOf(line)));
}

function countsOf(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

function listed(verb: string, lines: string[]): string {
  const items = lines.map(itemOf).filter(Boolean);
  if (items.length > MOST_NAMED) return `${verb} ${plural(items.length, "line")}`;
  return items.length > 0 ? `${verb} ${items.map((item) => printable(shorten(item, 30))).join(", ")}` : "";
}

/** A line without its bullet and checkbox. */
function itemOf(line: string): string {
  return oneLine(line.replace(MARKER, ""));
}
