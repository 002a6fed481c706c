import type { MarkedToken, Token, Tokens } from "marked";
import { cutText, type Fits } from "./cut.ts";
import { markOf, parseMarkdown } from "./parse.ts";
import { tableText } from "./table.ts";
import { wordsOf } from "./words.ts";

/** Markdown for a place that shows no markup. */
export function toPlain(markdown: string): string {
  const plain = blocks(parseMarkdown(markdown), "\n\n");
  return plain.trim() ? plain : markdown;
}

/** The same, in parts that fit. */
export function plainParts(markdown: string, fits: Fits): string[] {
  const parts = cutText(toPlain(markdown), fits);
  return parts.map((part) => part.replace(/^\n+/, "").trimEnd()).filter(Boolean);
}

function blocks(tokens: Token[], gap: string): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join(gap);
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case "code":
      return token.codeBlockStyle === "indented" ? token.raw.trimEnd() : token.text;
    case "table": {
      const { grid, addresses } = tableText(token);
      return [grid, ...addresses].join("\n");
    }
    case "blockquote":
      return blocks(token.tokens, "\n\n").replace(/^/gm, "> ");
    case "list":
      return token.items.map(listItem).join("\n");
    case "hr":
      return "———";
    default:
      return wordsOf([token]);
  }
}

function listItem(item: Tokens.ListItem): string {
  return `${markOf(item)} ${blocks(item.tokens, "\n").replaceAll("\n", "\n   ")}`;
}
