import type { Tokens } from "marked";
import stringWidth from "string-width";
import { addressOf, type Link, labelOf, showsAddress, wordsOf } from "./words.ts";

/** One long cell must not pad every row to its length. */
const WIDEST_COLUMN = 80;

interface Layout {
  /** Each line's cells, padded to line up in a fixed-width font. The first line is the header. */
  lines: string[][];
  /** A link cannot be followed from a block of code, so its cell has a number, and its address stands below. */
  notes: { mark: string; link: Link }[];
}

export function layOut({ header, rows, align }: Tokens.Table): Layout {
  const notes: Layout["notes"] = [];
  const numbered = (link: Link) => {
    if (showsAddress(link)) return labelOf(link);
    const mark = `[${notes.length + 1}]`;
    notes.push({ mark, link });
    return `${labelOf(link)} ${mark}`.trim();
  };
  const lines = [header, ...rows].flatMap((row) => linesOf(row.map(({ tokens }) => wordsOf(tokens, numbered))));
  const widths: number[] = [];
  for (const line of lines) {
    for (const [column, cell] of line.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
  }
  const padded = (cell: string, column: number) => {
    const room = Math.min(widths[column] ?? 0, WIDEST_COLUMN) - stringWidth(cell);
    const padding = " ".repeat(Math.max(room, 0));
    return align[column] === "right" ? padding + cell : cell + padding;
  };
  return { lines: lines.map((line) => line.map(padded)), notes };
}

/** A row takes as many lines as its tallest cell. */
function linesOf(row: string[]): string[][] {
  const cells = row.map((cell) => cell.split("\n"));
  const height = cells.reduce((most, { length }) => Math.max(most, length), 0);
  return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line]?.trim() ?? ""));
}

/** The table without a frame, and the addresses of its links. */
export function tableText(table: Tokens.Table): { grid: string; addresses: string[] } {
  const { lines, notes } = layOut(table);
  return {
    grid: lines.map((cells) => cells.join(" | ").trimEnd()).join("\n"),
    addresses: notes.map(({ mark, link }) => `${mark} ${addressOf(link)}`),
  };
}
