import type { Message } from "grammy/types";
import type { Bot } from "./bot.ts";

// A conversation is `CHAT` or `CHAT:TOPIC`. A message is `BOT:NUMBER`, since a new bot counts from 1 again.
// A press of its button is `BOT:NUMBER:PRESS`.

/** A forum refuses this topic by its number. */
const GENERAL_TOPIC = 1;

export function conversationOf({ chat, is_topic_message, message_thread_id: topic }: Message): string {
  return is_topic_message && topic !== GENERAL_TOPIC ? `${chat.id}:${topic}` : String(chat.id);
}

export function targetOf(conversation: string): { chat_id: string; message_thread_id?: number } {
  const [, chat = conversation, topic = GENERAL_TOPIC] = /^(.+):(\d+)$/.exec(conversation) ?? [];
  return { chat_id: chat, ...(Number(topic) !== GENERAL_TOPIC && { message_thread_id: Number(topic) }) };
}

export function idOf(bot: Bot, { message_id }: Pick<Message, "message_id">): string {
  return `${bot.id}:${message_id}`;
}

/** Undefined for a message that another bot saw. */
export function numberOf(bot: Bot, id: string): number | undefined {
  const [seenBy, number] = id.split(":");
  return seenBy === bot.id ? Number(number) : undefined;
}
