import { type Destination, PLATFORMS, platformOf } from "../plan.ts";
import { type Fields, fieldsOf, textOf } from "../values.ts";
import { commaList, homeChannel } from "./channels.ts";
import type { Source } from "./settings.ts";

export function destinationsOf(source: Source, job: Fields): Destination[] {
  const origin = fieldsOf(job.origin);
  const targets = commaList(job.deliver ?? (origin.platform ? "origin" : "local")).filter((one) => one !== "local");
  if (targets.length === 0) return [{ kind: "nowhere" }];
  return targets.flatMap((target) => resolve(source, target, origin));
}

function resolve(source: Source, target: string, origin: Fields): Destination[] {
  const withHome = PLATFORMS.filter((platform) => homeChannel(source, platform).chat);
  if (target === "bot-chat") return [{ kind: "unknown", reason: "it reported to a chat inside Hermes" }];
  if (target === "all" && withHome.length > 0) return withHome.flatMap((platform) => resolve(source, platform, origin));
  if (target === "all") return [{ kind: "unknown", reason: "it reported to every home channel, and none is set" }];
  if (target === "origin" && !origin.platform) return [{ kind: "owner" }];
  if (target === "origin") return [chatOn(String(origin.platform), textOf(origin.chat_id), textOf(origin.thread_id))];
  const [name = "", chat, thread] = target.split(":");
  const platform = platformOf(name);
  if (chat || !platform) return [chatOn(name, chat, thread)];
  const home = homeChannel(source, platform);
  if (!home.chat && origin.platform === platform) return resolve(source, "origin", origin);
  return [chatOn(platform, home.chat, home.thread)];
}

function chatOn(name: string, chat?: string, thread?: string): Destination {
  const platform = platformOf(name);
  if (!platform) return { kind: "unknown", reason: `it reported on ${name}, which was not imported` };
  if (!chat) return { kind: "unknown", reason: `it names no chat on ${platform}, and no home channel is set` };
  if (!/^-?\d+$/.test(chat) || !/^\d*$/.test(thread ?? "")) {
    return { kind: "unknown", reason: `${chat} is not the id of a chat on ${platform}` };
  }
  return { kind: "chat", platform, chat, thread, isGroup: platform === "discord" || chat.startsWith("-") };
}
