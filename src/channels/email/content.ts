import { convert, type HtmlToTextOptions } from "html-to-text";
import PostalMime, { type Email } from "postal-mime";
import { MAX_TEXT } from "../../queue/message.ts";
import { decodeDocument, longerThan, MIB, plural, shorten } from "../../system/text.ts";
import { type Attachment, MOST_ATTACHMENTS, missingAttachment, saveAttachment } from "../attachments.ts";
import type { Heading } from "./headers.ts";
import { textOf } from "./quoting.ts";

/** Room for the largest attachment in Base64, and some more. */
export const MAX_MAIL = 40 * MIB;

const MAX_HTML = 2 * MIB;
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];
const AS_TEXT: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 100 },
  selectors: [
    { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
    { selector: "img", format: "skip" },
    { selector: "tr", format: "block" },
    { selector: "td", format: "block" },
    { selector: "th", format: "block" },
    { selector: ".yahoo_quoted", format: "blockquote" },
    { selector: ".gmail_signature", format: "blockquote" },
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
  ],
};

interface Content {
  text: string;
  attachments: Attachment[];
}

/** Any bytes yield a message. What cannot be read, or does not fit, is an attachment of it. */
export async function readContent(root: string, heading: Heading, source: Buffer): Promise<Content> {
  const mail = await PostalMime.parse(source, { forceRfc822Attachments: true }).catch(() => undefined);
  if (!mail) {
    const whole = saveAttachment(root, { name: "unreadable.eml", type: "message/rfc822" }, source);
    return { text: textOf(heading, ""), attachments: [whole] };
  }
  const text = textOf(heading, mendWindows1252(bodyOf(mail)));
  const attachments = saveFiles(root, mail, source.length >= MAX_MAIL);
  if (!longerThan(text, MAX_TEXT)) return { text, attachments };
  const whole = saveAttachment(root, { name: "whole-text.txt", type: "text/plain" }, Buffer.from(text));
  return { text: shorten(text, MAX_TEXT / 2), attachments: [...attachments, whole] };
}

/** The plain text, unless only the HTML shows what is quoted. */
function bodyOf({ text = "", html = "" }: Email): string {
  const hidesQuotes = /<blockquote/i.test(html) && !/^>/m.test(text);
  return text.trim() && !hidesQuotes ? text : convert(html.slice(0, MAX_HTML), AS_TEXT);
}

/** Some versions of Node decode it as Latin-1, which has control characters in place of € and curly quotes. */
function mendWindows1252(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (character) => decodeDocument(Buffer.from(character, "latin1")));
}

function saveFiles(root: string, { attachments }: Email, isCutShort: boolean): Attachment[] {
  const whole = isCutShort ? attachments.slice(0, -1) : attachments;
  const files = whole.slice(0, MOST_ATTACHMENTS).map(({ filename, mimeType, content }) => {
    const bytes = typeof content === "string" ? Buffer.from(content) : new Uint8Array(content);
    return saveAttachment(root, { name: filename ?? undefined, type: mimeType }, bytes);
  });
  if (whole.length > MOST_ATTACHMENTS) {
    const name = plural(whole.length - MOST_ATTACHMENTS, "more file");
    files.push(missingAttachment({ name }, `not saved: the limit is ${MOST_ATTACHMENTS} files a message`));
  }
  if (isCutShort) {
    const label = { name: attachments.at(-1)?.filename ?? undefined, type: attachments.at(-1)?.mimeType };
    files.push(missingAttachment(label, "not saved, nor anything after it: the mail is over the limit of 40 MiB"));
  }
  return files;
}
