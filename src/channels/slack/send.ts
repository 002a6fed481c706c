import type { ChatPostMessageArguments, WebAPIPlatformError, WebClient } from "@slack/web-api";
import { requireSecret } from "../../config/secrets.ts";
import type { Part, SendResult } from "../channel.ts";
import { splitMarkdown } from "../markdown/split.ts";
import { destinationOf } from "../parts.ts";
import { type Context, classifyError, webClient } from "./api.ts";
import { toMrkdwn } from "./mrkdwn.ts";
import { questionBlocks } from "./question.ts";

/** Above this, Slack may split a message by itself, and at 40,000 it cuts it short. */
const LONGEST_PART = 4000;

/** A preview would fetch any address that a model wrote, and `link_names` would turn a bare @here into a ping. */
export const QUIET = { unfurl_links: false, unfurl_media: false, link_names: false, parse: "none" } as const;

export const split = (text: string) => splitMarkdown(text, LONGEST_PART, (part) => toMrkdwn(part).length);

export async function sendPart({ brain, settings }: Context, part: Part, signal: AbortSignal): Promise<SendResult> {
  const web = webClient(requireSecret(brain, settings.bot_token), settings.api_url, signal);
  const [channel = "", thread] = destinationOf(part.conversation, settings).split(":");
  try {
    const message = { channel, thread_ts: thread, text: toMrkdwn(part.text), ...QUIET };
    const posted = await (part.isQuestion ? postQuestion(web, message, part) : web.chat.postMessage(message));
    // A post to a user's id lands in the private chat with them.
    const conversation = [posted.channel ?? channel, thread].filter(Boolean).join(":");
    return { receipt: { id: posted.ts ?? part.delivery, conversation } };
  } catch (thrown) {
    return { failure: classifyError(thrown, settings.bot_token) };
  }
}

/** Where Slack refuses the blocks, as when they are over 50, the text still names the commands. */
function postQuestion(web: WebClient, message: ChatPostMessageArguments & { text: string }, part: Part) {
  return web.chat.postMessage({ ...message, blocks: questionBlocks(part) }).catch((thrown: WebAPIPlatformError) => {
    if (!/^(invalid_blocks|msg_blocks_too_long)/.test(thrown.data?.error)) throw thrown;
    return web.chat.postMessage(message);
  });
}
