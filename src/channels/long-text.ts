import { MAX_TEXT, type Message } from "../queue/message.ts";
import { longerThan, shorten } from "../system/text.ts";
import { saveAttachment } from "./attachments.ts";

/** For a text that the sender's app let through, but that is over our limit. The agent gets its start, and all of it as a file. */
export function withinLimit<Content extends Pick<Message, "text" | "attachments">>(
  root: string,
  content: Content,
): Content {
  const { text, attachments = [] } = content;
  if (!longerThan(text, MAX_TEXT)) return content;
  const whole = saveAttachment(root, { name: "whole-text.txt", type: "text/plain" }, Buffer.from(text));
  const start = `${shorten(text, MAX_TEXT / 2)}\n\n> This is only the start. Read all of it in ${whole.path}`;
  return { ...content, text: start, attachments: [...attachments, whole] };
}
