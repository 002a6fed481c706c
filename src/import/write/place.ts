import { MAIN_SPACE, ownerIds } from "../../config/people.ts";
import { LOCAL } from "../../queue/jobs.ts";
import type { SavedSchedule } from "../../queue/schedules.ts";
import { hasSpaces, spacesOfPeople } from "../../runtime/jobs/spaces.ts";
import type { Destination, PlannedChannel } from "../plan.ts";
import { channelFor } from "./channels.ts";
import type { Draft } from "./draft.ts";

/** Where a schedule reports. */
export interface Place extends Pick<SavedSchedule, "chat" | "staysLocal"> {
  words: string;
  /** Why it must not run until a person has looked. */
  off?: string;
}

/** A schedule with this chat goes to its assistant's `post`, or else to where the owner last wrote. */
const TERMINAL = { channel: LOCAL, conversation: "schedules", group: false };

export function placeOf(draft: Draft, destination: Destination, assistant: string, channels: PlannedChannel[]): Place {
  if (destination.kind === "chat") return chatPlace(draft, destination, channels);
  if (destination.kind === "nowhere") {
    return { chat: TERMINAL, staysLocal: true, words: "shown only in the terminal and the console" };
  }
  const words = `to ${draft.assistant(assistant).post ?? "the chat in which you last wrote"}`;
  return { chat: TERMINAL, words, off: destination.kind === "unknown" ? destination.reason : undefined };
}

function chatPlace(draft: Draft, destination: Destination & { kind: "chat" }, channels: PlannedChannel[]): Place {
  const { platform, account, thread, isGroup } = destination;
  const channel = channelFor(draft, channels, platform, account);
  const allowed = draft.config.channels.get(channel)?.[platform]?.allow ?? [];
  const owner = allowed.find((id) => ownerIds(draft.config).includes(`${channel}:${id}`));
  const chat = destination.chat ?? owner;
  const conversation = [chat, thread].filter(Boolean).join(":");
  const place = { chat: { channel, conversation, group: isGroup }, words: `to ${channel} ${conversation}`.trim() };
  if (!chat) return { ...place, off: `it names no chat, and ${channel} has no owner` };
  // On Discord, only `allow` tells a user's id from a channel's.
  if (platform === "discord" && !isGroup && !allowed.includes(chat)) {
    return { ...place, off: `it reports to someone who is not listed under allow of the channel ${channel}` };
  }
  const isPrivate = !hasSpaces(draft.store, draft.config) || isMainSpace(draft, `${channel}:${chat}`);
  return isPrivate ? place : { ...place, off: "it would see your own facts, and reports to a chat that is not yours" };
}

function isMainSpace({ store, config }: Draft, id: string): boolean {
  return [...spacesOfPeople(store, config).values()].some(({ space, ids }) => space === MAIN_SPACE && ids.includes(id));
}
