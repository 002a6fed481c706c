import { sentence } from "../../console/sentences.ts";
import { describe } from "../../system/failure.ts";
import { table } from "../output.ts";
import { writeError } from "../streams.ts";
import { styled } from "../style.ts";

// How the steps of `bf init` look.

export function heading(title: string): void {
  writeError(`\n${styled("bold", title)}\n`);
}

/** Rows set apart from the text, as commands are. */
export function indented(rows: string[][]): string {
  return table(rows).replace(/^/gm, "  ");
}

export function errorInWords(error: unknown): string {
  return sentence(describe(error));
}
