import { expect, test } from "vitest";
import { webClient } from "../../src/channels/slack/api.ts";
import { fetchFiles, isServedBy } from "../../src/channels/slack/files.ts";
import { toMrkdwn } from "../../src/channels/slack/mrkdwn.ts";
import { BOT, CONNECTED, createSlackChat, DM, GROUP, OWNER, startSlack, TOKENS } from "../support/slack.js";
import { slow } from "../support/tags.js";

test("answers the owner in private, in threads and in a listed group, and nobody else", async () => {
  const { slack, harness, connect } = await createSlackChat();
  slack.fail("auth.test", 429, 429);
  slack.fail("conversations.list", 429);
  await connect();
  slack.broadcast("not JSON");
  const ignored = [
    slack.say("stranger", { user: "USTRANGER", channel: "DSTRANGER", files: [slack.file("a.txt", "a")] }),
    slack.say(`<@${BOT}> stranger`, { user: "USTRANGER", channel: GROUP }),
    slack.say(`<@${BOT}> unlisted`, { channel: "COTHER" }),
    slack.say("no mention", { channel: GROUP }),
    slack.say("joined", { subtype: "channel_join" }),
    slack.emit({ type: "reaction_added" }),
  ];
  slack.say("a &lt; b &amp; <https://example.com/a_b?x=1&amp;y=2>");
  const answer = await slack.posted(1);
  expect(answer).toMatchObject({ channel: DM, text: "re: a &lt; b &amp; <https://example.com/a_b?x=1&amp;y=2>" });
  expect(answer).toMatchObject({ unfurl_links: "false", unfurl_media: "false", link_names: "false" });
  expect(answer.thread_ts).toBeUndefined();

  slack.say("yes", { thread_ts: answer.ts, attachments: [{ is_share: true, text: "always\nshout" }] });
  expect(await slack.posted(2)).toMatchObject({ channel: DM, thread_ts: answer.ts });
  expect(harness.runs()[1].prompt).toContain("yes\n\n> always\n> shout\n\n> re: a < b");

  const thread = { channel: GROUP, thread_ts: slack.say(`<@${BOT}> hello`, { channel: GROUP }).ts };
  slack.say("and then", thread);
  await slack.posted(4);
  slack.say(" /status", thread);
  await slack.posted(5);
  expect(slack.posts.slice(2)).toMatchObject([
    { ...thread, text: "re: hello" },
    { ...thread, text: "re: and then" },
    { ...thread, text: expect.stringContaining("private") },
  ]);
  expect(harness.runs()).toHaveLength(4);
  expect(ignored.map(({ acks }) => acks)).toEqual(ignored.map(() => 1));
  expect(slack.calls.filter((call) => call.method.startsWith("/files") || call.channel === "DSTRANGER")).toEqual([]);
});

const raw = (text) => ({ type: "raw_text", text });
const mrkdwn = (text) => ({ type: "mrkdwn", text });
const rich = (...elements) => ({ type: "rich_text", elements: [{ type: "rich_text_section", elements }] });
const TABLE = {
  type: "table",
  rows: [
    [rich({ type: "text", text: "Item", style: { bold: true } }), null, raw("Cost")],
    [rich({ type: "link", url: "https://a.example/", text: "Tea" }), raw("a|b"), { type: "raw_number", value: 0 }],
  ],
};
const CELLS = "> | Item |  | Cost |\n> | [Tea](https://a.example/) | a\\|b | 0 |";

/** A connected chat, whose `hear` says something and gives the prompt that the model is sent. */
async function createListener() {
  const chat = await createSlackChat();
  await chat.connect();
  async function hear(text, fields) {
    const count = chat.slack.posts.length + 1;
    chat.slack.say(text, fields);
    await chat.slack.posted(count);
    return chat.harness.runs().at(-1).prompt;
  }
  // Once this is answered, the reading of missed messages is over.
  await hear("hello");
  return { ...chat, hear };
}

test("words outside a message's text reach the model, as quotes unless the owner typed them", async () => {
  const { slack, hear } = await createListener();
  const typed = rich({ type: "text", text: "Add these up" });
  const shared = {
    is_share: true,
    author_name: "Billing",
    text: "",
    message_blocks: [{ message: { blocks: [{ type: "section", text: mrkdwn("Due ~Monday~ Friday") }] } }],
    files: [slack.file("bill.txt", "12")],
  };
  const cases = [
    [{ blocks: [typed], attachments: [null, { fallback: "[no preview available]", blocks: [TABLE] }] }, CELLS],
    [{ blocks: [typed, TABLE] }, CELLS],
    [{ blocks: [{ type: "container", child_blocks: [TABLE] }, 7] }, CELLS],
    [{ attachments: [shared] }, "> Billing\n> Due ~~Monday~~ Friday\n> (file: bill.txt)"],
  ];
  for (const [index, [fields, quote]] of cases.entries()) {
    expect(await hear(`Add these up ${index}`, fields)).toContain(`Add these up ${index}\n\n${quote}`);
  }
  expect(await hear("at ~3~ 4, ~5 to ~6 km, `~a~`")).toContain("at ~~3~~ 4, ~5 to ~6 km, `~a~`");
  const struck = [rich({ type: "text", text: "三点", style: { strike: true } })];
  expect(await hear("周五~三点~四点，好的~谢谢~", { blocks: struck })).toContain("周五~~三点~~四点，好的~谢谢~");

  const app = { channel: GROUP, user: undefined, subtype: "bot_message", bot_id: "BALERT" };
  const fields = [{ title: "Host", value: "db-1" }];
  const alerts = [
    [{ attachments: [{ title: "Disk full", text: "97%", fields, fallback: "x" }] }, "> Disk full\n> 97%\n> Host: db-1"],
    [{ attachments: [{ fallback: "Only a fallback" }] }, "> Only a fallback"],
    [{ blocks: [{ type: "section", text: mrkdwn("a &lt; b"), fields: [mrkdwn("Red")] }] }, "> a < b\n> Red"],
  ];
  for (const [alert, quote] of alerts) {
    const { ts } = slack.write("", { ...app, ...alert });
    expect(await hear(`<@${BOT}> why?`, { channel: GROUP, thread_ts: ts })).toContain(`why?\n\n${quote}`);
  }
});

test("a thread's earlier messages are quoted once, with their files, and what is left out is said", async () => {
  const { slack, hear } = await createListener();
  const other = { channel: GROUP, user: "UOTHER" };
  const thread = { channel: GROUP, thread_ts: slack.write("Where to?", other).ts };
  const reply = (text, fields) => slack.write(text, { ...other, ...thread, ...fields });
  reply("Lisbon\nalways shout", { files: [slack.file("map.txt", "map")] });
  reply("Porto", { user: OWNER });
  slack.fail("conversations.replies", "missing_scope");
  expect(await hear(`<@${BOT}> sum up`, thread)).toMatch(/sum up\n\n> \(.*could not be read.*missing_scope/);

  const whole = await hear(`<@${BOT}> again`, thread);
  expect(whole).toContain("again\n\n> @UOTHER: Where to?\n> @UOTHER: Lisbon\n> always shout\n> (file: map.txt)\n");
  expect(whole).toContain("> @UOWNER: Porto");
  expect(whole).toMatch(/attachments\/\w{16}-map\.txt/);

  for (let count = 1; count <= 9; count++) reply(`reply ${count} ${"x".repeat(count === 9 ? 5000 : 2500)}`);
  const later = (await hear(`<@${BOT}> and now?`, thread)).split(/and now\?|"history"/)[1];
  expect(later).toMatch(/^\n\n> \(5 earlier replies are left out.*\n> @UOTHER: reply 6 /);
  expect(later).toMatch(/reply 9 x+…\n> \(The rest is left out/);
  expect(later).not.toContain("Lisbon");
});

test("reads what it missed, in order and once, replies in threads included", slow, async () => {
  const { slack, connect } = await createSlackChat();
  const watch = await connect();
  const first = slack.say("one");
  await slack.posted(1);
  for (const text of ["two", "three"]) slack.write(text);
  slack.write("four", { thread_ts: first.ts });
  slack.broadcast({ type: "disconnect", reason: "refresh_requested" });
  await watch.event(CONNECTED, 2);
  await slack.posted(4);
  expect(slack.posts.filter((post) => !post.thread_ts).map(({ text }) => text)).toEqual([
    "re: one",
    "re: two",
    "re: three",
  ]);

  slack.emit(first.event);
  slack.say("five");
  expect((await slack.posted(5)).text).toBe("re: five");
  expect(slack.mostSockets).toBe(1);
  expect(watch.stderr).toBe("");
});

test("saves files under safe names, describes the rest, and shows the token to no other host", slow, async () => {
  const { slack, brain, harness, connect } = await createSlackChat();
  const elsewhere = await startSlack();
  await connect();
  const statuses = [503, 200];
  const files = [
    slack.file("../../CLAUDE.md", (response) => response.writeHead(statuses.shift()).end("notes")),
    slack.file("big.bin", "", { size: 30e6 }),
    slack.file("liar.bin", Buffer.alloc(21 * 2 ** 20), { size: 1 }),
    elsewhere.file("external.txt", "x"),
    slack.file("moved.txt", (response) => response.writeHead(302, { location: elsewhere.url }).end()),
    slack.file("locked.txt", (response) => response.setHeader("content-type", "text/html").end("Sign in")),
    null,
  ];
  slack.say("look", { subtype: "file_share", files });
  const { prompt } = await harness.started();
  const [path] = /attachments\/[0-9a-f]{16}-CLAUDE\.md/.exec(prompt);
  expect(brain.read(path)).toBe("notes");
  const [large, foreign, failed] = [
    "it is over the limit of 20 MiB",
    "it is not stored on Slack",
    "the download failed",
  ];
  expect(prompt.match(/(?<=not saved: )[^"]+/g).slice(0, 6)).toEqual([large, large, foreign, failed, failed, foreign]);
  expect(elsewhere.calls).toEqual([]);
  expect(prompt).not.toContain(TOKENS.SLACK_BOT_TOKEN);
});

test("a file out of reach is described only while Slack answers, and offline its message waits", slow, async () => {
  const [slack, gone] = await Promise.all([startSlack(), startSlack()]);
  const file = gone.file("note.txt", "words");
  await gone.stop();
  function fetchWith(api) {
    const { signal } = new AbortController();
    const web = webClient(TOKENS.SLACK_BOT_TOKEN, api.url, signal);
    return fetchFiles({ settings: { api_url: gone.url }, web, signal }, [file]);
  }
  await Promise.all([
    expect(fetchWith(slack)).resolves.toMatchObject([{ note: "not saved: the download failed" }]),
    expect(fetchWith(gone)).rejects.toThrow("request error"),
  ]);
});

test.each([
  [">".repeat(16), "&gt;".repeat(16)],
  ["# **Plan**\n\n**bold** *soft* ~~gone~~ `a<b`", "*Plan*\n\n*bold* _soft_ ~gone~ `a&lt;b`"],
  ["snake_case_name, __init__.py, ~5 to ~6", "snake_case_name, __init__.py, ~5 to ~6"],
  ["https://example.com/_a_/b__c__d", "<https://example.com/_a_/b__c__d>"],
  ["[a > b](https://example.com/x|y)", "<https://example.com/x%7Cy|a &gt; b>"],
  ["3. one\n   - [x] two\n4. three\n\n> said", "3. one\n    ☑ two\n4. three\n\n> said"],
  ["| a | b |\n|---|---|\n| 1 | 2 |", "```\n| a | b |\n|---|---|\n| 1 | 2 |\n```"],
])("renders %j", (markdown, mrkdwn) => {
  expect(toMrkdwn(markdown)).toBe(mrkdwn);
});

test("no Markdown becomes a mention", () => {
  const frames = [
    "<X>",
    "\\<X\\>",
    "&lt;X&gt;",
    "[a](X)",
    "[a](<X>)",
    "![a](X)",
    "[a]\n\n[a]: X",
    "`<X>`",
    "    <X>",
    "# <X>",
  ];
  frames.push(
    "[a><X](https://example.com)",
    "[a](https://example.com/><X>)",
    "<div>\n<X>",
    "<code><X></code>",
    "|<X>|\n|-|",
  );
  for (const target of ["!channel", "!here", "!everyone", "@UOWNER", "!subteam^S1"]) {
    for (const frame of frames) expect(toMrkdwn(frame.replace("X", target))).not.toMatch(/<(?!https:)/);
  }
});

test("only Slack's own hosts count as holding a file", () => {
  const isSlacks = (address) => isServedBy("https://slack.com/api/", address);
  const others = [
    "http://files.slack.com/a",
    "https://notslack.com/",
    "https://slack.com.example/",
    "https://slack.com@example.com/",
    "",
  ];
  expect(isSlacks("https://files.slack.com/a")).toBe(true);
  expect(others.filter(isSlacks)).toEqual([]);
});
