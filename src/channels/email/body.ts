import { compile, type HtmlToTextOptions } from "html-to-text";
import type { Email } from "postal-mime";
import { decodeDocument, MIB } from "../../system/text.ts";

const MAX_HTML = 2 * MIB;
/** The converter's time grows with the square of the number of tags, and with each line that it has to indent. */
const MOST_TAGS_AND_LINES = 40_000;
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];
const STRIKES = ["del", "s", "strike", 'span[style*="line-through"]', 'font[style*="line-through"]'];
const HAS_STRIKE = /<(?:del|s|strike)[\s>]|<(?:span|font)\s[^<>]*line-through/i;
const CUT = "\n\n> (The rest is left out, since the HTML is over the limit of 2 MiB, or of 40,000 tags and lines.)";

const AS_TEXT: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 100 },
  formatters: {
    // An emoji may be an image.
    description: (image, _walk, builder) => builder.addInline(image.attribs?.alt ?? ""),
  },
  selectors: [
    { selector: "a", options: { hideLinkHrefIfSameAsText: true, pathRewrite: absoluteLink } },
    { selector: "img", format: "description" },
    { selector: "tr", format: "block" },
    { selector: "td", format: "block" },
    { selector: "th", format: "block" },
    { selector: ".yahoo_quoted", format: "blockquote" },
    { selector: ".gmail_signature", format: "blockquote" },
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
    ...STRIKES.map((selector) => ({ selector, format: "inlineSurround", options: { prefix: "~~", suffix: "~~" } })),
  ],
};

const convert: (html: string, metadata: { base?: string }) => string = compile(AS_TEXT);

/** The plain text, unless only the HTML shows what is quoted or struck out. */
export function bodyOf({ text = "", html = "" }: Pick<Email, "text" | "html">): string {
  const [quotesInText, quotesInHtml] = [/^>/m.test(text), /<blockquote/i.test(html)];
  // A strike is not worth losing the marks of a quotation.
  const htmlShowsMore = quotesInText === quotesInHtml ? HAS_STRIKE.test(html) : quotesInHtml;
  return mendWindows1252(text.trim() && !htmlShowsMore ? text : htmlAsText(html));
}

/** With a `base`, relative links are made whole. */
export function htmlAsText(html: string, base?: string): string {
  // One pasted picture can be larger than the limit.
  const lean = html.replace(/;base64,[\w+/=\s]+/g, "");
  const start = withinLimits(lean);
  return convert(start, { base }) + (start.length < lean.length ? CUT : "");
}

function withinLimits(html: string): string {
  const start = html.slice(0, MAX_HTML);
  let count = 0;
  for (const { index } of start.matchAll(/<|\r?\n/g)) {
    if (++count > MOST_TAGS_AND_LINES) return start.slice(0, index);
  }
  return start;
}

function absoluteLink(link: string, { base }: { base?: string }): string {
  // The library has taken "mailto:" off by now.
  const isWhole = URL.canParse(link) || /^[^/]+@/.test(link);
  return base && !isWhole && URL.canParse(link, base) ? new URL(link, base).href : link;
}

/** Some versions of Node decode it as Latin-1, which has control characters in place of € and curly quotes. */
function mendWindows1252(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (character) => decodeDocument(Buffer.from(character, "latin1")));
}
