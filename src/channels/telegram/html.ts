import type { MarkedToken, Token, Tokens } from "marked";
import { escapeMarkup } from "../../system/text.ts";
import { isBare, markOf, parseMarkdown } from "../markdown/parse.ts";
import { tableText } from "../markdown/table.ts";
import { type Link, labelOf, withAddress, wordsOf } from "../markdown/words.ts";
import { withTappableIds } from "./commands.ts";

// Markdown as the little HTML that Telegram takes. What has no form there stays as it was written.

/** Telegram drops any other link without a word, such as one to localhost or to mail. */
const DOTTED_HOST = /^https?:\/\/[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)+(?::[1-9]\d*)?(?:[/?#]|$)/iu;

const asText = (text: string) => escapeMarkup(text).replaceAll('"', "&quot;");

export function toHtml(markdown: string): string {
  const html = blocks(parseMarkdown(markdown));
  return html.trim() ? html : asText(markdown);
}

function blocks(tokens: Token[], gap = "\n\n"): string {
  return (tokens as MarkedToken[]).map(block).filter(Boolean).join(gap);
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case "paragraph":
    case "text":
      return inline(token.tokens ?? [token]);
    case "heading":
      return `<b>${inline(token.tokens)}</b>`;
    case "code":
      return codeBlock(token);
    case "table": {
      const { grid, addresses } = tableText(token);
      return [`<pre>${asText(grid)}</pre>`, ...addresses.map(asText)].join("\n");
    }
    case "blockquote":
      // Quotes do not nest.
      return `<blockquote>${blocks(token.tokens).replace(/<\/?blockquote>/g, "")}</blockquote>`;
    case "list":
      return token.items.map(listItem).join("\n");
    case "hr":
      return "———";
    default:
      return "";
  }
}

function codeBlock({ lang = "", text }: Tokens.Code): string {
  const [language] = /^[\w+#-]+/.exec(lang) ?? [];
  const code = asText(text);
  return `<pre>${language ? `<code class="language-${language}">${code}</code>` : code}</pre>`;
}

function listItem(item: Tokens.ListItem): string {
  const body = blocks(item.tokens, "\n");
  // Indenting would change the code.
  return `${markOf(item)} ${body.includes("<pre>") ? body : body.replaceAll("\n", "\n   ")}`;
}

function inline(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(span).join("");
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return `<b>${inline(token.tokens)}</b>`;
    case "em":
      return `<i>${inline(token.tokens)}</i>`;
    case "del":
      return `<s>${inline(token.tokens)}</s>`;
    case "codespan":
      return `<code>${asText(token.text)}</code>`;
    case "link":
    case "image":
      return link(token);
    default:
      return asText(withTappableIds(wordsOf([token])));
  }
}

/** Telegram finds bare addresses by itself. */
function link(token: Link): string {
  const { href } = token;
  if (isBare(token) || !DOTTED_HOST.test(href) || !URL.canParse(href)) return asText(withAddress(token));
  // Links do not nest, and Telegram keeps only one of a link and code.
  const label = inline(token.tokens).replace(/<\/?(?:a|code)\b[^>]*>/g, "");
  return `<a href="${asText(href)}">${labelOf(token) ? label : asText(href)}</a>`;
}
