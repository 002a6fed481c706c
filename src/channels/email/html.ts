import { Marked } from "marked";
import { escapeMarkup } from "../../system/text.ts";
import { parseMarkdown } from "../markdown/parse.ts";
import { withAddress } from "../markdown/words.ts";

const escaped = (text: string) => escapeMarkup(text).replaceAll('"', "&quot;");

const markdown = new Marked({
  renderer: {
    // A mail client would fetch any image that a steered model named.
    image: (token) => escaped(withAddress(token)),
    // Mail clients remove form fields.
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    link(token) {
      return `<a href="${escaped(token.href)}">${this.parser.parseInline(token.tokens) || escaped(token.href)}</a>`;
    },
    text: (token) => ("tokens" in token && token.tokens ? false : escaped(token.text).replaceAll("\n", "<br>")),
  },
});

export function htmlOf(text: string): string {
  return markdown.parser(parseMarkdown(text));
}
