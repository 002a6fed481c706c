import PostalMime, { type Email, type Attachment as Part } from "postal-mime";
import { MIB, plural } from "../../system/text.ts";
import { type Attachment, MOST_ATTACHMENTS, missingAttachment, saveAttachment } from "../attachments.ts";
import { withinLimit } from "../long-text.ts";
import { bodyOf } from "./body.ts";
import type { Heading } from "./headers.ts";
import { quote, textOf } from "./quoting.ts";

/** Room for the largest attachment in Base64, and some more. */
export const MAX_MAIL = 40 * MIB;

interface Content {
  text: string;
  attachments: Attachment[];
}

const parse = (source: Buffer) => PostalMime.parse(source, { forceRfc822Attachments: true }).catch(() => undefined);
const bytesOf = ({ content }: Part) => Buffer.from(typeof content === "string" ? content : new Uint8Array(content));

/** Any bytes yield a message. What cannot be read, or does not fit, is an attachment of it. */
export async function readContent(root: string, heading: Heading, source: Buffer): Promise<Content> {
  const mail = await parse(source);
  if (!mail) {
    const whole = saveAttachment(root, { name: "unreadable.eml", type: "message/rfc822" }, source);
    return { text: textOf(heading, ""), attachments: [whole] };
  }
  const isCutShort = source.length >= MAX_MAIL;
  const parts = isCutShort ? mail.attachments.slice(0, -1) : mail.attachments;
  const attached = await attachedMails(parts);
  const own = textOf(heading, bodyOf(mail), attached.length > 0);
  const text = [own, ...attached.map(quoteMail)].filter(Boolean).join("\n\n");
  const attachments = saveFiles(root, [...parts, ...attached.flatMap((one) => one.attachments)]);
  if (isCutShort) attachments.push(cutShort(mail.attachments.at(-1)));
  return withinLimit(root, { text, attachments });
}

/** Those that were forwarded as files. They are saved too, but an agent cannot be expected to decode one. */
async function attachedMails(parts: Part[]): Promise<Email[]> {
  const isMail = ({ mimeType, filename }: Part) => mimeType === "message/rfc822" || /\.eml$/i.test(filename ?? "");
  const sources = parts.slice(0, MOST_ATTACHMENTS).filter(isMail).map(bytesOf);
  return (await Promise.all(sources.map(parse))).filter((mail) => mail !== undefined);
}

function quoteMail(mail: Email): string {
  const fields = {
    From: [mail.from?.name, mail.from?.address].join(" ").trim(),
    Date: mail.date,
    Subject: mail.subject,
  };
  const header = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return quote(["Attached mail", ...header, "", bodyOf(mail).replace(/\r\n?/g, "\n").trim()].join("\n"));
}

const labelOf = (part?: Part) => ({ name: part?.filename ?? undefined, type: part?.mimeType });

function saveFiles(root: string, parts: Part[]): Attachment[] {
  const files = parts.slice(0, MOST_ATTACHMENTS).map((part) => saveAttachment(root, labelOf(part), bytesOf(part)));
  if (parts.length > MOST_ATTACHMENTS) {
    const name = plural(parts.length - MOST_ATTACHMENTS, "more file");
    files.push(missingAttachment({ name }, `not saved: the limit is ${MOST_ATTACHMENTS} files a message`));
  }
  return files;
}

function cutShort(last: Part | undefined): Attachment {
  return missingAttachment(labelOf(last), "not saved, nor anything after it: the mail is over the limit of 40 MiB");
}
