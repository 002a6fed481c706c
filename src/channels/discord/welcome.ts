import { DAY } from "../../system/time.ts";
import { WELCOME } from "../notices.ts";
import { timeOf } from "./address.ts";
import { bounded } from "./bot.ts";
import type { Listener } from "./listener.ts";

/** When `bf channel add` welcomed a user, if that was within a day of the first start, and the bot's last word. */
export async function timeOfWelcome({ bot, self, inbox, signal }: Listener, channel: string) {
  const latest = await bot.api.channels.getMessages(channel, {}, bounded(signal));
  const ours = latest.find(({ author }) => author.id === self);
  return ours?.content === WELCOME && timeOf(ours.id) > inbox.since - DAY ? timeOf(ours.id) : undefined;
}
