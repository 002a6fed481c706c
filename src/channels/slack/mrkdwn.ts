import type { MarkedToken, Token, Tokens } from "marked";
import stringWidth from "string-width";
import { escapeMarkup, oneLine } from "../../system/text.ts";
import { markOf, parseMarkdown } from "../markdown/parse.ts";
import { layOut } from "../markdown/table.ts";
import { type Link, labelOf, wordsOf } from "../markdown/words.ts";

// Markdown as Slack's own markup. Every mention there starts with "<", and only a link to the web or to mail gets one.

const MARKS: Record<string, string> = { strong: "*", em: "_", del: "~", codespan: "`" };
/** Slack sees a mark only at the edge of a word. Where there is none, as in Chinese, a zero-width space makes one. */
const EDGE = /^[\s!-/:-@[-`{-~]?$/;
const NO_WIDTH = "\u200b";

export function toMrkdwn(markdown: string): string {
  const mrkdwn = mrkdwnOf(parseMarkdown(markdown));
  return mrkdwn.trim() ? mrkdwn : escapeMarkup(markdown);
}

const fenced = (code: string) => `\`\`\`\n${escapeMarkup(code).replace(/`(?=``)/g, `\`${NO_WIDTH}`)}\n\`\`\``;

export function mrkdwnOf(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join("\n\n");
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case "paragraph":
      return inline(token.tokens);
    case "heading":
      return marked("*", inline(token.tokens.flatMap((one) => (one.type === "strong" ? (one.tokens ?? []) : one))));
    case "code":
      return fenced(token.text);
    case "table":
      return table(token);
    case "blockquote":
      return mrkdwnOf(token.tokens).replace(/^/gm, "> ");
    case "list":
      return token.items
        .map((item, index) => listItem(item, token.ordered ? `${Number(token.start) + index}.` : "•"))
        .join("\n");
    case "hr":
      return "———";
    default:
      return span(token).trimEnd();
  }
}

function table(token: Tokens.Table): string {
  const { lines, notes } = layOut(token);
  const [header, ...rows] = lines.map((cells) => `| ${cells.join(" | ")} |`);
  const rule = `|${lines[0]?.map((cell) => "-".repeat(stringWidth(cell) + 2)).join("|")}|`;
  const addresses = notes.map(({ mark, link }) => `${mark} <${targetOf(link)}>`);
  return [fenced([header, rule, ...rows].join("\n")), ...addresses].join("\n");
}

function listItem(item: Tokens.ListItem, bullet: string): string {
  const indented = (token: MarkedToken) => block(token).replace(/^/gm, token.type === "list" ? "    " : "");
  const body = (item.tokens as MarkedToken[]).map(indented).filter(Boolean).join("\n");
  return `${item.task ? markOf(item) : bullet} ${body}`;
}

function inline(tokens: Token[]): string {
  const spans = (tokens as MarkedToken[]).map(span);
  const gapAt = (neighbour = "") => (EDGE.test(neighbour) ? "" : NO_WIDTH);
  const setOff = (text: string, index: number) =>
    MARKS[tokens[index]?.type ?? ""] ? gapAt(spans[index - 1]?.at(-1)) + text + gapAt(spans[index + 1]?.[0]) : text;
  return spans.map(setOff).join("");
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      return marked(MARKS[token.type] ?? "", inline(token.tokens));
    case "codespan":
      return `\`${escapeMarkup(token.text)}\``;
    case "link":
    case "image":
      return link(token);
    default:
      return token.type === "text" && token.tokens ? inline(token.tokens) : escapeMarkup(wordsOf([token]));
  }
}

/** A mark does not reach over the end of a line. */
function marked(mark: string, text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.map((line) => line && mark + line + mark).join("\n");
}

function targetOf({ href }: Link): string {
  return escapeMarkup(href).replace(/[|\s]/g, encodeURIComponent);
}

function link(token: Link): string {
  const label = oneLine(labelOf(token));
  return label === token.href || !label ? `<${targetOf(token)}>` : `<${targetOf(token)}|${escapeMarkup(label)}>`;
}
