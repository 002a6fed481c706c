// An answer's Markdown, as each channel splits and shows it.
import assert from "node:assert/strict";
import { toMarkup } from "../../../src/channels/discord/markup.ts";
import { split as splitForDiscord } from "../../../src/channels/discord/send.ts";
import { htmlOf } from "../../../src/channels/email/html.ts";
import { plainParts } from "../../../src/channels/markdown/plain.ts";
import { splitMarkdown } from "../../../src/channels/markdown/split.ts";
import { toMrkdwn } from "../../../src/channels/slack/mrkdwn.ts";
import { split as splitForSlack } from "../../../src/channels/slack/send.ts";
import { toHtml } from "../../../src/channels/telegram/html.ts";
import { split as splitForTelegram } from "../../../src/channels/telegram/send.ts";
import { parseHtml } from "../../support/telegram-html.js";
import { assertNoneLost, MARKERS, markersIn } from "../markers.js";

const MARKDOWN = {
  pieces: [
    ...MARKERS,
    ...MARKERS,
    ..."*_`~<>&[]()|#!",
    ...["**", "~~", "\n\n", "\n> ", "> ", "\n- ", "- ", "\n1. ", "- [x] ", "\n  ", "    ", "\n# ", "\n---\n", "\n==\n"],
    ...[
      "\n```\n",
      "\n```js\n",
      "\n~~~\n",
      "|a|b|\n|-|-|\n",
      "](https://a.example/)",
      "https://a.example/",
      "a@b.example",
    ],
    ...[
      "<b>",
      "</b>",
      "<br>",
      "<script>",
      "<!--",
      "&amp;",
      "<!channel>",
      "<@U1>",
      "\n[a]: https://a.example/\n",
      "[a]",
    ],
  ],
  samples: [
    "# Plan Ж\n\n1. **Ю** and `Щ`\n   ```sh\n   ls Ж\n   ```\n2. [Ю](https://a.example/)\n\n> Щ ~~Ж~~",
    "| Ж | Ю |\n|---|--:|\n| [Щ](https://a.example/) | `Ж|Ю` |\n\n- [ ] Щ\n  - *Ж*",
  ],
  // An answer may be longer, but each part is measured by itself, so the work for a part stays the same.
  limit: 16 * 1024,
};

/** Markdown never shows a fence's language, or the title and the label of a link's definition. */
const HIDDEN = /(?:```|~~~)[^\nЖЮЩ]{0,999}[ЖЮЩ]|\][(:][\s\S]{0,999}["'(]|\]:/;

/** A table's addresses move below it, so the markers are counted, and their order is not checked. */
function assertShown(markdown, shown) {
  if (HIDDEN.test(markdown.replaceAll("\n[a]: https://a.example/\n", "\n"))) return;
  assert.ok(markersIn(shown).length >= markersIn(markdown).length, "text was lost");
}

function assertParts(parts, markdown, isWithinLimit) {
  for (const part of parts)
    assert.ok(part.trim() && isWithinLimit(part), `a part of ${part.length} is blank or too long`);
  assertShown(markdown, parts.join(""));
}

const CHANNELS = [
  function telegram(text) {
    assertParts(splitForTelegram(text).map(toHtml), text, (html) => parseHtml(html).length <= 4096);
  },
  function slack(text) {
    const parts = splitForSlack(text).map(toMrkdwn);
    assertParts(parts, text, ({ length }) => length <= 4000);
    assert.doesNotMatch(parts.join(""), /<(?!https?:\/\/|mailto:)/i);
  },
  function discord(text) {
    assertParts(splitForDiscord(text).map(toMarkup), text, ({ length }) => length <= 2000);
  },
  function plainText(text) {
    const fits = (part) => Buffer.byteLength(part) <= 4095;
    assertParts(plainParts(text, fits), text, fits);
  },
  function mail(text) {
    const html = htmlOf(text);
    assertShown(text, html);
    assert.doesNotMatch(
      html,
      /<(?!\/?(?:p|br|hr|a|em|strong|del|code|pre|blockquote|[uo]l|li|h\d|t(?:able|head|body|[rhd]))[ >])/,
    );
  },
];

export default {
  "splitting Markdown": {
    ...MARKDOWN,
    check(text, number) {
      const limit = 50 + (number % 2000);
      const parts = splitMarkdown(text, limit, ({ length }) => length);
      assert.ok(parts.every(({ length }) => length <= limit));
      assertNoneLost(text, parts.join(""));
      if (text.isWellFormed()) assert.ok(parts.every((part) => part.isWellFormed()));
    },
  },
  "an answer on one of the channels": {
    ...MARKDOWN,
    check: (text, number) => CHANNELS[number % CHANNELS.length](text),
  },
};
