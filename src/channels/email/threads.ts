import fs from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readIfPresent, unlessMissing, writeAtomic } from "../../system/files.ts";
import { parseObject } from "../../system/json.ts";
import type { ChannelContext } from "../channel.ts";
import { messageIdsIn } from "./headers.ts";
import { threadFileName, threadsFolder } from "./thread-files.ts";

// A conversation is one person's part in one thread: their address, a space, and the id of the thread's first mail.
// What else a reply needs is kept in the state folder, since the mail that it answers may be deleted by then.

const MOST_REFERENCES = 30;

const threadSchema = z.object({ subject: z.string(), references: z.array(z.string()) });

export type Thread = z.output<typeof threadSchema>;

export function conversationOf(address: string, [first]: string[]): string {
  return `${address} ${first}`;
}

export function addressIn(conversation: string): string {
  return conversation.replace(/ <.*/, "").toLowerCase();
}

function fileOf({ brain, name }: ChannelContext, conversation: string): string {
  return join(threadsFolder(brain.stateDir), name, threadFileName(conversation));
}

export function saveThread(context: ChannelContext, conversation: string, { subject, references }: Thread): void {
  const kept = references.filter((_, index) => index === 0 || index > references.length - MOST_REFERENCES);
  writeAtomic(fileOf(context, conversation), JSON.stringify({ subject, references: kept }));
}

/** Keeps a thread in which only we write from being pruned. */
export function touchThread(context: ChannelContext, conversation: string): void {
  const now = new Date();
  unlessMissing(() => fs.utimesSync(fileOf(context, conversation), now, now));
}

/** The thread up to the mail `parent`, or up to its latest when that is empty. A bare address has no references. */
export function loadThread(context: ChannelContext, conversation: string, parent: string): Thread {
  const stored = parseObject(readIfPresent(fileOf(context, conversation)) ?? "");
  const saved = threadSchema.safeParse(stored).data;
  const { subject = "", references = messageIdsIn(conversation) } = saved ?? {};
  const [id] = messageIdsIn(parent);
  if (!id) return { subject, references };
  const earlier = references.includes(id) ? references.slice(0, references.indexOf(id)) : references.slice(0, 1);
  return { subject, references: [...earlier, id] };
}
