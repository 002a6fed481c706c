import type { Outgoing, Receipt } from "../../queue/message.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import { MINUTE } from "../../system/time.ts";
import { type Part, type SendResult, StreamPause } from "../channel.ts";
import { splitMarkdown } from "../markdown/split.ts";
import { networkFailure } from "../network.ts";
import { destinationOf } from "../parts.ts";
import { conversationOf, idOf, numberOf, targetOf } from "./address.ts";
import { type Bot, type Context, configuredBot, grammySignal, refusalIn, toFailure } from "./bot.ts";
import { keyboardOf } from "./buttons.ts";
import { withTappableIds } from "./commands.ts";
import { toHtml } from "./html.ts";

const MAX_PART = 4096;
/** Past this many, Telegram drops the markup, and the addresses of links with it. */
const MOST_TAGS = 100;

export const split = (text: string) => splitMarkdown(text, MAX_PART, sizeOf);

export async function sendPart(context: Context, part: Part, signal: AbortSignal): Promise<SendResult> {
  const conversation = destinationOf(part.conversation, context.settings);
  try {
    return { receipt: await sendMessage(configuredBot(context), { ...part, conversation }, signal) };
  } catch (error) {
    return { failure: classifyError(error) };
  }
}

/** A part must fit both as HTML and as the plain text that may have to replace it. */
function sizeOf(markdown: string): number {
  if (markdown.length > MAX_PART) return markdown.length;
  const html = toHtml(markdown);
  const tags = html.split("</").length - 1;
  return tags > MOST_TAGS ? Number.POSITIVE_INFINITY : Math.max(markdown.length, html.length);
}

async function sendMessage(
  bot: Bot,
  { text, conversation, reply_to, buttons }: Outgoing,
  signal: AbortSignal,
): Promise<Receipt> {
  // Only in a group is it unclear who is being answered.
  const answered = conversation.startsWith("-") && numberOf(bot, reply_to);
  const plain = {
    ...targetOf(conversation),
    ...(answered && { reply_parameters: { message_id: answered, allow_sending_without_reply: true } }),
    link_preview_options: { is_disabled: true },
    reply_markup: keyboardOf(buttons),
    text: withTappableIds(text),
  };
  const shown = await bot.api
    .sendMessage({ ...plain, text: toHtml(text), parse_mode: "HTML" }, grammySignal(signal))
    .catch((error) => {
      // Markup is refused in many wordings, all with this code.
      if (refusalIn(error)?.error_code !== 400) throw error;
      return bot.api.sendMessage(plain, grammySignal(signal));
    });
  return { id: idOf(bot, shown), conversation: conversationOf(shown) };
}

export function classifyError(error: unknown): AttemptFailure {
  const failure = toFailure(error);
  const code = refusalIn(error)?.error_code;
  if (failure instanceof StreamPause) {
    return { kind: "waiting", error: failure.message, after: code === 429 ? failure.ms : MINUTE };
  }
  if (code === undefined) return networkFailure("Telegram", error);
  return { kind: code >= 500 ? "doubtful" : "final", error: failure.message };
}
