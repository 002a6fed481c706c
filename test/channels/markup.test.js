import { expect, test } from "vitest";
import { startNtfy } from "../support/ntfy.js";
import { helperBrain, install } from "../support/one-assistant.js";
import { createSlackChat } from "../support/slack.js";
import { createTelegramChat } from "../support/telegram.js";

/** Each paragraph of one answer: as written, then for Telegram, for Slack and as plain text. */
const PARAGRAPHS = [
  ["**提醒：**周五交房租。", "<b>提醒：</b>周五交房租。", "*提醒：*\u200b周五交房租。", "提醒：周五交房租。"],
  ["**Note:**rent _now_", "<b>Note:</b>rent <i>now</i>", "*Note:*\u200brent _now_", "Note:rent now"],
  ["R&amp;D &mdash; a<br>b", "R&amp;D — a\nb", "R&amp;D — a\nb", "R&D — a\nb"],
  ["~~3~~ `&lt;`", "<s>3</s> <code>&amp;lt;</code>", "~3~ `&amp;lt;`", "~3~ &lt;"],
  Array(4).fill("2*3*4, 3~5天，6~8天"),
  [
    "见https://a.example，**好**",
    "见https://a.example，<b>好</b>",
    "见<https://a.example>，\u200b*好*",
    "见https://a.example，好",
  ],
  [
    "[app](http://localhost:3000/) [**disk**](http://nas/a) [me](mailto:a@example.org)",
    "app (http://localhost:3000/) disk (http://nas/a) me (a@example.org)",
    "<http://localhost:3000/|app> <http://nas/a|disk> <mailto:a@example.org|me>",
    "app (http://localhost:3000/) disk (http://nas/a) me (a@example.org)",
  ],
  [
    "[`x`][1]\n\n[1]: https://a.example/x",
    '<a href="https://a.example/x">x</a>',
    "<https://a.example/x|x>",
    "x (https://a.example/x)",
  ],
  [
    "|Plan|Use|\n|-|-|\n|**Basic**|`a|b`|\n|高级|[go](https://a.example/)<br>on|",
    "<pre>Plan  | Use\nBasic | a|b\n高级  | go [1]\n      | on</pre>\n[1] https://a.example/",
    "```\n| Plan  | Use    |\n|-------|--------|\n| Basic | a|b    |\n| 高级  | go [1] |\n|       | on     |\n```\n[1] <https://a.example/>",
    "Plan  | Use\nBasic | a|b\n高级  | go [1]\n      | on\n[1] https://a.example/",
  ],
];
const [ANSWER, TELEGRAM, SLACK, PLAIN] = [0, 1, 2, 3].map((form) => PARAGRAPHS.map((row) => row[form]).join("\n\n"));

test("Telegram shows no raw markup, and every address", async () => {
  const { telegram, send } = await createTelegramChat();
  await send({ text: ANSWER });
  expect(telegram.shown.map(({ html }) => html)).toEqual([TELEGRAM]);
});

test("Slack shows no raw markup, and every address", async () => {
  const { slack, send } = await createSlackChat();
  await send({ text: ANSWER });
  expect(slack.texts()).toEqual([SLACK]);
});

test("ntfy and the desktop show no raw markup, and every address", async () => {
  const ntfy = await startNtfy();
  const channels = { push: { ntfy: { topic: "news", api_url: ntfy.url } }, screen: { desktop: {} } };
  const brain = helperBrain({}, { channels });
  install(brain, "osascript", `for last; do :; done; printf '%s' "$last" > shown`);
  for (const name of Object.keys(channels)) await brain.bf(["channel", "send", name, "--stdin"], { stdin: ANSWER });
  expect([...ntfy.texts(), brain.read("shown")]).toEqual([PLAIN, PLAIN]);
});
