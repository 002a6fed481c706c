import { requireSecret } from "../../config/secrets.ts";
import type { Receipt } from "../../queue/message.ts";
import { escapeMarkup } from "../../system/text.ts";
import { type Activity, type ActivityMessages, activityText } from "../activity.ts";
import { type Context, classifyError, webClient } from "./api.ts";
import { QUIET } from "./send.ts";

export function activityMessages({ brain, settings }: Context): ActivityMessages {
  const token = requireSecret(brain, settings.bot_token);
  const chat = (signal: AbortSignal) => webClient(token, settings.api_url, signal).chat;
  const classify = (thrown: unknown) => classifyError(thrown, settings.bot_token);
  const failureOf = (call: Promise<unknown>) => call.then(() => undefined, classify);

  return {
    post(conversation, activity, signal) {
      const [channel = "", thread_ts] = conversation.split(":");
      const posting = chat(signal).postMessage({ channel, thread_ts, ...contentOf(activity), ...QUIET });
      return posting.then(
        ({ ts = "" }) => ({ receipt: { id: ts, conversation } }),
        (thrown) => ({ failure: classify(thrown) }),
      );
    },
    edit: (message, activity, signal) =>
      failureOf(chat(signal).update({ ...placeOf(message), ...contentOf(activity), parse: "none" })),
    remove: (message, signal) => failureOf(chat(signal).delete(placeOf(message))),
  };
}

function placeOf({ id, conversation }: Receipt) {
  const [channel = ""] = conversation.split(":");
  return { channel, ts: id };
}

/** An edit cannot switch markup off, but a block of plain text has none. `text` is only what a notification shows. */
function contentOf(activity: Activity) {
  const text = escapeMarkup(activityText(activity));
  return { text, blocks: [{ type: "context", elements: [{ type: "plain_text", text, emoji: false }] }] };
}
