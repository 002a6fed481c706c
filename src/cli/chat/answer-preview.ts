import stringWidth from "string-width";
import { printable } from "../../system/text.ts";

/** Widens the character before it to an emoji. */
const EMOJI_FORM = "\uFE0F";

/** The last `most` rows of a text, each too short to wrap. Only what has not scrolled away can be erased again. */
export function lastRows(text: string, columns: number, most: number): string[] {
  if (text === "" || most < 1) return [];
  const lines = printable(text).replaceAll("\t", "    ").split("\n").slice(-most);
  return lines.flatMap((line) => wrapped(line, columns - 1)).slice(-most);
}

/** Counts by code points, as readline does when it climbs back over these rows. */
function wrapped(line: string, columns: number): string[] {
  const rows = [""];
  let used = 0;
  for (const character of line) {
    const width = character === EMOJI_FORM ? 1 : stringWidth(character);
    if (used + width > columns) {
      rows.push("");
      used = 0;
    }
    rows[rows.length - 1] += character;
    used += width;
  }
  return rows;
}
