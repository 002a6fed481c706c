import { MAX_TEXT } from "../../queue/message.ts";
import { longerThan, shorten } from "../../system/text.ts";
import { lines, paragraphs, quoted } from "../text.ts";
import { blockText, partBlocks, plainText, spelledOut } from "./blocks.ts";
import { attachmentsOf, type Content, type SlackAttachment, type SlackFile } from "./post.ts";

// A message's words, with all that the sender did not type quoted.

/** Left free of a message's limit, for the notes that say what was cut. */
export const ROOM_FOR_NOTES = 500;

const fileLines = (files: SlackFile[]) => files.map(({ name }) => `(file: ${name || "unnamed"})`);

/** The sender's words, then what they pasted or shared. */
export function textOf(post: Content, bot: string | undefined): string {
  const own = ownWords(post, bot);
  const added = [blockText(partBlocks(post.blocks).others), ...attachmentsOf(post).map(attachmentText)];
  const room = MAX_TEXT - ROOM_FOR_NOTES - own.length;
  return paragraphs([own, shortenQuote(paragraphs(added.map(quoted)), room)]);
}

export function isCommand(post: Content, bot: string | undefined): boolean {
  return ownWords(post, bot).startsWith("/");
}

/** Without the mention of `bot`. */
function ownWords({ text, blocks }: Content, bot: string | undefined): string {
  const typed = blockText(partBlocks(blocks).typed);
  if (!text) return typed;
  const own = plainText(text.replace(/<@(\w+)(?:\|[^<>]*)?>/g, (mention, user) => (user === bot ? "" : mention)));
  return withStrikes(own, typed)
    .replace(/^>>> ?([\s\S]*)/m, (_all, rest) => quoted(rest))
    .trim();
}

/** Inside a word, as in Chinese, only the blocks tell a strike from two tildes. */
function withStrikes(text: string, typed: string): string {
  const struck = new Set(typed.match(/~~[^~]+~~/g));
  return text.replace(/(?<!~)~[^~\n]+~(?!~)/g, (pair) => (struck.has(`~${pair}~`) ? `~${pair}~` : pair));
}

/** All that someone sees of a message, for quoting. */
export function wholeText(message: Content): string {
  const attached = attachmentsOf(message).map(attachmentText);
  return lines([bodyText(message.text, message.blocks), ...attached, ...fileLines(message.files)]);
}

/** Beside an app's blocks, `text` is what a notification shows, which often repeats them. */
function bodyText(text: string, blocks: unknown[]): string {
  if (!text) return blockText(blocks);
  const [words, more] = [plainText(text), blockText(partBlocks(blocks).others)];
  return more.includes(words) ? more : lines([words, more]);
}

function attachmentText(attachment: SlackAttachment): string {
  const { pretext = "", title = "", title_link, text = "", fields, footer = "", fallback = "" } = attachment;
  const words = lines([
    plainText(pretext),
    title_link ? spelledOut(title_link, plainText(title)) : plainText(title),
    bodyText(text, [...attachment.blocks, ...attachment.message_blocks]),
    ...fields.map((field) => plainText([field.title, field.value].filter(Boolean).join(": "))),
  ]);
  const standIn = attachment.is_share || attachment.is_msg_unfurl ? "(a forwarded message)" : "";
  const body = words || plainText(fallback) || standIn;
  return lines([attachment.author_name, body, plainText(footer), ...fileLines(attachment.files)]);
}

/** Cuts a quotation to about `limit` characters, and says so. */
export function shortenQuote(quotation: string, limit: number): string {
  const room = Math.max(limit, 3);
  if (!longerThan(quotation, room)) return quotation;
  // A cut right after a line's end would leave the ellipsis outside the quotation.
  const kept = shorten(quotation, room).replace(/\n…$/, "");
  return `${kept}\n> (The rest is left out, since it is too long.)`;
}
