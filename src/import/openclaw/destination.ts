import { type Destination, type Platform, platformOf } from "../plan.ts";
import { type Fields, textOf } from "../values.ts";

const TELEGRAM = /^(?:group:|user:|channel:)?(-?\d+)(?::(?:topic:)?(\d+))?$/;
const SESSION = /:(telegram|discord):(?:([\w-]+):)?(direct|dm|group|channel):(-?\d+)(?::(?:topic|thread):(\d+))?$/;
const DISCORD = /^(channel|user):(\d+)$/;

/** `platforms` are those that the home has, of which the only one is meant when none is named. */
export function destinationOf(delivery: Fields, platforms: string[]): Destination {
  const channel = textOf(delivery.channel)?.toLowerCase() ?? "last";
  const given = textOf(delivery.to);
  if (!given && typeof delivery.to === "number") return unknown("its chat's id is too long to be read exactly");
  if (!given && (channel === "last" || channel === "owner")) return { kind: "owner" };
  const [, prefix, to] = /^(?:(telegram|tg|discord):)?(.*)/is.exec(given ?? "") ?? [];
  const implied = prefix?.replace(/^tg$/i, "telegram") ?? (platforms.length === 1 ? platforms[0] : undefined);
  const name = channel === "last" ? implied : channel;
  return onChannel(name, to, delivery);
}

/** The chat of a session such as `agent:main:telegram:group:-100123:topic:7`, as a delivery would name it. */
export function deliveryOfSession(key: string): Fields {
  const [, channel, accountId, kind, id, threadId] = SESSION.exec(key) ?? [];
  const to = kind === "direct" || kind === "dm" ? `user:${id}` : id;
  return channel ? { channel, accountId, to, threadId } : {};
}

function onChannel(name: string | undefined, to: string | undefined, delivery: Fields): Destination {
  const platform = platformOf(name);
  if (!platform)
    return unknown(name ? `it reported on ${name}, which was not imported` : "it names a chat, but no channel");
  const account = textOf(delivery.accountId);
  if (!to) return { kind: "chat", platform, account, isGroup: false };
  const chat = chatOf(platform, to, textOf(delivery.threadId));
  return chat ? { kind: "chat", platform, account, ...chat } : unknown(`${to} is not the id of a chat on ${platform}`);
}

function chatOf(platform: Platform, to: string, threadId?: string) {
  if (platform === "telegram") {
    const [, chat, topic] = TELEGRAM.exec(to) ?? [];
    return chat ? { chat, thread: threadId ?? topic, isGroup: chat.startsWith("-") } : undefined;
  }
  // OpenClaw takes a bare id for a channel's.
  const [, kind, chat] = DISCORD.exec(/^\d+$/.test(to) ? `channel:${to}` : to) ?? [];
  return chat ? { chat, thread: threadId, isGroup: kind === "channel" } : undefined;
}

const unknown = (reason: string): Destination => ({ kind: "unknown", reason });
