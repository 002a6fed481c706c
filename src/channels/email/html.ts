import { Marked } from "marked";

const LINKABLE = /^(?:https?|mailto):/i;

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

// A mail client would fetch any image that a steered model named, so images and raw HTML stay text.
const markdown = new Marked({
  breaks: true,
  renderer: {
    html: ({ raw }) => escaped(raw),
    image: ({ raw }) => escaped(raw),
    link: ({ href, raw }) => (LINKABLE.test(href) ? false : escaped(raw)),
    // After a tag such as <code>, the parser would pass text through as it is.
    text: (token) => (token.type === "text" && token.escaped ? escaped(token.raw) : false),
  },
});

export function htmlOf(text: string): string {
  return markdown.parse(text, { async: false });
}
