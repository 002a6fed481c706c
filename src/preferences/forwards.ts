import { BANNERS, DATE_OR_TO, FROM, SENT, SUBJECT, WROTE } from "./forward-words.ts";

// Finds the header with which a mail client starts what someone else wrote. People also write rules, titles between
// dashes and `Key: value` lines, so a shape alone is not enough: it takes a client's words, or a sender and a time.

/** A header's line is read up to here, which bounds the time that any text can take. */
const LONGEST_LINE = 400;
const LONGEST_HEADER = 12;

const RULE = /^(?:_{10,}|-{10,})$/;
const TITLE = /^-{2,} ?([^-](?:.*[^ -])?) ?-{2,}$/;
const FIELD = /^\*{0,2}([\p{L}\p{M}][\p{L}\p{M} -]{0,24})[:：]\*{0,2}(.*)$/u;
const ADDRESS = /[^\s@]@[\w-]+\.\w/;
const NAMED_ADDRESS = /[<[(] ?[^\s@<[(]+@[^\s@]+ ?[>\])]/;
/** An address under one of these keys is someone's details, since no client calls the sender so. */
const CONTACT = /mail|[ck]onta[ck]t|courriel|correo|почта|邮箱|メール/;

const hasTime = (text: string) => /\d[:.]\d\d/.test(text) && /\b(?:\d{4}|\d\d?[./]\d\d?[./]\d\d)\b/.test(text);

interface Field {
  key: string;
  value: string;
}

/** Clients put unseen marks of direction into Hebrew and Arabic headers. */
function tidy(line: string): string {
  const visible = line.slice(0, LONGEST_LINE).replace(/\p{Cf}/gu, "");
  return visible.replace(/\s+/g, " ").trim().toLowerCase();
}

/**
 * The index of the first line that is no longer the sender's, or the number of lines.
 * A mail that `isFollowUp` answers or forwards another, so less will do as a header.
 */
export function forwardStart(written: string[], isFollowUp = false): number {
  const lines = written.map(tidy);
  const start = lines.findIndex((line, index) => {
    if (line === "") return false;
    const next = lines.slice(index, index + 2 * LONGEST_HEADER).filter(Boolean);
    if (isBanner(line)) return true;
    if (RULE.test(line) || TITLE.test(line)) return isHeader(fieldsIn(next.slice(1)), true, isFollowUp);
    const length = attributionLength(next);
    // Below a quotation that is marked as one, the sender may go on.
    return length > 0 ? !next[length]?.startsWith(">") : isHeader(fieldsIn(next), false, isFollowUp);
  });
  return start < 0 ? lines.length : start;
}

/** Words between dashes, as a banner has them in any language. */
export function isTitle(line: string): boolean {
  return TITLE.test(tidy(line));
}

/** How many of the first `lines` say "On Monday at 9:00, … wrote:", which may be wrapped. */
export function attributionLength(lines: string[]): number {
  const [first = "", second = ""] = lines.slice(0, 2).map(tidy);
  if (isAttribution(first)) return 1;
  const isOpening = first.startsWith("on ") || hasTime(first);
  const isRest = !second.startsWith("on ") && !hasTime(second);
  return isOpening && isRest && !first.startsWith(">") && isAttribution(`${first} ${second}`) ? 2 : 0;
}

function isAttribution(line: string): boolean {
  if (!/[:：]$/.test(line) || line.startsWith(">") || /\b(?:i|we) wrote/.test(line)) return false;
  if (/^on .+ wrote ?:$/.test(line)) return true;
  if (WROTE.some((verb) => line.includes(verb))) return hasTime(line) || NAMED_ADDRESS.test(line);
  return hasTime(line) && /@[^\s@]+> ?[:：]$/.test(line);
}

function isBanner(line: string): boolean {
  const [, title = ""] = TITLE.exec(line) ?? [];
  if (title && (isAttribution(`${title}:`) || /(?<!\b(?:i|we)) wrote$/.test(title))) return true;
  return (
    BANNERS.includes(title || line.replace(/ ?[:：]$/, "")) ||
    /^(?:-{2,} ?|begin )(?:forwarded|original) message/.test(line)
  );
}

/** The `Key: value` lines with which `lines` begin. A list of people may run over several. */
function fieldsIn(lines: string[]): Field[] {
  const fields: Field[] = [];
  for (const line of lines.slice(0, LONGEST_HEADER)) {
    const [, key, value = ""] = FIELD.exec(line) ?? [];
    const last = fields.at(-1);
    if (key) fields.push({ key: key.trim(), value });
    else if (last && (ADDRESS.test(line) || last.value.includes(";"))) last.value += line;
    else break;
  }
  return fields;
}

function isHeader(fields: Field[], isSetOff: boolean, isFollowUp: boolean): boolean {
  const isKnown = [FROM, SENT, SUBJECT, DATE_OR_TO].some((keys) => keys.includes(fields[0]?.key ?? ""));
  const sender = fields.find(({ key, value }) => FROM.includes(key) && /\p{L}/u.test(value));
  if (isKnown && sender && isKnownHeader(fields, sender)) return true;
  return hasHeaderShape(fields, isSetOff, isFollowUp);
}

/** From, To and Date alone may be a journey. */
function isKnownHeader(fields: Field[], sender: Field): boolean {
  const has = (keys: string[]) => fields.some(({ key }) => keys.includes(key));
  return has(SENT) || has(SUBJECT) || (has(DATE_OR_TO) && ADDRESS.test(sender.value));
}

/** In a language that is not listed: a sender, a time, a recipient and a subject. */
function hasHeaderShape(fields: Field[], isSetOff: boolean, isFollowUp: boolean): boolean {
  const [first, second] = fields;
  if (!first || !second || fields.length < 3) return false;
  const people = fields.filter(({ key, value }) => ADDRESS.test(value) && !CONTACT.test(key));
  const isDated = fields.some(({ value }) => hasTime(value));
  const isAddressed = people.length > 1 || people.some(({ value }) => NAMED_ADDRESS.test(value));
  if (people[0] === first) return [isDated, isAddressed, isSetOff, isFollowUp].filter(Boolean).length >= 2;
  if (!isSetOff || fields.length < 4) return false;
  // Thunderbird begins with the subject, and Outlook names a colleague without an address.
  return (isDated && people.length > 1) || (isFollowUp && hasTime(second.value));
}
