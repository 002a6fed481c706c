import type { Heading } from "./headers.ts";

// Turns all that the sender did not write just now into `> ` lines, which teach nothing and are no part of a command.

const FORWARD_SUBJECT = /^\[?(?:fwd?|wg|tr|rv|enc|vb|vs|i|doorst|转发|轉寄|転送)\s*[:：]/i;
const REPLY_SUBJECT = /^(?:re|aw|sv|antw|r|res|odp|回复|回覆)\s*[:：]/i;

/** Where a forwarded mail or an unmarked history starts, by its shape, so in any language. */
const HANDOVERS = [
  /-{2,} ?[^\s-].{3,60}[^\s-] ?-{2,} *$/,
  /_{10}/,
  /begin forwarded message/,
  /\*?[\p{L} ]{1,20}[:：].{0,300}@.{0,300}(?:\n\*?[\p{L} ]{1,20}[:：].{0,300}){2}/u,
  /from: .*\n(?:sent|date|to|subject): /,
  /on .{1,200}(?:\n(?!on ).{0,200})?\bwrote: *$(?!\s*>)/,
];
const HANDOVER = new RegExp(`^ {0,8}(?:${HANDOVERS.map(({ source }) => source).join("|")})`, "imu");

/** "On Monday at 9, … wrote:" above a quotation, perhaps wrapped. The sender may go on below the quotation. */
const ATTRIBUTION =
  /^(?:on .{1,200}\n(?!on ).{0,200}wrote:|(?=.{0,300}\d{1,2}[:.]\d\d|.{0,300}@).{1,300}[:：]) *(?=\n+>)/gim;
const SIGNATURE = /^(?:-- ?$|sent from my .{1,40}$|get outlook for )/im;

export function isReplySubject(subject: string): boolean {
  return REPLY_SUBJECT.test(subject);
}

/** The text that the agent reads. The subject leads it, except in a reply or a command. */
export function textOf({ subject, ancestors }: Pick<Heading, "subject" | "ancestors">, body: string): string {
  const lines = body.replace(/\r\n?/g, "\n").trim();
  if (FORWARD_SUBJECT.test(subject)) {
    // With no sign of where the forwarded part starts, all of it may be someone else's.
    const marked = HANDOVER.test(lines) ? markOthersWords(lines) : quote(lines);
    return `${quote(`Subject: ${subject}`)}\n\n${marked}`.trim();
  }
  const text = markOthersWords(lines);
  if (!subject || ancestors.length > 0 || isReplySubject(subject) || text.startsWith("/")) return text;
  return `${subject}\n\n${text}`.trim();
}

function markOthersWords(text: string): string {
  const marked = text.replace(ATTRIBUTION, quote);
  const starts = [HANDOVER, SIGNATURE].map((mark) => marked.search(mark)).filter((index) => index >= 0);
  const end = Math.min(marked.length, ...starts);
  return marked.slice(0, end) + quote(marked.slice(end));
}

function quote(text: string): string {
  return text === "" ? "" : text.replace(/^(?!>)/gm, "> ");
}
