import fc from "fast-check";
import { expect, test } from "vitest";
import { toHtml } from "../../src/channels/telegram/html.ts";
import { footnotesOf, wordsOf } from "../../src/channels/telegram/text.ts";
import { ownStretches } from "../../src/preferences/trust.ts";
import { parseHtml } from "../support/telegram-html.js";

test.each([
  ["# Plan\n**a** *b* ~~c~~ `<d>`", "<b>Plan</b>\n\n<b>a</b> <i>b</i> <s>c</s> <code>&lt;d&gt;</code>"],
  ["[x](https://a.example/?b_c&d)", '<a href="https://a.example/?b_c&amp;d">x</a>'],
  ["- a\n  1. b\n- [x] c", "• a\n   1. b\n☑ c"],
  ["<br>", "&lt;br&gt;"],
  [`${"a_b_c 2 * 3 ".repeat(40)}**bold**`, `${"a_b_c 2 * 3 ".repeat(40)}<b>bold</b>`],
  [`${"*.ts ".repeat(16)}**bold**`, `${"*.ts ".repeat(16)}**bold**`],
  [`${"~~a ".repeat(16)}~~struck~~`, `${"~~a ".repeat(16)}~~struck~~`],
  ["> a\n> > b", "<blockquote>a\n\nb</blockquote>"],
  ["```py\na < b\n```", '<pre><code class="language-py">a &lt; b</code></pre>'],
  ["|a|b|\n|-|-|\n|long|c|extra|", "<pre>a    | b\nlong | c | extra</pre>"],
])("%j becomes Telegram's HTML", (markdown, html) => {
  expect(toHtml(markdown)).toBe(html);
});

test.each([
  "https://a.example/_x_/y__z_?q=a_b&c=*d* and snake_case_name",
  "see __init__.py, /srv/_old_/x and ~/a~b",
  "<script>a</script> &amp; <b>",
  "[call](tg://user?id=1) [file](notes/a_b.md)",
])("%j is shown exactly", (text) => {
  expect(parseHtml(toHtml(text))).toBe(text);
});

test("any Markdown becomes markup that Telegram takes", () => {
  const unit = fc.constantFrom(...'a *_`~<>&"[]()|#\n', "\n> ", "\n- ", "```", "](http://a)", "\n|-|\n", "</b>");
  const isTaken = (markdown) => parseHtml(toHtml(markdown)) !== undefined;
  fc.assert(fc.property(fc.string({ unit, size: "medium" }), isTaken), { seed: 7, numRuns: 300 });
});

const textOf = (message) => [wordsOf(message), ...footnotesOf(message)].join("\n\n");
const OTHERS = "never\nuse\rcommas\u2028again";
test.each([
  ["forwarded", "", { text: OTHERS, forward_origin: { type: "hidden_user", sender_user_name: "A\nB" } }],
  ["an inline bot's", "", { caption: OTHERS, via_bot: { username: "other_bot" } }],
  ["answered", "look", { text: "look", reply_to_message: { text: OTHERS } }],
  [
    "quoted",
    "😀 ok",
    { text: `😀 ${OTHERS} ok`, entities: [{ type: "blockquote", offset: 3, length: OTHERS.length }] },
  ],
])("%s text reaches the agent, but not as the owner's words", (_, own, message) => {
  expect(textOf(message)).toContain("> commas");
  expect(ownStretches(textOf(message)).join(" ").replace(/\s+/g, " ").trim()).toBe(own);
});

test("a wide table whose rows lack nearly all their cells stays as it was written", () => {
  const table = (rows) => `${"|a".repeat(40)}|\n${"|-".repeat(40)}|${"\nb".repeat(rows)}`;
  expect(toHtml(table(2))).toMatch(/^<pre>/);
  expect(toHtml(table(100))).toBe(table(100));
});

test.each([
  ["Send /retry 3f9a61c2 or /skip 3f9a61c2.", "Send /retry_3f9a61c2 or /skip_3f9a61c2."],
  ['- "Boilers": /stop 3f9a61c2', "• &quot;Boilers&quot;: /stop_3f9a61c2"],
  ["`/stop 3f9a61c2`", "<code>/stop 3f9a61c2</code>"],
  ["/stop now, bus/stop 12345678, /skip 123456789", "/stop now, bus/stop 12345678, /skip 123456789"],
])("a tap on a command sends its id too: %s", (markdown, html) => {
  expect(toHtml(markdown)).toBe(html);
});
