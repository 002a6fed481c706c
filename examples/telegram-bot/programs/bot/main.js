import { agent, RunError, send } from "brainframe";
import { telegram } from "../../telegram.mjs";

// Anyone can write to a bot, so name the users whom it answers.
const allowedUsers = new Set([1]);

export const assistant = agent("assistant", {
  prompt: "You answer in a chat app. Be brief.",
  command: ["node", "stand-in.mjs"],
  idempotent: true,
});

export async function main() {
  // Asking with an offset confirms the updates before it. After a crash the rest come again, and meet their keys.
  let offset = 0;
  for (;;) {
    for (const { update_id, message } of await telegram("getUpdates", { offset, timeout: 30 })) {
      if (message?.text && allowedUsers.has(message.from?.id)) await answer(message, update_id);
      offset = update_id + 1;
    }
  }
}

async function answer({ chat, text }, key) {
  try {
    const run = await assistant(text, { chatId: `telegram-${chat.id}`, key, wait: true });
    await send("telegram", run.output(), { conversation: chat.id, key });
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    // One failed run must not end the bot. `bf status` names it.
    console.error(error.message);
  }
}
