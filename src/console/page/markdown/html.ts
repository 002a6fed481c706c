import { Parser, Renderer, type RendererExtensionFunction, type Token, type Tokens } from "marked";
import { parseMarkdown } from "../../../channels/markdown/parse.ts";
import { OF_MESSAGES, OF_NOTES } from "../../markdown/dialects.ts";
import { walk } from "../../markdown/walk.ts";
import { calloutHtml } from "./callouts.ts";
import { Footnotes } from "./footnotes.ts";
import { type LinkedNote, Links } from "./links.ts";
import { element, escapeHtml, tagLink } from "./tags.ts";

/** Obsidian counts any character in a task's box as done. */
const OTHER_TASK = /^\[[^\]\s]\] /;
const MOST_GROWTH = 50_000;

/** The HTML of each block of a message or a note. Its first heading gets `level`. */
export function blocksOf(source: string | LinkedNote, level: number): string[] {
  const [text, note] = typeof source === "string" ? [source] : [source.text, source];
  try {
    const tokens = parseMarkdown(text, note ? OF_NOTES : OF_MESSAGES);
    if (growthOf(tokens) <= text.length + MOST_GROWTH) return new HtmlRenderer(tokens, level, note).blocks();
  } catch {
    // It nests deeper than the stack.
  }
  return [element("p", { class: "md-plain" }, escapeHtml(text))];
}

/** A short text can name a long address many times, or leave most cells of a table to be filled in. */
function growthOf(tokens: Token[]): number {
  let growth = 0;
  walk(tokens, (token) => {
    if (token.type === "link" || token.type === "image") growth += token.href.length;
    if (token.type === "table") growth += token.header.length * token.rows.length;
  });
  return growth;
}

/** Tokens come from `parseMarkdown`, so none is raw HTML, and their entities are decoded. */
class HtmlRenderer extends Renderer {
  readonly #tokens: Token[];
  readonly #level: number;
  readonly #isNote: boolean;
  readonly #links: Links;
  readonly #footnotes: Footnotes;
  /** The depths, as written, of the headings above this place. */
  #outline: number[] = [];

  constructor(tokens: Token[], level: number, note: LinkedNote | undefined) {
    super();
    this.#tokens = tokens;
    this.#level = level;
    this.#isNote = note !== undefined;
    this.#links = new Links(note, (embedded) => blocksOf(embedded, level + this.#outline.length).join(""));
    this.#footnotes = new Footnotes(tokens);
    this.parser = new Parser({ renderer: this, extensions: { renderers: this.#added(), childTokens: {} } });
  }

  blocks(): string[] {
    const blocks = this.#tokens.map((token) => this.parser.parse([token]));
    const footnotes = this.#footnotes.list(({ type, tokens = [] }: Tokens.Generic) =>
      type === "footnote" ? this.parser.parse(tokens) : this.parser.parseInline(tokens),
    );
    return [...blocks, footnotes].filter(Boolean);
  }

  #added(): Record<string, RendererExtensionFunction> {
    return {
      wikilink: ({ target, label, isEmbed }) => this.#links.wikilink({ target, label, isEmbed }),
      callout: ({ kind, fold, tokens = [] }) =>
        calloutHtml(kind, fold, this.parser.parseInline(tokens.slice(0, 1)), this.parser.parse(tokens.slice(1))),
      footnote: () => "",
      footnoteRef: ({ label }) => this.#footnotes.referenceTo(label),
      inlineFootnote: (token) => this.#footnotes.reference(token),
      highlight: ({ tokens = [] }) => element("mark", { class: "md-highlight" }, this.parser.parseInline(tokens)),
      tag: ({ name }) => tagLink(name),
      blockId: ({ id }) => element("span", { "data-block": id.toLowerCase() }, ""),
      formula: ({ raw }) => element("code", {}, escapeHtml(raw)),
    };
  }

  override text(token: Tokens.Text | Tokens.Escape): string {
    if ("tokens" in token && token.tokens) return this.parser.parseInline(token.tokens);
    return escapeHtml(token.text).replaceAll("\n", "<br>");
  }

  /** A browser would end a `p` at an embedded note. */
  override paragraph({ tokens }: Tokens.Paragraph): string {
    const content = this.parser.parseInline(tokens);
    return element(content.includes("<div") ? "div" : "p", {}, content);
  }

  /** It looks as it was written, and its level skips none for a screen reader. */
  override heading({ depth, tokens, text }: Tokens.Heading): string {
    this.#outline = [...this.#outline.filter((above) => above < depth), depth];
    const level = Math.min(6, this.#level + this.#outline.length - 1);
    const content = this.parser.parseInline(tokens);
    return content && element(`h${level}`, { class: `md-h${depth}`, "data-heading": text }, content);
  }

  override code({ text, lang }: Tokens.Code): string {
    const language = element("span", {}, escapeHtml(lang?.split(/\s/)[0] ?? ""));
    const code = element("pre", { tabindex: 0 }, element("code", {}, escapeHtml(text)));
    return element("div", { class: "md-code" }, element("div", { class: "md-code-bar" }, language) + code);
  }

  override table(table: Tokens.Table): string {
    return element("div", { class: "md-table", tabindex: 0 }, super.table(table));
  }

  override listitem(item: Tokens.ListItem): string {
    const content = this.parser.parse(item.tokens);
    if (item.task) return element("li", { class: item.checked ? "md-task md-done" : "md-task" }, content);
    if (!this.#isNote || !OTHER_TASK.test(item.text)) return element("li", {}, content);
    return element("li", { class: "md-task" }, content.replace(/\[[^\]]+\] /, this.checkbox({ checked: true })));
  }

  override checkbox({ checked }: Pick<Tokens.Checkbox, "checked">): string {
    const attributes = { role: "img", "aria-label": checked ? "Done:" : "To do:" };
    return element("span", { class: checked ? "md-box md-checked" : "md-box", ...attributes }, "");
  }

  override link({ href, tokens }: Tokens.Link): string {
    // A link cannot hold another, such as the one that stands for a remote image.
    return this.#links.link(href, this.parser.parseInline(tokens).replace(/<\/?a\b[^>]*>/g, ""));
  }

  override image(image: Tokens.Image): string {
    return this.#links.image(image);
  }
}
