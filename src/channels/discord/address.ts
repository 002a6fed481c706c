import { type APIChannel, ChannelType } from "@discordjs/core/http-only";
import { type Bot, bounded, type Context, configuredBot } from "./bot.ts";
import { BadAddress } from "./errors.ts";

// A conversation is `USER` for direct messages, and otherwise `CHANNEL` or `CHANNEL:THREAD`.
// A message is known by Discord's own id, and a press of its button as `MESSAGE:PRESS`.

/** An id holds the milliseconds since the start of 2015, above 22 other bits. */
const EPOCH = Date.UTC(2015, 0);
const THREADS = [ChannelType.PublicThread, ChannelType.PrivateThread, ChannelType.AnnouncementThread];

export interface Place {
  conversation: string;
  group: boolean;
}

export const timeOf = (id: string) => Number(BigInt(id) >> 22n) + EPOCH;
export const firstIdAt = (time: number) => String(BigInt(Math.max(0, Math.floor(time) - EPOCH)) << 22n);

/** The channel that Discord knows a conversation as. */
export async function channelOf(context: Context, conversation: string, signal: AbortSignal): Promise<string> {
  if (context.settings.allow.includes(conversation)) return directChannel(configuredBot(context), conversation, signal);
  const [, channel] = /^(?:\d+:)?(\d+)$/.exec(conversation) ?? [];
  if (channel) return channel;
  throw new BadAddress("that is not a Discord conversation; give the id of a user or a channel, or CHANNEL:THREAD");
}

export async function directChannel(bot: Bot, user: string, signal: AbortSignal): Promise<string> {
  const channel = bot.directChannels.get(user) ?? (await bot.api.users.createDM(user, bounded(signal))).id;
  bot.directChannels.set(user, channel);
  return channel;
}

/** The channel that a thread belongs to. Any other channel's parent is only its category. */
export function parentOf(channel: APIChannel): string | undefined {
  return (THREADS.includes(channel.type) && "parent_id" in channel && channel.parent_id) || undefined;
}
