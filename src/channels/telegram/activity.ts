import type { Receipt } from "../../queue/message.ts";
import { type Activity, type ActivityMessages, activityText } from "../activity.ts";
import { conversationOf, idOf, numberOf, targetOf } from "./address.ts";
import { type Context, configuredBot, grammySignal } from "./bot.ts";
import { classifyError } from "./send.ts";

export function activityMessages(context: Context): ActivityMessages {
  const bot = configuredBot(context);
  const placeOf = ({ conversation }: Receipt, message_id: number) => ({
    chat_id: targetOf(conversation).chat_id,
    message_id,
  });

  async function change(message: Receipt, call: (place: ReturnType<typeof placeOf>) => Promise<unknown>) {
    const number = numberOf(bot, message.id);
    if (number === undefined) return { kind: "final", error: "another bot sent it" } as const;
    return call(placeOf(message, number)).then(() => undefined, classifyError);
  }

  return {
    async post(conversation, activity, signal) {
      const message = { ...targetOf(conversation), ...contentOf(activity), disable_notification: true };
      return bot.api.sendMessage(message, grammySignal(signal)).then(
        (shown) => ({ receipt: { id: idOf(bot, shown), conversation: conversationOf(shown) } }),
        (error) => ({ failure: classifyError(error) }),
      );
    },
    edit: (message, activity, signal) =>
      change(message, (place) => bot.api.editMessageText({ ...place, ...contentOf(activity) }, grammySignal(signal))),
    remove: (message, signal) => change(message, (place) => bot.api.deleteMessage(place, grammySignal(signal))),
  };
}

/** Outside code, Telegram would make a link of an address, and a command of `/etc`. */
function contentOf(activity: Activity) {
  const text = activityText(activity);
  const length = activity.subject?.length;
  const entities = length ? [{ type: "code" as const, offset: text.length - length, length }] : [];
  return { text, entities, link_preview_options: { is_disabled: true } };
}
