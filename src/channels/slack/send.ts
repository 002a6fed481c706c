import { requireSecret } from "../../config/secrets.ts";
import type { Place, Sending, SendResult } from "../channel.ts";
import { splitMarkdown } from "../markdown/split.ts";
import { type Settings, troubleOf, webClient } from "./api.ts";
import { toMrkdwn } from "./mrkdwn.ts";

/** Above this, Slack may split a message by itself, and at 40,000 it cuts it short. */
const LONGEST_PART = 4000;

/** A preview would fetch any address that a model wrote, and `link_names` would turn a bare @here into a ping. */
const QUIET = { unfurl_links: false, unfurl_media: false, link_names: false, parse: "none" } as const;

export async function send(
  { brain }: Place,
  settings: Settings,
  sending: Sending,
  signal: AbortSignal,
): Promise<SendResult> {
  const web = webClient(requireSecret(brain, settings.bot_token), settings.api_url, signal);
  const destination = sending.message.conversation || settings.default || settings.allow[0] || "";
  const [channel = "", thread] = destination.split(":");
  const parts = splitMarkdown(sending.message.text, LONGEST_PART, (part) => toMrkdwn(part).length);
  let receipt = sending.sent.at(-1);
  for (const part of parts.slice(sending.sent.length)) {
    try {
      const posted = await web.chat.postMessage({ channel, thread_ts: thread, text: toMrkdwn(part), ...QUIET });
      // A post to a user's id lands in the private chat with them.
      const conversation = [posted.channel ?? channel, thread].filter(Boolean).join(":");
      receipt = { id: posted.ts ?? sending.id, conversation };
    } catch (thrown) {
      return { failure: troubleOf(thrown, settings.bot_token) };
    }
    await sending.notePart(receipt);
  }
  return receipt ? { receipt } : { failure: { kind: "final", error: "the message is empty" } };
}
