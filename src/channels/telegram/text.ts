import type { Message, MessageEntity, MessageOrigin } from "grammy/types";
import { shorten } from "../../system/text.ts";

// A message's words, with all that the sender did not write as `> ` lines, which teach nothing and command nothing.

const LONGEST_CONTEXT = 1000;
const PASTED = ["blockquote", "expandable_blockquote", "pre"];

const quoted = (text: string) => text.replace(/\r\n|[\r\u2028\u2029]/g, "\n").replace(/^/gm, "> ");
const wordsOf = ({ text, caption }: Pick<Message, "text" | "caption">) => text ?? caption ?? "";
const entitiesOf = ({ entities, caption_entities }: Message) => entities ?? caption_entities ?? [];
const within = (text: string, { offset, length }: MessageEntity) => text.slice(offset, offset + length);

export function textOf(message: Message): string {
  const { forward_origin: origin, via_bot: helper, quote } = message;
  const links = entitiesOf(message).flatMap((entity) =>
    entity.type === "text_link" ? quoted(`${within(wordsOf(message), entity)}: ${entity.url}`) : [],
  );
  const source = origin ? `Forwarded from ${authorOf(origin)}` : helper && `Sent through @${helper.username}`;
  const words = source ? quoted(`${source}:\n${wordsOf(message)}`) : withPastesQuoted(message);
  const context = quote?.text ?? shorten(wordsOf(answeredBy(message) ?? {}), LONGEST_CONTEXT);
  return [words, ...links, context && quoted(`In reply to:\n${context}`)].filter(Boolean).join("\n\n");
}

function withPastesQuoted(message: Message): string {
  const text = wordsOf(message);
  const pieces: string[] = [];
  let done = 0;
  for (const paste of entitiesOf(message).filter(({ type }) => PASTED.includes(type))) {
    if (paste.offset < done) continue;
    pieces.push(text.slice(done, paste.offset), quoted(within(text, paste)));
    done = paste.offset + paste.length;
  }
  const lines = [...pieces, text.slice(done)].map((piece) => piece.replace(/^\n|\n$/g, ""));
  return lines.filter(Boolean).join("\n");
}

function authorOf(origin: MessageOrigin): string {
  if (origin.type === "user") return origin.sender_user.first_name;
  if (origin.type === "hidden_user") return origin.sender_user_name;
  return (origin.type === "chat" ? origin.sender_chat : origin.chat)?.title ?? "a chat";
}

/** In a topic, a message that answers nothing still points at the topic's opening. */
export function answeredBy({ reply_to_message: answered }: Message): Message["reply_to_message"] {
  return answered?.forum_topic_created ? undefined : answered;
}

/** The usernames in `@name` and `/command@name`, in lower case. Those in a forwarded message are not the sender's. */
export function mentionsIn(message: Message): string[] {
  if (message.forward_origin) return [];
  return entitiesOf(message)
    .filter(({ type }) => type === "mention" || type === "bot_command")
    .flatMap((entity) => within(wordsOf(message), entity).toLowerCase().split("@").slice(1));
}
