import { expect, test } from "vitest";
import { slow } from "../support/tags.js";
import { createTelegramChat, forwarded, inTopic, received } from "../support/telegram.js";
import { FORUM, OWNER, TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

const FRIEND = 43;
const entity = (type, offset, length, rest) => ({ type, offset, length, ...rest });
const containing = (words) => expect.stringContaining(words);

/**
 * Each case sends in a topic of its own, where `at` is the topic and `to` also mentions the bot.
 * It lists the runs that must follow, each as its text and then its files.
 */
async function check(cases) {
  const chat = await createTelegramChat();
  const { brain, telegram, harness, edit } = chat;
  edit(({ channels }) => channels.phone.telegram.allow.push(FRIEND));
  const all = Object.entries(cases).map(([name, [send, ...runs]], index) => {
    const { entities, ...at } = inTopic(index + 2);
    const reply_to_message = { message_id: 0, from: telegram.me };
    send(telegram, { at, to: { ...at, entities, caption_entities: entities }, replying: { ...at, reply_to_message } });
    return { name, runs, conversation: `${FORUM.id}:${index + 2}` };
  });
  const count = all.flatMap(({ runs }) => runs).length;
  const watch = await brain.watch();
  await watch.event({ event: "job", state: "done" }, count);
  await watch.stop();
  const runs = received(chat);
  const places = harness.runs().map(({ prompt }) => /"conversation":"(.*?)"/.exec(prompt)[1]);
  for (const { name, runs: wanted, conversation } of all) {
    const got = runs.filter((_, index) => places[index] === conversation);
    expect.soft(got, name).toEqual(wanted);
  }
  expect((await chat.queue()).jobs).toHaveLength(count);
}

test("the pieces of one send are one run, and nothing else is joined", async () => {
  const long = `${"a".repeat(4096)}${"b".repeat(1900)}`;
  const digits = Array.from({ length: 12 }, (_, index) => String(index));
  const quote = (words) => `> Forwarded from A neighbour:\n> ${words}`;
  await check({
    "an album, with the mention on one photo": [
      (telegram, { at, to }) =>
        telegram.sayAlbum(["a", "b", "c"], (i) => (i === 1 ? { ...to, caption: "@test_bot widest?" } : at)),
      ["widest?", "a", "b", "c"],
    ],
    "more photos than an album holds": [
      (telegram, { at, to }) => {
        telegram.sayAlbum(digits.slice(0, 10), (i) => (i === 0 ? { ...to, caption: "@test_bot best?" } : at));
        telegram.sayAlbum(digits.slice(10), () => at);
      },
      ["best?", ...digits],
    ],
    "an album with other messages in between": [
      (telegram, { at, to }) => {
        const album = (content) => ({ media_group_id: "mixed", photo: telegram.photo(content) });
        telegram.say(undefined, { ...to, ...album("a"), caption: "@test_bot both" });
        telegram.say("@test_bot between", to);
        telegram.say(undefined, { ...at, ...album("b") });
      },
      ["both", "a", "b"],
      ["between"],
    ],
    "a split text": [(telegram, { at, to }) => telegram.sayLong(`@test_bot ${long}`, (i) => (i ? at : to)), [long]],
    "a text split at a line's end": [
      (telegram, { at, to }) => [telegram.say(`@test_bot ${"a".repeat(3000)}`, to), telegram.say("rest", at)],
      [`${"a".repeat(3000)}\nrest`],
    ],
    "a text past the limit": [
      (telegram, { at, to }) => telegram.sayLong(`@test_bot ${long.repeat(6)}`, (i) => (i ? at : to)),
      [expect.stringMatching(/^a{4096}b.*…\n\n> This is only the start.*whole-text.txt$/), long.repeat(6)],
    ],
    "a comment and two forwards": [
      (telegram, { at, to }) => {
        telegram.say("@test_bot Can I make it?", to);
        telegram.say("Party at 8", { ...at, ...forwarded });
        telegram.say(undefined, { ...at, ...forwarded, caption: "/stop", photo: telegram.photo("map") });
      },
      [`Can I make it?\n\n${quote("Party at 8")}\n\n${quote("/stop")}`, "map"],
    ],
    "a forward and then its comment": [
      (telegram, { at, to }) => [telegram.say("Party", { ...at, ...forwarded }), telegram.say("@test_bot Go?", to)],
      [`Go?\n\n${quote("Party")}`],
    ],
    "a comment and a file": [
      (telegram, { at, to }) => [
        telegram.say("@test_bot Sum", to),
        telegram.say(undefined, { ...at, photo: telegram.photo("bill") }),
      ],
      ["Sum", "bill"],
    ],
    "two short messages": [
      (telegram, { to }) => [telegram.say("@test_bot one", to), telegram.say("@test_bot two", to)],
      ["one"],
      ["two"],
    ],
    "another sender's forward, and a later one": [
      (telegram, { at, to }) => {
        const { date } = telegram.say("@test_bot alone", to);
        telegram.say("theirs", { ...at, ...forwarded, from: FRIEND });
        telegram.say("later", { ...at, ...forwarded, date: date + 60 });
      },
      ["alone"],
    ],
    "a command after a forward": [
      (telegram, { to, replying }) => [
        telegram.say("news", { ...replying, ...forwarded }),
        telegram.say("@test_bot /help", to),
      ],
      [quote("news")],
    ],
    "an album that addresses nobody": [(telegram, { at }) => telegram.sayAlbum(["a", "b"], () => at)],
    "more forwards than a poll holds": [
      (telegram, { at, to }) => {
        telegram.say("@test_bot Sum up", to);
        for (let count = 0; count < 100; count += 1) telegram.say("x", { ...at, ...forwarded });
      },
      [["Sum up", ...Array(100).fill(quote("x"))].join("\n\n")],
    ],
  });
});

test("words reach the agent wherever Telegram puts them", slow, async () => {
  const says = (members, ...run) => [
    (telegram, { replying }) =>
      telegram.say(undefined, { ...replying, ...(members.call ? members(telegram) : members) }),
    run,
  ];
  const repliesTo = (answered, ...run) => [
    (telegram, { to }) => telegram.say("@test_bot this", { ...to, ...answered(telegram) }),
    run,
  ];
  const paragraph = (text) => ({ type: "paragraph", text });
  const checklist = {
    title: "Pack",
    tasks: [
      { id: 1, text: "tent", completion_date: 5 },
      { id: 2, text: "map" },
    ],
  };
  const blocks = (telegram) => [
    { type: "heading", size: 2, text: "Trip" },
    paragraph([
      { type: "strikethrough", text: "May" },
      " ",
      { type: "url", text: { type: "bold", text: "June" }, url: "https://a.example" },
    ]),
    { type: "list", items: [{ label: "1.", has_checkbox: true, is_checked: true, blocks: [paragraph("book")] }] },
    { type: "table", cells: [[{ text: "tent" }, {}, { text: "40" }]] },
    { type: "details", summary: "More", blocks: [{ type: "blockquote", blocks: [paragraph("theirs")] }] },
    { type: "photo", photo: telegram.photo("view"), caption: { text: "The view" } },
    { type: "invented_next_year", text: "new" },
  ];
  await check({
    "a rich message": says(
      (telegram) => ({ rich_message: { blocks: blocks(telegram) } }),
      "## Trip\n\n~~May~~ June (https://a.example)\n\n1. [x] book\n\n| tent |  | 40 |\n\nMore\n> theirs\n\nThe view\n\nnew",
      "view",
    ),
    "a mention in one": [
      (telegram, { at }) => {
        const text = [{ type: "mention", text: "@test_bot", username: "test_bot" }, " hello"];
        telegram.say(undefined, { ...at, rich_message: { blocks: [paragraph(text)] } });
      },
      ["hello"],
    ],
    "a forwarded one": says(
      { ...forwarded, rich_message: { blocks: [paragraph("one"), paragraph("two")] } },
      "> Forwarded from A neighbour:\n> one\n> \n> two",
    ),
    "an animated sticker": says(
      (telegram) => ({
        sticker: { file_id: "tgs", emoji: "👎", is_animated: true, thumbnail: telegram.photo("still")[1] },
      }),
      "👎",
      "still",
    ),
    "strikes, a spoiler and a paste": says(
      {
        text: "🙂 at five six secret\nold new",
        entities: [
          entity("strikethrough", 6, 5),
          entity("spoiler", 15, 6),
          entity("blockquote", 22, 7),
          entity("strikethrough", 22, 3),
        ],
      },
      "🙂 at ~~five~~ six secret\n> ~~old~~ new",
    ),
    "what can be tapped": says(
      {
        text: "here then",
        entities: [
          entity("text_link", 0, 4, { url: "https://a.example" }),
          entity("date_time", 5, 4, { unix_time: 86_400 }),
        ],
        reply_markup: {
          inline_keyboard: [
            [
              { text: "Book", url: "https://b.example" },
              { text: "No", callback_data: "n" },
            ],
          ],
        },
        link_preview_options: { url: "https://c.example" },
      },
      expect.stringMatching(
        /^here then\n\n> here: https:..a.example\n\n> then: 1970-01-02.*\n\n> Book: https:..b.example\n\n.*c.example$/,
      ),
    ),
    "a poll": says(
      {
        poll: {
          question: "When?",
          options: [
            { text: "May", voter_count: 2 },
            { text: "June", voter_count: 0 },
          ],
        },
      },
      "Poll: When?\n- May (votes: 2)\n- June",
    ),
    "a checklist": says({ checklist }, "Checklist: Pack\n- [x] tent\n- [ ] map"),
    "a tick": says(
      { checklist_tasks_done: { checklist_message: { checklist }, marked_as_done_task_ids: [1] } },
      "> Ticked off: tent",
    ),
    "a die": says({ dice: { emoji: "🎲", value: 4 } }, "🎲 4"),
    "a venue": says({ venue: { title: "The Mill" }, location: {} }, "", containing("The Mill")),
    "a reply to a photo": repliesTo(
      (telegram) => ({ reply_to_message: { message_id: 900, photo: telegram.photo("bill") } }),
      "this",
      "quoted bill",
    ),
    "a reply to a place": repliesTo(
      () => ({ reply_to_message: { message_id: 901, location: { latitude: 1.5 } } }),
      "this",
      expect.stringMatching(/^quoted .*1\.5/),
    ),
    "a reply to a task": repliesTo(
      () => ({ reply_to_message: { message_id: 902, checklist }, reply_to_checklist_task_id: 2 }),
      "this\n\n> In reply to:\n> map",
    ),
    "a reply to another chat": repliesTo(
      (telegram) => ({ external_reply: { photo: telegram.photo("flyer") }, quote: { text: "at 8" } }),
      "this\n\n> In reply to:\n> at 8",
      "quoted flyer",
    ),
    "an edit that came before the message was read": [
      (telegram, { at, to }) =>
        telegram.edit(telegram.say("hello", { ...at, date: Math.floor(Date.now() / 1000) - 60 }), {
          ...to,
          text: "@test_bot hello",
        }),
      ["hello"],
    ],
  });
});

test("a slow album holds up only its own chat's messages, and is still one run", slow, async () => {
  const chat = await createTelegramChat();
  const { brain, telegram, harness, shown } = chat;
  let finish;
  const download = new Promise((resolve) => {
    finish = () => resolve("b");
  });
  await brain.watch();
  telegram.mostPerPoll = 1;
  telegram.sayAlbum(["a", download, "c"], (index) => index === 2 && { caption: "widest?" });
  await until(() => telegram.callsOf("getFile").length === 2);
  for (const text of ["behind", "/help"]) telegram.say(text);
  telegram.say("@test_bot elsewhere", inTopic(5));
  await Promise.all([shown("re: elsewhere"), shown("this list")]);
  expect(harness.inputs()).toEqual(["elsewhere"]);

  finish();
  await shown("re: behind");
  expect(received(chat)).toEqual([["elsewhere"], ["widest?", "a", "b", "c"], ["behind"]]);
  expect(harness.runs()[2].context.history[0].attachments.map(({ path }) => brain.read(path))).toEqual(["a", "b", "c"]);
});

test("the owner is told that an edit is not run, unless it adds a forgotten mention", slow, async () => {
  const { brain, telegram, harness, shown, shownTexts } = await createTelegramChat();
  await brain.watch();
  const message = telegram.say("at five");
  await shown("re: at five");
  telegram.edit({ ...message, message_id: 900, text: undefined, location: { latitude: 1 } });
  for (const text of ["at six", "at seven"]) telegram.edit(message, { text });
  const unaddressed = telegram.say("forgot", { ...inTopic(5), entities: [] });
  telegram.say("@test_bot marker", inTopic(5));
  await shown("re: marker");
  telegram.edit(unaddressed, { ...inTopic(5), text: "@test_bot forgot" });
  await shown("re: forgot");
  expect(await shown("I do not read edits")).toMatchObject({ chat_id: String(OWNER) });
  expect(shownTexts()).toHaveLength(4);
  expect(harness.inputs()).toEqual(["at five", "marker", "forgot"]);
});

test("a server that runs with --local has its own files read from disk, and no others", slow, async () => {
  const chat = await createTelegramChat();
  const { brain, telegram, harness } = chat;
  brain.write(`server/${TOKEN}/photos/file_0.jpg`, "local photo");
  brain.write("server/private.txt", "private");
  const paths = ["photos/file_0.jpg", "photos/in-a-container.jpg", "../private.txt"];
  for (const file_id of paths) {
    telegram.localPaths[file_id] = `${brain.path("server")}/${TOKEN}/${file_id}`;
    telegram.say(undefined, { caption: "look", document: { file_id } });
  }
  await brain.watch();
  await harness.started(3);
  expect(received(chat).map(([, file]) => file)).toEqual(["local photo", containing("--local"), containing("--local")]);
  expect(
    harness
      .runs()
      .map(({ prompt }) => prompt)
      .join(),
  ).not.toContain(TOKEN);
});
