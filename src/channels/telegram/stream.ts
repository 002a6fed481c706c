import type { Message } from "grammy/types";
import { DAY, formatTime, localMinute, MINUTE, parseIsoTime, SECOND } from "../../system/time.ts";
import type { Inbox, Place } from "../channel.ts";
import { conversationOf, idOf } from "./address.ts";
import { type Bot, configuredBot, groupMoved, type Settings, usernameOf } from "./bot.ts";
import { attachmentOf } from "./files.ts";
import { answeredBy, mentionsIn, textOf } from "./text.ts";
import { batchesOf } from "./updates.ts";

const KEPT_BY_TELEGRAM = DAY;
const NOTE_CONTACT_EVERY = 10 * MINUTE;
/** The members of messages that only report an event, such as a pin or a new topic. */
const EVENT =
  /^(new_chat|left_chat|delete_chat|pinned|(general_)?forum_topic|video_chat|message_auto_delete|write_access|chat_background|migrate)_|_created$/;

interface Listener {
  place: Place;
  settings: Settings;
  inbox: Inbox;
  signal: AbortSignal;
  bot: Bot;
  username?: string;
}

export async function stream(place: Place, settings: Settings, inbox: Inbox, signal: AbortSignal): Promise<void> {
  const listener: Listener = { place, settings, inbox, signal, bot: configuredBot(place, settings) };
  let lastContact = parseIsoTime(inbox.cursor);
  for await (const batch of batchesOf(listener.bot, signal)) {
    inbox.connected();
    for (const { message } of batch) if (message) await receive(listener, message);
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

async function receive(listener: Listener, message: Message): Promise<void> {
  const { place, settings, inbox, signal, bot } = listener;
  const group = message.chat.type !== "private";
  const sender = String(message.from?.id);
  if (group && !settings.groups.includes(String(message.chat.id))) return;
  const { migrate_to_chat_id: newId } = message;
  if (newId) inbox.tellOwner(`moved ${newId}`, `I can no longer hear a group, because ${groupMoved(newId)}.`);
  if (!settings.allow.includes(sender) || Object.keys(message).some((key) => EVENT.test(key))) return;

  const identity = { id: idOf(bot, message), conversation: conversationOf(message) };
  if (inbox.hasSeen(identity) || (group && !(await isAddressed(listener, message)))) return;
  const attachment = await attachmentOf(bot, place.brain.root, message, signal);
  const answered = answeredBy(message);
  await inbox.admit({
    ...identity,
    sender,
    time: formatTime(message.date * SECOND),
    text: withoutAddress(textOf(message), listener.username),
    ...(group && { group }),
    ...(answered && { reply_to: idOf(bot, answered) }),
    ...(attachment && { attachments: [attachment] }),
  });
}

async function isAddressed(listener: Listener, message: Message): Promise<boolean> {
  const { bot, signal } = listener;
  const mentions = mentionsIn(message);
  // Asked for only now, so that a private chat never depends on it.
  if (mentions.length > 0) listener.username ??= (await usernameOf(bot, signal)).toLowerCase();
  return mentions.includes(listener.username ?? "") || String(answeredBy(message)?.from?.id) === bot.id;
}

/** `@bot /status` is a command too. */
function withoutAddress(text: string, username: string | undefined): string {
  const [address = "", name] = /^@(\w+)[,:]?\s+/.exec(text) ?? [];
  return name?.toLowerCase() === username ? text.slice(address.length) : text;
}
