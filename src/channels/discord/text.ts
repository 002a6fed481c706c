import type { APIEmbed, APIMessage, APIPoll } from "@discordjs/core/http-only";
import { shorten } from "../../system/text.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { lines, quoted } from "../text.ts";

const LONGEST_CONTEXT = 1000;
/** A block of code, or a quote that runs to the end of the message. */
const PASTED = /```(?:[\w+#-]*\n)?([\s\S]+?)\n?```|^>>> ([\s\S]*)/m;

/** A message, or the copy of one that a forward carries. */
export type Shown = Partial<APIMessage>;

/** A message's words. Those of a forward are quoted whole. */
export function wordsOf(message: APIMessage): string {
  return lines([withPastesQuoted(typedIn(message)), ...untypedIn(message), quoted(forwardedIn(message))]);
}

/** What the message replies to, as a quote. */
export function contextOf({ referenced_message: answered }: APIMessage): string {
  if (answered === null) return quoted("In reply to a message that was deleted.");
  const words = answered ? allWordsOf(answered) : "";
  return words && quoted(`In reply to:\n${shorten(words, LONGEST_CONTEXT)}`);
}

export function forwardsIn({ message_snapshots: snapshots = [] }: Shown): Shown[] {
  return snapshots.map(({ message }) => message);
}

/** Discord does not tell who wrote it. */
function forwardedIn(message: Shown): string {
  return lines(forwardsIn(message).map((one) => lines(["Forwarded:", allWordsOf(one)])));
}

/** With the embeds, in which bots write. Those of a person's own message only preview its links. */
function allWordsOf(message: Shown): string {
  const { embeds = [] } = message;
  return lines([typedIn(message), ...untypedIn(message), ...embeds.map(embedWords), forwardedIn(message)]);
}

/** As a reader sees it. */
function typedIn({ content = "", mentions = [] }: Shown): string {
  const nameOf = (id: string) => mentions.find((user) => user.id === id)?.username ?? id;
  return content
    .replace(/<@!?(\d+)>/g, (_, id) => `@${nameOf(id)}`)
    .replace(/<a?(:\w+:)\d+>/g, "$1")
    .replace(/<t:(-?\d{1,11})(?::\w)?>/g, (_, seconds) => formatTime(seconds * SECOND));
}

function untypedIn({ sticker_items: stickers = [], poll }: Shown): string[] {
  return [...stickers.map(({ name }) => `(a sticker: ${name})`), ...(poll ? [pollWords(poll)] : [])];
}

function pollWords({ question, answers }: APIPoll): string {
  return lines([`Poll: ${question.text}`, ...answers.map(({ poll_media }) => `- ${poll_media.text}`)]);
}

function embedWords({ author, title, url, description, fields = [], footer }: APIEmbed): string {
  const pairs = fields.map(({ name, value }) => `${name}: ${value}`);
  return lines([author?.name, title, url, description, ...pairs, footer?.text]);
}

function withPastesQuoted(text: string): string {
  const match = PASTED.exec(text);
  if (!match) return text;
  const [whole, code, quote = ""] = match;
  const before = text.slice(0, match.index).replace(/\n$/, "");
  const after = text.slice(match.index + whole.length).replace(/^\n/, "");
  return lines([before, quoted(code ?? quote), withPastesQuoted(after)]);
}
