import type { Checklist, Message, MessageEntity, MessageOrigin, Poll } from "grammy/types";
import { shorten } from "../../system/text.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { quoted, struck } from "../text.ts";
import { blocksText, richParts } from "./rich.ts";

const LONGEST_CONTEXT = 1000;
const PASTED = ["blockquote", "expandable_blockquote", "pre"];

/** A message, or what a reply shows of one in another chat. */
export type Shown = Partial<Message>;

const typedIn = ({ text, caption }: Shown) => text ?? caption ?? "";
const entitiesOf = ({ entities, caption_entities }: Shown) => entities ?? caption_entities ?? [];
const within = (text: string, { offset, length }: MessageEntity) => text.slice(offset, offset + length);

/** A message's words. Those of a forward are quoted whole. */
export function wordsOf(message: Message): string {
  const { forward_origin: origin, via_bot: helper } = message;
  const source = origin ? `Forwarded from ${authorOf(origin)}` : helper && `Sent through @${helper.username}`;
  if (source) return quoted(`${source}:\n${allWordsOf(message)}`);
  return typedIn(message) ? withPastesQuoted(message) : untypedWordsOf(message);
}

/** Quotes that follow the words: where the links lead, and what the message replies to. */
export function footnotesOf(message: Message): string[] {
  const context = contextOf(message);
  return [...linksIn(message), ...(context ? [`In reply to:\n${context}`] : [])].map(quoted);
}

function allWordsOf(message: Shown): string {
  return withStrikes(message, 0, typedIn(message).length) || untypedWordsOf(message);
}

function untypedWordsOf(message: Shown): string {
  const { rich_message, sticker, poll, checklist, dice, game, invoice } = message;
  if (rich_message) return blocksText(rich_message.blocks);
  if (sticker) return sticker.emoji ?? "(a sticker)";
  if (poll) return pollWords(poll);
  if (checklist) return checklistWords(checklist);
  if (dice) return `${dice.emoji} ${dice.value}`;
  const offer = game ?? invoice;
  return offer ? quoted(`${offer.title}\n${offer.description}`) : changeWords(message);
}

function pollWords({ question, description, options, explanation }: Poll): string {
  const choices = options.map(({ text, voter_count: votes }) => `- ${text}${votes ? ` (votes: ${votes})` : ""}`);
  return [`Poll: ${question}`, description, ...choices, explanation].filter(Boolean).join("\n");
}

function checklistWords({ title, tasks }: Checklist): string {
  const items = tasks.map((task) => `- [${task.completion_date || task.completed_by_user ? "x" : " "}] ${task.text}`);
  return [`Checklist: ${title}`, ...items].join("\n");
}

/** Someone else may have written the list, so its items are quoted. */
function changeWords({ checklist_tasks_added: added, checklist_tasks_done: ticked, poll_option_added }: Shown): string {
  if (poll_option_added) return `Added to a poll: ${poll_option_added.option_text}`;
  if (added) return ["Added to a checklist:", ...added.tasks.map(({ text }) => `- ${text}`)].join("\n");
  if (!ticked) return "";
  const tasks = ticked.checklist_message?.checklist?.tasks ?? [];
  const listed = (heading: string, ids: number[] = []) =>
    ids.map((id) => quoted(`${heading}: ${tasks.find((task) => task.id === id)?.text ?? `task ${id}`}`));
  const [done, undone] = [ticked.marked_as_done_task_ids, ticked.marked_as_not_done_task_ids];
  return [...listed("Ticked off", done), ...listed("Unticked", undone)].join("\n");
}

function withPastesQuoted(message: Message): string {
  const pieces: string[] = [];
  let done = 0;
  for (const { offset, length } of entitiesOf(message).filter(({ type }) => PASTED.includes(type))) {
    if (offset < done) continue;
    pieces.push(withStrikes(message, done, offset), quoted(withStrikes(message, offset, offset + length)));
    done = offset + length;
  }
  const rest = withStrikes(message, done, typedIn(message).length);
  const lines = [...pieces, rest].map((piece) => piece.replace(/^\n|\n$/g, ""));
  return lines.filter(Boolean).join("\n");
}

/** A stretch of the typed text, in which struck words do not pass for current ones. */
function withStrikes(message: Shown, start: number, end: number): string {
  const text = typedIn(message);
  let marked = "";
  let done = start;
  for (const { offset, length } of entitiesOf(message).filter(({ type }) => type === "strikethrough")) {
    const [from, to] = [Math.max(offset, done), Math.min(offset + length, end)];
    if (from >= to) continue;
    marked += text.slice(done, from) + struck(text.slice(from, to));
    done = to;
  }
  return marked + text.slice(done, end);
}

/** What a reader can tap, where the words do not show it. */
function linksIn(message: Message): string[] {
  const text = typedIn(message);
  const inText = entitiesOf(message).flatMap((entity) => {
    if (entity.type === "date_time") return `${within(text, entity)}: ${formatTime(entity.unix_time * SECOND)}`;
    return entity.type === "text_link" ? `${within(text, entity)}: ${entity.url}` : [];
  });
  const buttons = (message.reply_markup?.inline_keyboard ?? []).flat();
  const links = [...inText, ...buttons.flatMap((button) => ("url" in button ? `${button.text}: ${button.url}` : []))];
  const preview = message.link_preview_options?.url ?? "";
  const isShown = [text, ...links].some((shown) => shown.includes(preview));
  return isShown ? links : [...links, `Link preview: ${preview}`];
}

function contextOf(message: Message): string {
  const { quote, reply_to_checklist_task_id: taskId, reply_to_poll_option_id: optionId } = message;
  if (quote) return allWordsOf(quote);
  if (message.reply_to_story) return "(a story, which a bot cannot see)";
  const answered = answeredBy(message) ?? message.external_reply ?? {};
  const { checklist, poll }: Shown = answered;
  const task = taskId === undefined ? undefined : checklist?.tasks.find(({ id }) => id === taskId);
  const option = optionId === undefined ? undefined : poll?.options.find((one) => one.persistent_id === optionId);
  return (task ?? option)?.text ?? shorten(allWordsOf(answered), LONGEST_CONTEXT);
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
  const typed = entitiesOf(message)
    .filter(({ type }) => type === "mention" || type === "bot_command")
    .map((entity) => within(typedIn(message), entity));
  const rich = richParts(message.rich_message).flatMap((part) => {
    if (part.type === "mention") return `@${part.username}`;
    return part.type === "bot_command" ? `${part.bot_command}` : [];
  });
  return [...typed, ...rich].flatMap((address) => address.toLowerCase().split("@").slice(1));
}
