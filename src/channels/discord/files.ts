import { MessageFlags } from "@discordjs/core/http-only";
import {
  type Attachment,
  type Label,
  MAX_ATTACHMENT,
  missingAttachment,
  saveAttachment,
  tooLarge,
} from "../attachments.ts";
import { downloadFrom } from "../download.ts";
import { networkCause, nothingWasSent } from "../network.ts";
import { bounded, type Settings } from "./bot.ts";
import type { Listener } from "./listener.ts";
import { forwardsIn, type Shown } from "./text.ts";

const FILE_SERVERS = ["https://cdn.discordapp.com", "https://media.discordapp.net"];

export interface File extends Label {
  url: string;
  size: number;
  speaker?: Attachment["speaker"];
}

/** Only a voice message that the sender recorded is their speech. Any audio file may be anyone's. */
export function filesIn(message: Shown, { isOwn }: { isOwn: boolean }): File[] {
  const { attachments = [], flags = 0 } = message;
  const speaker = isOwn && flags & MessageFlags.IsVoiceMessage ? "sender" : "other";
  const files = attachments.map(({ url, size, filename: name, content_type: type }): File => {
    return { url, size, name, type, speaker: type?.startsWith("audio/") ? speaker : undefined };
  });
  return [...files, ...forwardsIn(message).flatMap((one) => filesIn(one, { isOwn: false }))];
}

/** Saves a file. What cannot be saved is described. Offline it rejects, so that the message stays stored and waits. */
export async function fetchFile(listener: Listener, file: File): Promise<Attachment> {
  const { context, bot, signal } = listener;
  if (file.size > MAX_ATTACHMENT) return tooLarge(file);
  if (!isDiscords(context.settings, file.url)) return missingAttachment(file, "not saved: it is not stored on Discord");
  let content: Buffer;
  try {
    // The address is signed, and needs no token.
    ({ content } = await downloadFrom(file.url, signal));
  } catch (error) {
    signal.throwIfAborted();
    // Files have a host of their own, which a firewall may bar for good. That must not hold up later messages.
    if (nothingWasSent(error)) await bot.api.users.getCurrent(bounded(signal));
    return missingAttachment(
      file,
      `not saved: Discord did not hand it over (${networkCause(error)}); ask for it again`,
    );
  }
  return { ...saveAttachment(context.brain.root, file, content), ...(file.speaker && { speaker: file.speaker }) };
}

function isDiscords({ api_url }: Settings, address: string): boolean {
  const origins = api_url ? [...FILE_SERVERS, new URL(api_url).origin] : FILE_SERVERS;
  return origins.includes(URL.parse(address)?.origin ?? "");
}
