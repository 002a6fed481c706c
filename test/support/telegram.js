import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createChat, streamInput, texts } from "./chat.js";
import { afterTest } from "./cleanup.js";
import { FORUM, OWNER, TelegramServer, TOKEN } from "./telegram-server.js";
import { until } from "./wait.js";

export async function startTelegram() {
  const telegram = await new TelegramServer().start();
  afterTest(() => telegram.stop());
  return telegram;
}

/** A brain whose assistant `helper` has control, and listens and posts on the Telegram channel `phone`. */
export async function createTelegramChat({ assistant, ...rest } = {}) {
  const telegram = await startTelegram();
  const settings = { token: "BOT_TOKEN", allow: [OWNER], groups: [FORUM.id], api_url: telegram.url };
  const chat = createChat({
    owners: [`phone:${OWNER}`],
    channels: { phone: { telegram: settings } },
    assistant: { inputs: [streamInput("phone")], post: "phone", control: true, ...assistant },
    ...rest,
  });
  chat.brain.env.BOT_TOKEN = TOKEN;
  return {
    ...chat,
    telegram,
    shownTexts: () => texts(telegram.shown),
    /** Waits for a message that holds these words. */
    shown: (words) => until(() => telegram.shown.find(({ text }) => text.includes(words))),
    send: (message) => chat.brain.bf(["channel", "send", "phone", "--stdin"], { stdin: JSON.stringify(message) }),
  };
}

/** The members of a message that mentions the bot in a topic of the forum. */
export const inTopic = (topic) => ({
  chat: FORUM,
  is_topic_message: true,
  message_thread_id: topic,
  entities: [{ type: "mention", offset: 0, length: "@test_bot".length }],
});

export const forwarded = { forward_origin: { type: "hidden_user", sender_user_name: "A neighbour" } };

/** What the harness was given by each run so far: the message's whole text, and its files' contents or notes. */
export function received({ brain, harness }) {
  return harness.runs().map(({ prompt }) => {
    const start = prompt.lastIndexOf('\n{"kind"');
    const { attachments = [] } = JSON.parse(prompt.slice(start)).message;
    const files = attachments.map(
      ({ path, note, quoted }) => `${quoted ? "quoted " : ""}${path ? brain.read(path) : note}`,
    );
    return [prompt.slice(0, start), ...files];
  });
}

export function filesHolding(folder, words) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(words));
}
