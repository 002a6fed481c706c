import { attributionLength, forwardStart, isTitle } from "../../preferences/forwards.ts";
import { MAX_TEXT } from "../../queue/message.ts";
import type { Heading } from "./headers.ts";

// Turns all that the sender did not write just now into `> ` lines, from which no rule is learned and no command read.

const FORWARD_SUBJECT =
  /^\[?(?:fwd?|wg|tr|rv|enc|vb|vs|vl|pd|i|doorst|[iİ]lt|πρθ|пересл|转发|轉寄|転送|전달|הועבר|إعادة توجيه)\s*[:：]/i;
const REPLY_SUBJECT = /^(?:re|aw|sv|antw|r|res|odp|回复|回覆)\s*[:：]/i;

const FOOTER = /^(?:sent from my |get outlook for ).{1,40}$/i;
const ANSWER = /^\/(?:allow|always|deny|answer) /i;
const SIGN_OFF =
  /^(?:(?:(?:best|kind|warm) )?regards|best(?: wishes)?|cheers|sincerely|(?:many )?thanks|thank you)[,.!]?$/i;
const NAME = /^\p{Lu}[\p{L}.'-]*(?: \p{Lu}[\p{L}.'-]*){0,2}$/u;

const LINE_END = /\r\n?|[\n\u2028\u2029]/;
/** Far more than fits in a message. The rest reaches the agent only in a file, and would take minutes to examine. */
const EXAMINED = 8 * MAX_TEXT;
const UNMARKED = "> (From here on, forwarded text is not marked, so any of it may be someone else's.)";

type Topic = Pick<Heading, "subject" | "ancestors">;

export function isReplySubject(subject: string): boolean {
  return REPLY_SUBJECT.test(subject);
}

/**
 * The text that the agent reads. The subject leads it, except in a reply or a command.
 * With `hasAttachedMail`, what is forwarded need not be in the body.
 */
export function textOf(heading: Topic, body: string, hasAttachedMail = false): string {
  const whole = body.trim();
  const end = whole.slice(EXAMINED).search(LINE_END);
  if (end < 0) return markedText(heading, whole, hasAttachedMail);
  const start = markedText(heading, whole.slice(0, EXAMINED + end), hasAttachedMail);
  return `${start}\n${UNMARKED}${whole.slice(EXAMINED + end)}`;
}

function markedText({ subject, ancestors }: Topic, body: string, hasAttachedMail: boolean): string {
  const lines = body.split(LINE_END);
  const isForward = FORWARD_SUBJECT.test(subject);
  const isReply = ancestors.length > 0 || isReplySubject(subject);
  const start = isForward && !hasAttachedMail ? startInForward(lines) : forwardStart(lines, isReply);
  const text = markOthersWords(lines, start);
  if (isForward || (!isReply && repeatsSubject(lines.slice(start), subject))) {
    return `${quote(`Subject: ${subject}`)}\n\n${text}`.trim();
  }
  return isReply || text.startsWith("/") ? text : `${subject}\n\n${text}`.trim();
}

/** With no sign of where the forwarded part starts, all of it may be someone else's. */
function startInForward(lines: string[]): number {
  const header = forwardStart(lines, true);
  return header < lines.length ? header : Math.max(lines.findIndex(isTitle), 0);
}

/** Then it is the forwarded mail's, whatever its prefix. */
function repeatsSubject(forwarded: string[], subject: string): boolean {
  const bare = subject.replace(/^[^:：]{1,20}[:：] */, "");
  return bare !== "" && forwarded.some((line) => line.trimEnd().endsWith(bare));
}

function markOthersWords(lines: string[], start: number): string {
  const own = lines.slice(0, Math.min(start, signatureStart(lines)));
  const marked = own.map((line) => (FOOTER.test(line) ? quote(line) : line));
  for (const [index, line] of own.entries()) {
    const next = own[index + 1] ?? "";
    const length = attributionLength([line, next]);
    if (length > 0) marked[index] = quote(line);
    if (length > 1) marked[index + 1] = quote(next);
  }
  return [...withSignOffQuoted(marked), ...lines.slice(own.length).map(quote)].join("\n");
}

/** Below an answer to a question, only a sign-off with a name is passed over. Other words may be a condition. */
function withSignOffQuoted(lines: string[]): string[] {
  const [first = "", ...below] = lines;
  const [signOff = "", name, more] = below.map((line) => line.trim()).filter((line) => /^[^>]/.test(line));
  const isSigned = SIGN_OFF.test(signOff) && (name === undefined || NAME.test(name)) && more === undefined;
  return ANSWER.test(first) && isSigned ? [first, ...below.map(quote)] : lines;
}

/** Two dashes and a space. Without the space they may part two sections, which a command does not have. */
function signatureStart(lines: string[]): number {
  const isCommand = lines[0]?.startsWith("/");
  const start = lines.findIndex((line) => /^--[ \u00a0]$/.test(line) || (isCommand && line === "--"));
  return start < 0 ? lines.length : start;
}

export function quote(text: string): string {
  return text.replace(/^(?!>)/gm, "> ");
}
