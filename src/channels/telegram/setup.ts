import type { Message } from "grammy/types";
import { codeMatcher } from "../code-matcher.ts";
import { WELCOME } from "../notices.ts";
import type { Answers, Setup } from "../setup.ts";
import { grammySignal, openBot, usernameOf } from "./bot.ts";
import { batchesOf, confirm } from "./updates.ts";

const botOf = ({ token = "", api_url }: Answers) => openBot(token, api_url);

export const setup: Setup = {
  guide: "In Telegram, send /newbot to @BotFather. It asks for a name, and gives you a token.",
  guideToRenew: "To see your bot's token, send /mybots to @BotFather, and choose the bot and then API Token.",
  questions: [{ key: "token", label: "the bot's token", secret: true }],

  check: async (answers, signal) => `The token is that of @${await usernameOf(botOf(answers), signal)}.`,

  async pair(answers, { code, show }, signal) {
    const bot = botOf(answers);
    const username = await usernameOf(bot, signal);
    const isCode = codeMatcher(code);
    const isOwners = ({ chat, text = "" }: Message) => chat.type === "private" && isCode(String(chat.id), text);
    const batches = batchesOf(bot, signal);
    // What was written before the code existed is no guess at it.
    await batches.next();
    show(`Send ${code} to @${username} in Telegram, or open https://t.me/${username}?start=${code}`);
    for (;;) {
      const update = (await batches.next()).value.find(({ message }) => message && isOwners(message));
      if (!update?.message) continue;
      await confirm(bot, update, signal);
      const id = String(update.message.chat.id);
      await bot.api.sendMessage({ chat_id: id, text: WELCOME }, grammySignal(signal)).catch(() => {});
      return { id, conversation: id };
    }
  },

  settings: (_, owner) => (owner ? { default: Number(owner.id) || owner.id } : {}),
};
