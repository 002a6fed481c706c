import fs from "node:fs";
import { join } from "node:path";
import type { ChannelSettings } from "../config/schema.ts";
import type { Content, OutgoingFile } from "../queue/message.ts";
import { MIB } from "../system/text.ts";
import type { Upload } from "./channel.ts";
import { paragraphs } from "./text.ts";

// The files that go with an answer: how large they may be, and what stands for them in text.

/** Providers count in these. */
export const MB = 1_000_000;
/** What a backup can hold. */
export const LARGEST_FILE = 250 * MB;

export interface FileLimit {
  bytes: number;
  /** It counts all the files of one answer. */
  isTotal?: boolean;
}

/** Undefined for a channel that takes no files. */
export function fileLimitOf(settings: ChannelSettings): FileLimit | undefined {
  const { telegram, slack, discord, email, ntfy, send } = settings;
  if (telegram) return { bytes: 50 * MB };
  if (slack) return { bytes: LARGEST_FILE };
  if (discord) return { bytes: 10 * MIB };
  // In Base64 that is just under the 25 MB that most servers accept.
  if (email) return { bytes: 18 * MB, isTotal: true };
  if (ntfy) return { bytes: (ntfy.api_url && new URL(ntfy.api_url).host !== "ntfy.sh" ? 15 : 2) * MB };
  if (!send?.files) return undefined;
  return { bytes: send.files === true ? LARGEST_FILE : Math.min(send.files.max_bytes, LARGEST_FILE) };
}

/** The time that an upload gets besides that of any request, which is enough at 50 kB a second. */
export function secondsToUpload(bytes: number): number {
  return Math.floor(bytes / 50_000);
}

export function pathOf(stateDir: string, { copy }: OutgoingFile): string {
  return join(stateDir, copy);
}

/** Undefined when its copy has been removed. */
export function uploadOf(stateDir: string, file: OutgoingFile): Upload | undefined {
  const path = pathOf(stateDir, file);
  const stat = fs.statSync(path, { throwIfNoEntry: false });
  return stat && { name: file.name, size: stat.size, read: () => fs.createReadStream(path) };
}

/** A message's text, and where each of its files is. */
export function textWithPaths(stateDir: string, { text, files = [] }: Content): string {
  return paragraphs([text, ...files.map((file) => captioned(`File: \`${pathOf(stateDir, file)}\``, file))]);
}

/** A message's text, and the name of each file that goes with it. */
export function textWithNames({ text, files = [] }: Content): string {
  return paragraphs([text, ...files.map((file) => captioned(`Attached: \`${file.name}\``, file))]);
}

/** Takes the place of a file that a provider would not take. */
export function notAttached(stateDir: string, file: OutgoingFile, why: string): string {
  const path = pathOf(stateDir, file);
  if (!fs.existsSync(path)) return captioned(`\`${file.name}\` was not attached, since its copy was removed.`, file);
  return captioned(`\`${file.name}\` could not be attached: ${why}. It is at \`${path}\``, file);
}

function captioned(line: string, { caption }: OutgoingFile): string {
  return caption ? `${line}\n${caption}` : line;
}
