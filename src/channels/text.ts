import { oneLine, shorten } from "../system/text.ts";

// Small steps in putting a message's text together.

/** Marks what the sender did not write. No rule is learned from `> ` lines, and no command is read in them. */
export function quoted(text: string): string {
  if (text === "") return "";
  return text.replace(/\r\n|[\r\u2028\u2029]/g, "\n").replace(/^/gm, "> ");
}

export function struck(text: string): string {
  return text.replace(/\S(?:.*\S)?/g, "~~$&~~");
}

/** Leaves out those that are empty. */
export function lines(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n");
}

export function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** Outside text, such as a subject or a file's name, as one short line without control characters. */
export function titleLine(text: string, limit = 250): string {
  return shorten(oneLine(text.replace(/\p{Cc}/gu, " ")), limit);
}
