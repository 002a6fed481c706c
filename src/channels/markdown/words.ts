import type { MarkedToken, Token, Tokens } from "marked";
import { isBare } from "./parse.ts";

export type Link = Tokens.Link | Tokens.Image;

/** Inline tokens without their markup. A strike keeps a mark, since its words would otherwise read as current. */
export function wordsOf(tokens: Token[], showLink: (link: Link) => string = withAddress): string {
  const wordsIn = (token: MarkedToken): string => {
    if (token.type === "br") return "\n";
    if (token.type === "link" || token.type === "image") return showLink(token);
    if (token.type === "del") return `~${wordsOf(token.tokens, showLink)}~`;
    if ("tokens" in token && token.tokens) return wordsOf(token.tokens, showLink);
    return "text" in token ? token.text : "";
  };
  return (tokens as MarkedToken[]).map(wordsIn).join("");
}

export function labelOf(link: Link): string {
  return wordsOf(link.tokens, labelOf).trim();
}

export function addressOf({ href }: Link): string {
  return href.replace(/^mailto:/i, "");
}

/** Whether its label already tells where it leads. */
export function showsAddress(link: Link): boolean {
  return isBare(link) || [link.href, addressOf(link)].includes(labelOf(link));
}

/** A link for a place that has none. */
export function withAddress(link: Link): string {
  const label = labelOf(link);
  if (showsAddress(link)) return label;
  return label ? `${label} (${addressOf(link)})` : addressOf(link);
}
