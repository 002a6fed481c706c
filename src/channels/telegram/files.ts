import type { Message } from "grammy/types";
import { systemClock } from "../../system/clock.ts";
import { shorten } from "../../system/text.ts";
import { backoff, MINUTE, SECOND } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import {
  type Attachment,
  type Label,
  MAX_ATTACHMENT,
  missingAttachment,
  readDownload,
  saveAttachment,
  tooLarge,
} from "../attachments.ts";
import { nothingWasSent } from "../network.ts";
import { type Bot, explain, refusalIn, until } from "./bot.ts";

const TRIES = 3;
const LONGEST_WAIT = 10 * SECOND;
/** Each kind of file, and its name when it comes without one. An animation is also a document. */
const FILES = {
  document: "document",
  video: "video.mp4",
  video_note: "video-note.mp4",
  voice: "voice-note.ogg",
  audio: "audio",
  sticker: "sticker",
} as const;
const NOT_FILES = ["venue", "location", "contact", "poll", "dice", "checklist"] as const;

interface File {
  file_id: string;
  file_size?: number;
  file_name?: string;
  mime_type?: string;
}

/** What a message holds besides its words. What cannot be saved is described. */
export async function attachmentOf(bot: Bot, root: string, message: Message, signal: AbortSignal) {
  const file = fileIn(message);
  if (!file) return (message.text ?? message.caption) ? undefined : describeContent(message);
  const label = { name: file.file_name, type: file.mime_type };
  if ((file.file_size ?? 0) > MAX_ATTACHMENT) return tooLarge(label);
  const content = await downloadPatiently(bot, file, label, signal);
  return content instanceof Uint8Array ? saveAttachment(root, label, content) : content;
}

function fileIn(message: Message): File | undefined {
  const largestPhoto = message.photo?.at(-1);
  if (largestPhoto) return { ...largestPhoto, file_name: "photo.jpg", mime_type: "image/jpeg" };
  const kind = (Object.keys(FILES) as (keyof typeof FILES)[]).find((one) => message[one]);
  const file = kind && message[kind];
  return file && { file_name: FILES[kind], ...file };
}

function describeContent(message: Message): Attachment {
  const kind = NOT_FILES.find((one) => message[one]);
  if (!kind) return missingAttachment({}, "not saved: this kind of message cannot be read");
  const details = JSON.stringify(message[kind]).replace(/\p{Cc}/gu, " ");
  return missingAttachment({ name: kind, type: "application/json" }, `not a file: ${shorten(details, 1000)}`);
}

/** Offline, the message waits with Telegram. Any other lasting fault must not hold up the messages after it. */
async function downloadPatiently(bot: Bot, file: File, label: Label, signal: AbortSignal) {
  for (let tries = 1; ; tries += 1) {
    try {
      return await download(bot, file, withTimeout(signal, 2 * MINUTE));
    } catch (error) {
      if (signal.aborted || nothingWasSent(error)) throw explain(error);
      if (/too big/.test(refusalIn(error)?.description ?? "")) return tooLarge(label);
      const wait = waitAfter(error, tries);
      if (wait > LONGEST_WAIT) break;
      await systemClock.sleep(wait, signal);
    }
  }
  return missingAttachment(label, "not saved: Telegram did not hand it over; ask for it again");
}

function waitAfter(error: unknown, tries: number): number {
  const refusal = refusalIn(error);
  if (tries === TRIES || refusal?.error_code === 400) return Number.POSITIVE_INFINITY;
  return (refusal?.parameters.retry_after ?? 0) * SECOND || backoff(tries, SECOND / 2, SECOND);
}

async function download(bot: Bot, { file_id }: File, signal: AbortSignal): Promise<Uint8Array> {
  const { file_path = "" } = await bot.api.getFile({ file_id }, until(signal));
  const { ok, status, body } = await bot.fetchFile(file_path, signal);
  if (!ok || !body) throw new Error(`status ${status}`);
  return readDownload(body);
}
