import type { Message as TelegramMessage } from "grammy/types";
import type { Attachment, Message } from "../../queue/message.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import type { Pieces } from "../pieces/joiner.ts";
import { cutOf, joinWords, type Piece } from "../pieces/rule.ts";
import { conversationOf, idOf } from "./address.ts";
import type { Bot } from "./bot.ts";
import { type Media, mediaIn, unreadable } from "./media.ts";
import { answeredBy, footnotesOf, wordsOf } from "./text.ts";

const LONGEST_TEXT = 4096;

/** What is stored of a message until it is admitted. */
export interface Content {
  words: string;
  footnotes: string[];
  media: Media[];
  /** That of the message that it replies to. */
  quotedMedia: Media[];
  reply_to?: string;
  group: boolean;
  isAddressed: boolean;
}

interface Addressing {
  isAddressed: boolean;
  /** The bot's, once it is known. */
  username?: string;
}

export function pieceOf(bot: Bot, message: TelegramMessage, { isAddressed, username }: Addressing): Piece<Content> {
  const words = withoutAddress(wordsOf(message), username);
  const found = mediaIn(message);
  const media = words || message.text || found.length > 0 ? found : [unreadable()];
  const answered = answeredBy(message);
  const quotedMedia = mediaIn(answered ?? message.external_reply ?? {});
  const conversation = conversationOf(message);
  const kind = kindOf(message, words, media);
  return {
    id: idOf(bot, message),
    conversation,
    chat: conversation,
    sender: String(message.from?.id),
    time: message.date * SECOND,
    kind,
    album: message.media_group_id,
    cut: kind === "words" ? cutOf(message.text ?? "", LONGEST_TEXT) : undefined,
    hasDownloads: [...media, ...quotedMedia].some((one) => "file_id" in one),
    content: {
      words,
      footnotes: footnotesOf(message),
      media,
      quotedMedia,
      reply_to: answered && idOf(bot, answered),
      group: message.chat.type !== "private",
      isAddressed,
    },
  };
}

function kindOf({ forward_origin }: TelegramMessage, words: string, media: Media[]): Piece["kind"] {
  if (forward_origin) return "forward";
  if (media.length === 0) return "words";
  return words ? "captioned" : "file";
}

/** `@bot /status` is a command too. */
function withoutAddress(text: string, username: string | undefined): string {
  const [address = "", name] = /^@(\w+)[,:]?\s+/.exec(text) ?? [];
  return name?.toLowerCase() === username ? text.slice(address.length) : text;
}

/** The message of a send. In a group, one piece that addresses the bot speaks for all. */
export async function messageOf(
  pieces: Pieces<Content>,
  fetchMedia: (media: Media) => Promise<Attachment>,
): Promise<Message | undefined> {
  const contents = pieces.map(({ content }) => content);
  if (!contents.some(({ isAddressed }) => isAddressed)) return undefined;
  const attachments: Attachment[] = [];
  for (const media of contents.flatMap((content) => content.media)) attachments.push(await fetchMedia(media));
  // Each piece of a reply names the same message.
  const reply = contents.find(({ reply_to, quotedMedia }) => reply_to || quotedMedia.length > 0);
  for (const media of reply?.quotedMedia ?? []) attachments.push({ ...(await fetchMedia(media)), quoted: true });

  const [{ id, conversation, sender, time, content }] = pieces;
  const words = joinWords(pieces, (piece) => piece.content.words);
  const footnotes = new Set(contents.flatMap((one) => one.footnotes));
  return {
    id,
    conversation,
    sender,
    time: formatTime(time),
    text: [words, ...footnotes].filter(Boolean).join("\n\n"),
    ...(content.group && { group: true }),
    ...(reply?.reply_to && { reply_to: reply.reply_to }),
    ...(attachments.length > 0 && { attachments }),
  };
}
