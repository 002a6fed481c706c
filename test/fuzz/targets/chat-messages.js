// What a person writes in a chat app, as the agent gets it.
import assert from "node:assert/strict";
import { wordsOf as discordWords } from "../../../src/channels/discord/text.ts";
import { textOf as slackText } from "../../../src/channels/slack/text.ts";
import { wordsOf as telegramWords } from "../../../src/channels/telegram/text.ts";
import { assertNoneLost, MARKERS } from "../markers.js";

const ENTITIES = ["blockquote", "pre", "strikethrough", "bold"];

function assertAllQuoted(text) {
  for (const line of text.split(/[\n\r\u2028\u2029]/)) assert.match(line, /^>|^$/);
}

/** Telegram lists them by offset, and they may overlap. */
function entitiesFor({ length }, number) {
  const entities = [3, 7, 11, 13, 17].map((step) => {
    const offset = Math.floor(number / step) % (length + 1);
    return { type: ENTITIES[((number + step) % 5) % 4], offset, length: (number * step) % (length - offset + 1) };
  });
  return entities.sort((a, b) => a.offset - b.offset);
}

export default {
  "a Telegram message": {
    pieces: [...MARKERS, "\n", "> ", "~~"],
    limit: 4 * 4096,
    check(text, number) {
      const message = { text, entities: entitiesFor(text, number) };
      const forwarded = telegramWords({ ...message, forward_origin: { type: "hidden_user", sender_user_name: text } });
      assertNoneLost(text, telegramWords(message));
      assertAllQuoted(forwarded);
    },
  },
  "a Discord message": {
    pieces: [
      ...MARKERS,
      "```",
      "```js\n",
      "\n>>> ",
      "`",
      "<@1>",
      "<@!",
      "<a:b:1>",
      "<:",
      "<t:99999999999:R>",
      "<t:-",
      ">",
    ],
    limit: 4 * 4000,
    check(content) {
      assertNoneLost(content, discordWords({ content }));
      assertAllQuoted(discordWords({ content: "", message_snapshots: [{ message: { content } }] }));
    },
  },
  "a Slack message": {
    pieces: [
      ...MARKERS,
      ..."~`<>|",
      "```",
      "&gt;&gt;&gt; ",
      "&amp;",
      "<@UBOT>",
      "<@U1",
      "<!here>",
      "<https://a.example>",
    ],
    limit: 40_000,
    check(text) {
      const post = { text, blocks: [], files: [], attachments: [] };
      const shared = { text, fields: [], blocks: [], message_blocks: [], files: [], attachments: [] };
      const own = slackText(post, "UBOT");
      // A mention or a link shows its label in place of its target.
      if (!text.includes("|")) assertNoneLost(text, own);
      assertAllQuoted(slackText({ ...post, text: "", attachments: [shared] }, "UBOT"));
    },
  },
};
