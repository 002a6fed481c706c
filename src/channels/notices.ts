import { noteInLog } from "../system/log.ts";
import { DAY } from "../system/time.ts";
import type { ChannelContext, Inbox } from "./channel.ts";

// What several chat apps have to tell a person.

/** Discord's catch-up finds the time of pairing by these very words. */
export const WELCOME = "Paired. I answer only you.";
export const ONLY_OWNERS_ANSWER = "Only an owner can answer.";

/** `key` tells one edited message from another. */
export function tellOfEdit(inbox: Inbox, sender: string, key: string): void {
  inbox.tellInPrivate(sender, `edit ${key}`, "I do not read edits. If the change matters, send it as a new message.");
}

export function tellOfLongGap(inbox: Inbox, app: string, lastContact: number): void {
  const text = `I was away from ${app} for over 30 days, and I read only the last 30 days of messages. If you wrote something before that, please send it again.`;
  inbox.tellOwner(`gap ${lastContact}`, text);
}

interface Mention {
  sender: string;
  time: number;
  /** The group's id. */
  group: string;
}

/** An app may show a group's id nowhere, so whoever addresses the bot in one is told, once a day. */
export function offerGroup({ brain, name }: ChannelContext, inbox: Inbox, { sender, time, group }: Mention): void {
  const text = `You wrote to me in a group where I do not answer yet. To let me, add \`"${group}"\` to \`groups\` of the channel \`${name}\` in bf.yaml. Everyone in that group will be able to read my answers.`;
  noteInLog(brain.root, `channel.${name}.stream`, text);
  inbox.tellInPrivate(sender, `group ${group} ${Math.floor(time / DAY)}`, text);
}
