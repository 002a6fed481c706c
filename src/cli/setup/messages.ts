import { printable } from "../../system/text.ts";
import { printError } from "../output.ts";
import { writeError } from "../streams.ts";

const WIDEST = 80;

/** On a terminal, lines break between words. An indented one is a command to copy, and stays whole. */
export function tell(text: string): void {
  const lines = printable(text).split("\n");
  const width = Math.min(process.stderr.columns || WIDEST, WIDEST) - 1;
  const fitted = process.stderr.isTTY ? lines.map((line) => (line.startsWith(" ") ? line : wrap(line, width))) : lines;
  writeError(`${fitted.join("\n")}\n`);
}

function wrap(line: string, width: number): string {
  const rows: string[] = [];
  for (const word of line.split(" ")) {
    const longer = `${rows.at(-1)} ${word}`;
    if (rows.length > 0 && longer.length <= width) rows[rows.length - 1] = longer;
    else rows.push(word);
  }
  return rows.join("\n");
}

export function warnOfOverrides(secrets: Record<string, string>): void {
  for (const [variable, value] of Object.entries(secrets)) {
    if ((process.env[variable]?.trim() || value) !== value) {
      printError(`${variable} in your environment overrides the saved secret; unset it`);
    }
  }
}
