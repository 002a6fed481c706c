import type { APIMessage } from "@discordjs/core/http-only";
import type { Attachment, Message } from "../../queue/message.ts";
import { formatTime } from "../../system/time.ts";
import { missingAttachment } from "../attachments.ts";
import type { Pieces } from "../pieces/joiner.ts";
import { cutOf, joinWords, type Piece } from "../pieces/rule.ts";
import { paragraphs } from "../text.ts";
import { type Place, timeOf } from "./address.ts";
import { type File, fetchFile, filesIn } from "./files.ts";
import type { Listener } from "./listener.ts";
import { contextOf, forwardsIn, wordsOf } from "./text.ts";

const LONGEST_TEXT = 2000;

/** What is stored of a message until it is admitted. */
export interface Content {
  words: string;
  files: File[];
  /** The message that it replies to. */
  answered?: { id?: string; words: string; files: File[] };
  group: boolean;
  isAddressed: boolean;
}

/** `names` are the ids by which the bot is mentioned: its own, and its role's. */
export function pieceOf(message: APIMessage, { conversation, group }: Place, names: string[]): Piece<Content> {
  const words = wordsOf({ ...message, content: withoutAddress(message.content, names) });
  const files = filesIn(message, { isOwn: true });
  const answered = answeredBy(message);
  const kind = kindOf(message, words, files);
  return {
    id: message.id,
    conversation,
    chat: conversation,
    sender: message.author.id,
    time: timeOf(message.id),
    kind,
    cut: kind === "words" ? cutOf(message.content, LONGEST_TEXT) : undefined,
    hasDownloads: files.length > 0 || Boolean(answered?.files.length),
    content: { words, files, answered, group, isAddressed: !group || addresses(message, names) },
  };
}

export function addresses({ mentions, mention_roles, referenced_message }: APIMessage, names: string[]): boolean {
  const named = [...mentions.map(({ id }) => id), ...mention_roles, referenced_message?.author.id];
  return names.some((name) => named.includes(name));
}

/** `@bot /status` is a command too. */
function withoutAddress(text: string, names: string[]): string {
  const [address = "", id = ""] = /^<@[!&]?(\d+)>[,:]?\s+/.exec(text) ?? [];
  return names.includes(id) ? text.slice(address.length) : text;
}

function answeredBy(message: APIMessage): Content["answered"] {
  const { referenced_message: answered } = message;
  if (answered === undefined || forwardsIn(message).length > 0) return undefined;
  return { id: answered?.id, words: contextOf(message), files: filesIn(answered ?? {}, { isOwn: false }) };
}

function kindOf(message: APIMessage, words: string, files: File[]): Piece["kind"] {
  if (forwardsIn(message).length > 0) return "forward";
  if (files.length === 0) return "words";
  return words ? "captioned" : "file";
}

/** The message of a send. In a group, one piece that addresses the bot speaks for all. */
export async function messageOf(listener: Listener, pieces: Pieces<Content>): Promise<Message | undefined> {
  const contents = pieces.map(({ content }) => content);
  if (!contents.some(({ isAddressed }) => isAddressed)) return undefined;
  const answered = contents.find((one) => one.answered)?.answered;
  const words = joinWords(pieces, (piece) => piece.content.words);
  const attachments: Attachment[] = [];
  for (const file of contents.flatMap(({ files }) => files)) attachments.push(await fetchFile(listener, file));
  if (!words && attachments.length === 0) {
    attachments.push(missingAttachment({}, "not saved: Discord did not show the bot what this message contains"));
  }
  for (const file of answered?.files ?? []) attachments.push({ ...(await fetchFile(listener, file)), quoted: true });

  const [{ id, conversation, sender, time, content }] = pieces;
  return {
    id,
    conversation,
    sender,
    time: formatTime(time),
    text: paragraphs([words, answered?.words ?? ""]),
    ...(content.group && { group: true }),
    ...(answered?.id && { reply_to: answered.id }),
    ...(attachments.length > 0 && { attachments }),
  };
}
