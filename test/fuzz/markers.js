// Letters that no syntax gives a meaning, so a parser that keeps its text keeps each of them, in order.
import assert from "node:assert/strict";

export const MARKERS = ["Ж", "Ю", " Щ "];

export const markersIn = (text) => text.replace(/[^ЖЮЩ]/g, "");

/** Some may be added, as when each part of a table repeats its header. */
export function assertNoneLost(input, output) {
  const wanted = markersIn(input);
  let found = 0;
  for (const marker of markersIn(output)) if (marker === wanted[found]) found++;
  assert.equal(found, wanted.length, "text was lost");
}
