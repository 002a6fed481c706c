import { ownStretches } from "../../preferences/trust.ts";
import type { Attachment, Message } from "../../queue/message.ts";

// Which files of a message hold speech, and whose words those are.

/** The formats that phones record voice notes in, and that nobody keeps music in. */
const VOICE_NOTE = /^audio\/(ogg|opus|amr)\b/i;

function holdsSpeech({ path, type, speaker }: Attachment): boolean {
  return path !== "" && (speaker !== undefined || /^audio\//i.test(type));
}

/** Those that nobody has tried to transcribe. */
export function recordingsIn({ attachments = [] }: Pick<Message, "attachments">): Attachment[] {
  return attachments.filter((one) => holdsSpeech(one) && one.transcribed === undefined);
}

/** Where the channel does not say, the type decides, unless the message forwards or quotes anything. */
export function isSendersVoice({ text }: Message, { speaker, quoted, type }: Attachment): boolean {
  if (quoted) return false;
  if (speaker) return speaker === "sender";
  return VOICE_NOTE.test(type) && ownStretches(text).join("") === text.replaceAll("\r\n", "\n");
}

function hasOwnWords({ text }: Message): boolean {
  return ownStretches(text).join("").trim() !== "";
}

/** Whether an agent would have nothing to answer without a transcript. */
export function isOnlySpeech(message: Message): boolean {
  const files = (message.attachments ?? []).filter(({ quoted }) => !quoted);
  if (files.length === 0 || !files.every(holdsSpeech) || hasOwnWords(message)) return false;
  // One line only says whom it was forwarded from.
  const lines = message.text.split("\n").filter((line) => /[^\s>]/.test(line));
  return lines.length <= 1 || files.some((one) => isSendersVoice(message, one));
}

/** A voice note whose words have become the message's text, so that no agent needs its file. */
export function isTranscribedNote({ speaker, transcribed }: Attachment): boolean {
  return speaker === "sender" && transcribed === true;
}
