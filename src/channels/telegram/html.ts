import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";

// Markdown as the little HTML that Telegram takes. What has no form there stays as it was written.

const LINKABLE = /^(https?:\/\/|mailto:)/i;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const asText = (text: string) => text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");

export function toHtml(markdown: string): string {
  try {
    return blocks(Lexer.lex(markdown));
  } catch {
    // Nested deeper than the lexer's stack.
    return asText(markdown);
  }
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
    case "table":
      return `<pre>${asText(aligned(token.raw))}</pre>`;
    case "blockquote":
      // Quotes do not nest.
      return `<blockquote>${blocks(token.tokens).replace(/<\/?blockquote>/g, "")}</blockquote>`;
    case "list":
      return token.items.map((item) => listItem(item)).join("\n");
    case "checkbox":
      return "";
    case "hr":
      return "———";
    default:
      return asText(token.raw.trim());
  }
}

function codeBlock({ lang = "", text }: Tokens.Code): string {
  const [language] = /^[\w+#-]+/.exec(lang) ?? [];
  const code = asText(text);
  return `<pre>${language ? `<code class="language-${language}">${code}</code>` : code}</pre>`;
}

function listItem({ raw, task, checked, tokens }: Tokens.ListItem): string {
  const [, number] = /^\s*(\d+[.)])/.exec(raw) ?? [];
  const box = checked ? "☑" : "☐";
  const mark = task ? `${number ?? ""} ${box}`.trim() : (number ?? "•");
  const body = blocks(tokens, "\n");
  // Indenting would change the code.
  return `${mark} ${body.includes("<pre>") ? body : body.replaceAll("\n", "\n   ")}`;
}

/** From the lines as written, because the lexer drops the cells that a row has too many. */
function aligned(table: string): string {
  const lines = table.trim().split("\n");
  const cellsOf = (line: string) => line.replace(/^\s*\||(?<!\\)\|\s*$/g, "").split(/(?<!\\)\|/);
  const rows = lines.filter((_, index) => index !== 1).map((line) => cellsOf(line).map((cell) => cell.trim()));
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const padded = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return rows.map((row) => padded(row).join(" | ").trimEnd()).join("\n");
}

function inline(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(span).join("");
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return emphasis("b", token);
    case "em":
      return emphasis("i", token);
    case "del":
      return token.raw.startsWith("~~") ? emphasis("s", token) : asText(token.raw);
    case "codespan":
      return `<code>${asText(token.text)}</code>`;
    case "link":
    case "image":
      return link(token);
    case "escape":
      return asText(token.text);
    case "br":
      return "\n";
    case "checkbox":
      return "";
    default:
      return asText(token.raw);
  }
}

function emphasis(tag: string, { raw, tokens }: Tokens.Strong | Tokens.Em | Tokens.Del): string {
  const isName = /^_\S*$/.test(raw); // such as __init__
  return isName ? asText(raw) : `<${tag}>${inline(tokens)}</${tag}>`;
}

/** Telegram finds bare addresses by itself. */
function link({ raw, href, text, tokens }: Tokens.Link | Tokens.Image): string {
  if (!/^!?\[/.test(raw)) return asText(raw.replace(/^<(.*)>$/, "$1"));
  if (!LINKABLE.test(href)) return asText(raw);
  return `<a href="${asText(href)}">${text.trim() ? inline(tokens) : asText(href)}</a>`;
}
