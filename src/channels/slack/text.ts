import { MAX_TEXT } from "../../queue/message.ts";
import { longerThan, shorten } from "../../system/text.ts";
import { quoted } from "../marks.ts";
import { blockText, partBlocks, plainText, spelledOut } from "./blocks.ts";
import { attachmentsOf, type Content, type SlackAttachment, type SlackFile } from "./post.ts";

// A message's words, with all that the sender did not type as `> ` lines, which teach nothing and command nothing.

/** Left free of a message's limit, for the notes that say what was cut. */
export const ROOM_FOR_NOTES = 500;

const joined = (parts: (string | undefined)[], gap = "\n") => parts.filter(Boolean).join(gap);
const fileLines = (files: SlackFile[]) => files.map(({ name }) => `(file: ${name || "unnamed"})`);

/** The sender's words, then what they pasted or shared. */
export function textOf(post: Content, bot: string | undefined): string {
  const own = ownWords(post, bot);
  const added = [blockText(partBlocks(post.blocks).others), ...attachmentsOf(post).map(attachmentText)];
  return joined([own, shortenQuote(joined(added.map(quoted), "\n\n"), MAX_TEXT - ROOM_FOR_NOTES - own.length)], "\n\n");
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
  return joined([bodyText(message.text, message.blocks), ...attached, ...fileLines(message.files)]);
}

/** Beside an app's blocks, `text` is what a notification shows, which often repeats them. */
function bodyText(text: string, blocks: unknown[]): string {
  if (!text) return blockText(blocks);
  const [words, more] = [plainText(text), blockText(partBlocks(blocks).others)];
  return more.includes(words) ? more : joined([words, more]);
}

function attachmentText(attachment: SlackAttachment): string {
  const { pretext = "", title = "", title_link, text = "", fields, footer = "", fallback = "" } = attachment;
  const words = joined([
    plainText(pretext),
    title_link ? spelledOut(title_link, plainText(title)) : plainText(title),
    bodyText(text, [...attachment.blocks, ...attachment.message_blocks]),
    ...fields.map((field) => plainText(joined([field.title, field.value], ": "))),
  ]);
  const standIn = attachment.is_share || attachment.is_msg_unfurl ? "(a forwarded message)" : "";
  const body = words || plainText(fallback) || standIn;
  return joined([attachment.author_name, body, plainText(footer), ...fileLines(attachment.files)]);
}

/** Cuts a quotation to about `limit` characters, and says so. */
export function shortenQuote(quotation: string, limit: number): string {
  const room = Math.max(limit, 3);
  if (!longerThan(quotation, room)) return quotation;
  // A cut right after a line's end would leave the ellipsis outside the quotation.
  const kept = shorten(quotation, room).replace(/\n…$/, "");
  return `${kept}\n> (The rest is left out, since it is too long.)`;
}
