import type { CallbackQuery, InlineKeyboardMarkup, Message } from "grammy/types";
import type { Outgoing } from "../../queue/message.ts";
import type { Inbox } from "../channel.ts";
import { ONLY_OWNERS_ANSWER } from "../notices.ts";
import { admitPress, type Press } from "../press.ts";
import { conversationOf, idOf } from "./address.ts";
import { type Bot, grammySignal, type Settings } from "./bot.ts";

/** A phone cuts off the labels of a row that is longer. */
const LONGEST_ROW = 24;

interface Receiver {
  settings: Settings;
  inbox: Inbox;
  signal: AbortSignal;
  bot: Bot;
}

export function keyboardOf(buttons: Outgoing["buttons"] = []): InlineKeyboardMarkup | undefined {
  if (buttons.length === 0) return undefined;
  const keys = buttons.map(({ label, command }) => ({ text: label, callback_data: command }));
  const fitsOneRow = buttons.map(({ label }) => label).join("").length <= LONGEST_ROW;
  return { inline_keyboard: fitsOneRow ? [keys] : keys.map((key) => [key]) };
}

/** Resolves once the press is on disk. What the presser then sees is best effort, and holds up no poll. */
export async function receivePress(receiver: Receiver, query: CallbackQuery): Promise<void> {
  const { inbox, bot } = receiver;
  const signal = grammySignal(receiver.signal);
  const press = pressIn(receiver, query);
  const isAdmitted = press !== undefined && (await admitPress(inbox, press));
  // Without this, the button spins.
  const text = isAdmitted ? undefined : ONLY_OWNERS_ANSWER;
  bot.api.answerCallbackQuery({ callback_query_id: query.id, text }, signal).catch(() => {});
  // A press in a group answers nothing.
  if (!isAdmitted || press.group || !query.message) return;
  const { chat, message_id } = query.message;
  bot.api.editMessageReplyMarkup({ chat_id: chat.id, message_id }, signal).catch(() => {});
}

function pressIn({ settings, bot }: Receiver, { id, from, message, data }: CallbackQuery): Press | undefined {
  if (!message || !data || !settings.allow.includes(String(from.id))) return undefined;
  const isGroup = message.chat.type !== "private";
  if (isGroup && !settings.groups.includes(String(message.chat.id))) return undefined;
  return {
    // A reply to it is one to the message that has the button.
    id: `${idOf(bot, message)}:${id}`,
    sender: String(from.id),
    conversation: conversationOf(message as Message),
    text: data,
    ...(isGroup && { group: true }),
  };
}
