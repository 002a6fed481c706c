import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import { sha256 } from "../../system/ids.ts";

import type { Part, SendResult, Upload } from "../channel.ts";
import { toPlain } from "../markdown/plain.ts";
import { destinationOf } from "../parts.ts";
import { titleLine } from "../text.ts";
import { type Context, domainOf, loginTo, passwordOf } from "./account.ts";
import { htmlOf } from "./html.ts";
import { isReplySubject } from "./quoting.ts";
import { submit } from "./smtp.ts";
import { addressIn, conversationOf, loadThread, type Thread, touchThread } from "./threads.ts";

const LONGEST_SUBJECT = 70;

/** One mail, however long. */
export const split = (text: string) => [text];
export const attachesToPart = true;

/** To one person. Reply-To and Cc are never followed. */
export async function sendPart(context: Context, part: Part, signal: AbortSignal): Promise<SendResult> {
  const { settings } = context;
  const { address: from, allow } = settings;
  const to = destinationOf(addressIn(part.conversation), settings);
  if (!allow.includes(to) && to !== settings.default) {
    return { failure: { kind: "final", error: "mail goes only to an address in allow or default; add it there" } };
  }
  const thread = loadThread(context, part.conversation, part.reply_to);
  touchThread(context, part.conversation);
  const messageId = `<${sha256(`${context.brain.root} ${part.delivery}`).slice(0, 32)}@${domainOf(from)}>`;
  const text = toPlain(part.text);
  const mail = new MailComposer({
    from,
    to,
    messageId,
    subject: subjectOf(thread, text),
    inReplyTo: thread.references.at(-1),
    references: thread.references,
    headers: {
      "Auto-Submitted": part.reply_to ? "auto-replied" : "auto-generated",
      "X-Auto-Response-Suppress": "All",
    },
    text,
    html: htmlOf(part.text),
    attachments: part.uploads?.map(attachmentOf),
  }).compile();
  const source = () => mail.createReadStream();

  const failure = await submit(loginTo("smtp", settings, passwordOf(context)), signal, { from, to, source });
  if (failure) return { failure };
  return { receipt: { id: messageId, conversation: conversationOf(to, [...thread.references, messageId]) } };
}

/** In Base64, so that no server changes the ends of its lines. */
function attachmentOf({ name, type, read }: Upload) {
  const content = Readable.from(readLater(read), { objectMode: false });
  return {
    filename: name,
    content,
    contentType: type,
    contentDisposition: "attachment",
    contentTransferEncoding: "base64",
  } as const;
}

/** A file stays closed unless the server agrees to take the mail. */
async function* readLater(read: Upload["read"]) {
  yield* read();
}

/** A new thread is named after its first line. */
function subjectOf({ subject, references }: Thread, text: string): string {
  if (subject) return isReplySubject(subject) ? subject : `Re: ${subject}`;
  const [firstLine = ""] = text.replace(/^[\s>]+/, "").split("\n", 1);
  const title = titleLine(firstLine, LONGEST_SUBJECT);
  return references.length > 0 ? `Re: ${title}` : title;
}
