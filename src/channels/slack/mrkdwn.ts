import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { escapeMarkup } from "../../system/text.ts";

// Markdown as Slack's own markup. Every mention there starts with "<", and only a link to the web or to mail gets one.

/** The lexer takes seconds over a tower of quotes. */
const DEEP_QUOTE = /(> *){16}/;

export function toMrkdwn(markdown: string): string {
  if (DEEP_QUOTE.test(markdown)) return escapeMarkup(markdown);
  try {
    return blocks(Lexer.lex(markdown, { gfm: true }));
  } catch {
    // It nests deeper than the lexer's stack.
    return escapeMarkup(markdown);
  }
}

const fenced = (code: string) => `\`\`\`\n${escapeMarkup(code).replaceAll("```", "`\u200b``")}\n\`\`\``;
const inline = (tokens: Token[]) => (tokens as MarkedToken[]).map(span).join("");

function blocks(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join("\n\n");
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case "space":
    case "checkbox":
      return "";
    case "paragraph":
      return inline(token.tokens);
    case "heading":
      return `*${inline(token.tokens.flatMap((one) => (one.type === "strong" ? (one.tokens ?? []) : one)))}*`;
    case "code":
      return fenced(token.text);
    case "table":
      return fenced(token.raw.trim());
    case "blockquote":
      return blocks(token.tokens).replace(/^/gm, "> ");
    case "list":
      return token.items
        .map((item, index) => listItem(item, token.ordered ? `${Number(token.start) + index}.` : "•"))
        .join("\n");
    default:
      return span(token).trimEnd();
  }
}

function listItem({ tokens, task, checked }: Tokens.ListItem, bullet: string): string {
  const box = checked ? "☑" : "☐";
  const indented = (token: MarkedToken) => block(token).replace(/^/gm, token.type === "list" ? "    " : "");
  return `${task ? box : bullet} ${(tokens as MarkedToken[]).map(indented).filter(Boolean).join("\n")}`;
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      // As in __init__.py
      return /^__\w+__$/.test(token.raw) ? token.raw : `*${inline(token.tokens)}*`;
    case "em":
      return `_${inline(token.tokens)}_`;
    case "del":
      return token.raw.startsWith("~~") ? `~${inline(token.tokens)}~` : escapeMarkup(token.raw);
    case "codespan":
      return `\`${escapeMarkup(token.text)}\``;
    case "link":
    case "image":
      return link(token);
    case "br":
      return "\n";
    case "checkbox":
      return "";
    case "escape":
      return escapeMarkup(token.text);
    case "text":
      return token.tokens ? inline(token.tokens) : escapeMarkup(token.raw);
    default:
      return escapeMarkup(token.raw);
  }
}

function link({ href, text, raw }: Tokens.Link | Tokens.Image): string {
  if (!/^(https?:\/\/|mailto:)\S+$/i.test(href)) return escapeMarkup(raw);
  const target = escapeMarkup(href).replaceAll("|", "%7C");
  return text === href || !text ? `<${target}>` : `<${target}|${escapeMarkup(text.replace(/\s+/g, " "))}>`;
}
