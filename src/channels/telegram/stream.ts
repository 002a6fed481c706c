import type { Message, Update } from "grammy/types";
import { DAY, formatTime, localMinute, MINUTE, parseIsoTime, SECOND } from "../../system/time.ts";
import type { Inbox } from "../channel.ts";
import { offerGroup, tellOfEdit } from "../notices.ts";
import { Joiner } from "../pieces/joiner.ts";
import type { Piece } from "../pieces/rule.ts";
import { conversationOf, idOf } from "./address.ts";
import { type Bot, type Context, configuredBot, groupMoved, type Settings, usernameOf } from "./bot.ts";
import { receivePress } from "./buttons.ts";
import { fetchMedia } from "./files.ts";
import { type Content, messageOf, pieceOf } from "./pieces.ts";
import { answeredBy, mentionsIn } from "./text.ts";
import { batchesOf, FULL_BATCH, withEditsApplied } from "./updates.ts";

const KEPT_BY_TELEGRAM = DAY;
const NOTE_CONTACT_EVERY = 10 * MINUTE;
/** Any message may be the comment on a forward, which comes after it. With our own work, this stays under half a second. */
const WAIT_FOR_MORE = 400;
/** The members of messages that only report an event, such as a pin or a new topic. */
const EVENT =
  /^(new_chat|left_chat|delete_chat|pinned|(general_)?forum_topic|video_chat|message_auto_delete|write_access|chat_background|chat_owner|community_chat|boost|proximity_alert|migrate)_|_(created|deleted|price_changed)$/;

interface Listener {
  context: Context;
  settings: Settings;
  inbox: Inbox;
  signal: AbortSignal;
  bot: Bot;
  username?: string;
}

export async function stream(context: Context, inbox: Inbox, stopping: AbortSignal): Promise<void> {
  const ending = new AbortController();
  const signal = AbortSignal.any([stopping, ending.signal]);
  const { settings } = context;
  const bot = configuredBot(context);
  const downloader = { bot, root: context.brain.root, isSelfHosted: settings.api_url !== undefined, signal };
  const joiner = new Joiner<Content>({
    root: context.brain.root,
    inbox,
    signal,
    waitAfter: () => WAIT_FOR_MORE,
    compose: (pieces) => messageOf(pieces, (media) => fetchMedia(downloader, media)),
    fail: (error) => ending.abort(error),
  });
  await listen({ context, settings, inbox, signal, bot }, joiner).catch((error) => ending.abort(error));
  await joiner.ended();
  // The first failure, of a poll or of a send.
  throw ending.signal.reason;
}

/** Goes on polling while files load and sends wait for their rest. */
async function listen(listener: Listener, joiner: Joiner<Content>): Promise<void> {
  const { bot, inbox, signal } = listener;
  let lastContact = parseIsoTime(inbox.cursor);
  for await (const batch of batchesOf(bot, signal)) {
    inbox.connected();
    const pieces: Piece<Content>[] = [];
    for (const update of withEditsApplied(batch)) {
      if (update.callback_query) await receivePress(listener, update.callback_query);
      const piece = (await takeCode(listener, update)) ? undefined : await receive(listener, update);
      if (piece) pieces.push(piece);
    }
    await joiner.add(pieces, { hasMore: batch.length === FULL_BATCH });
    lastContact = noteContact(inbox, lastContact);
  }
}

/** The cursor is about when Telegram last answered, which tells whether messages can have expired since. */
function noteContact(inbox: Inbox, last: number | undefined): number {
  const now = Date.now();
  if (last !== undefined && Math.abs(now - last) < NOTE_CONTACT_EVERY) return last;
  if (last !== undefined && now - last > KEPT_BY_TELEGRAM) {
    const lost = `between ${localMinute(last)} and ${localMinute(now - KEPT_BY_TELEGRAM)}`;
    const text = `I was away, and Telegram keeps messages for only a day. If you wrote ${lost}, please send it again.`;
    inbox.tellOwner(`gap ${last}`, text);
  }
  inbox.saveCursor(formatTime(now));
  return now;
}

async function takeCode({ bot, inbox }: Listener, { message }: Update): Promise<boolean> {
  if (message?.chat.type !== "private" || !message.from || !message.text) return false;
  const { from, text } = message;
  return inbox.takeCode({
    id: idOf(bot, message),
    conversation: conversationOf(message),
    sender: String(from.id),
    text,
  });
}

async function receive(listener: Listener, update: Update): Promise<Piece<Content> | undefined> {
  const { settings, inbox, bot } = listener;
  const message = update.message ?? update.edited_message;
  if (!message) return undefined;
  const isGroup = message.chat.type !== "private";
  const isAllowed = settings.allow.includes(String(message.from?.id));
  if (isGroup && !settings.groups.includes(String(message.chat.id))) {
    if (isAllowed) await receiveInUnlistedGroup(listener, message);
    return undefined;
  }
  const { migrate_to_chat_id: newId } = message;
  if (newId)
    inbox.tellOwner(`moved ${newId}`, `I no longer get the messages of a group, because ${groupMoved(newId)}.`);
  if (!isAllowed || Object.keys(message).some((key) => EVENT.test(key))) return undefined;

  const isAddressed = !isGroup || (await addressesBot(listener, message));
  const piece = pieceOf(bot, message, { isAddressed, username: listener.username });
  if (update.edited_message) return isAddressed ? receiveEdit(inbox, message, piece) : undefined;
  const command = isAddressed && !piece.album ? inbox.commandIn({ ...piece, text: piece.content.words }) : undefined;
  return { ...piece, command };
}

/** An edit is not run, since the first wording may have been acted on. One that adds a forgotten mention is a first. */
function receiveEdit(inbox: Inbox, message: Message, piece: Piece<Content>): Piece<Content> | undefined {
  // A live location is edited at every step.
  if (message.location) return undefined;
  const isRecent = Date.now() - piece.time < KEPT_BY_TELEGRAM;
  if (piece.content.group && isRecent && !inbox.hasSeen(piece)) return piece;
  tellOfEdit(inbox, piece.sender, `${piece.conversation} ${piece.id}`);
  return undefined;
}

async function receiveInUnlistedGroup(listener: Listener, message: Message): Promise<void> {
  // A group that is not ours must not pause the stream.
  const isAddressed = await addressesBot(listener, message).catch(() => true);
  const mention = { sender: String(message.from?.id), time: message.date * SECOND, group: String(message.chat.id) };
  if (isAddressed) offerGroup(listener.context, listener.inbox, mention);
}

async function addressesBot(listener: Listener, message: Message): Promise<boolean> {
  const { bot, signal } = listener;
  const mentions = mentionsIn(message);
  // Asked for only now, so that a private chat never depends on it.
  if (mentions.length > 0) listener.username ??= (await usernameOf(bot, signal)).toLowerCase();
  return mentions.includes(listener.username ?? "") || String(answeredBy(message)?.from?.id) === bot.id;
}
