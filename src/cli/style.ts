import { styleText } from "node:util";
import { printable } from "../system/text.ts";

export type Style = Parameters<typeof styleText>[0];

export function styled(style: Style, text: string): string {
  return process.env.NO_COLOR ? printable(text) : styleText(style, printable(text));
}

export const dim = (text: string) => styled("dim", text);
