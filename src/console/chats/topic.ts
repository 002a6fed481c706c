import { toPlain } from "../../channels/markdown/plain.ts";
import type { HistoryEntry } from "../../queue/history.ts";
import { STOP_WORDS } from "../../search/english.ts";
import { wordsOf } from "../../search/words.ts";
import { longerThan, oneLine, shorten } from "../../system/text.ts";
import { fileNamesOf, textBesideFiles } from "../files/of-entry.ts";
import { wikilinksAsWords } from "../markdown/wikilinks.ts";
import { capitalised } from "../sentences.ts";

// What a message is about, in its own words.

const LONGEST_TOPIC = 60;
const READ_AT_MOST = 400;

const COMMAND = /^\s*\/[\w-]+(@\w+)?(\s|$)/;
const GREETINGS = `hi|hey|hello|hiya|yo|good (?:morning|afternoon|evening)|hallo|moin|guten (?:morgen|tag|abend)|hola|buenos días|\
buenas|bonjour|salut|ciao|olá|oi|hej|hoi|cześć|привет|здравствуйте|مرحبا|שלום|नमस्ते|你好|您好|こんにちは|안녕하세요`;
/** With a name that follows it, as in "Hi Claude,". */
const GREETING = new RegExp(
  `^(?:${GREETINGS})(?:(?: \\p{L}+)?(?:[,!，、！]|\\.(?!\\S))+\\s*|$)|^(?:hi|hey|hiya) `,
  "iu",
);
const POLITE_START = /^(?:(?:ok|okay|thanks|thank you|so)[,.!] |(?:can|could|would) you |please,? )+/i;
const POLITE_END = /,? please[.!?]?$/i;
const FIRST_SENTENCE = /^.{20,}?(?:[?!](?= )|[。？！]|\p{Ll}{2}(?=\. \p{Lu}))/u;
const SMALL_TALK = new Set(
  wordsOf(`${GREETINGS} bye ok okay k yes yeah yep no nope not now sure fine great nice cool perfect right thanks thank thx
  please sorry lol got sounds looks lot alright go going ahead again up today help test testing ping anyone continue
  danke ja nein bitte gracias si merci oui non grazie obrigado спасибо да нет ок 谢谢 ありがとう`),
);

/** Empty for a command, a greeting, a mere yes or thanks, and a message without words. */
export function topicOf(entry: Pick<HistoryEntry, "role" | "text">): string {
  if (COMMAND.test(entry.text)) return "";
  const lines = plainStart(entry).split("\n");
  const isQuoted = (line: string) => line.startsWith(">");
  const quoted = lines.filter(isQuoted).map((line) => line.replace(/^[> ]+(Subject: |\[?Forwarded .*)?/, ""));
  const said = [...lines.filter((line) => !isQuoted(line)), ...quoted].map(withoutOpening).find(saysSomething);
  return said === undefined ? "" : asTitle(said);
}

/** Its start on one line, or else its files. */
export function previewOf(entry: HistoryEntry): string {
  const start = plainStart(entry);
  return shorten(oneLine(entry.role === "assistant" ? wikilinksAsWords(start) : start) || filesInWords(entry), 120);
}

export function filesInWords(entry: HistoryEntry): string {
  return entry.attachments?.some(({ speaker }) => speaker === "sender") ? "Voice note" : fileNamesOf(entry).join(", ");
}

/** An answer is Markdown. What a person wrote stays as typed. */
export function plainText(entry: Pick<HistoryEntry, "role" | "text" | "copies">, length?: number): string {
  const text = length ? shorten(textBesideFiles(entry), length) : textBesideFiles(entry);
  return (entry.role === "assistant" ? toPlain(text) : text).replaceAll("\0", " ");
}

function plainStart(entry: Pick<HistoryEntry, "role" | "text">): string {
  return plainText(entry, READ_AT_MOST);
}

function withoutOpening(line: string): string {
  return oneLine(line).replace(GREETING, "").replace(POLITE_START, "").replace(POLITE_END, "");
}

function saysSomething(line: string): boolean {
  return wordsOf(line).some((word) => /[\p{L}\p{N}]/u.test(word) && !SMALL_TALK.has(word) && !STOP_WORDS.has(word));
}

function asTitle(line: string): string {
  // Not "iPhone", or the name of a file.
  const title = line.replace(/^\p{Ll}+(?=[\s,'’]|$)/u, capitalised);
  if (!longerThan(title, LONGEST_TOPIC)) return title.replace(/(?<!\.)[.:,]$/, "");
  const cut = shorten(title, LONGEST_TOPIC);
  return FIRST_SENTENCE.exec(cut)?.[0] ?? cut.replace(/[,;:]? \S{0,15}…$/, "…");
}
