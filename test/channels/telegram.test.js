import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { noisyPng } from "../support/pictures.js";
import { openSender } from "../support/sender.js";
import { slow } from "../support/tags.js";
import { createTelegramChat, filesHolding, inTopic, startTelegram } from "../support/telegram.js";
import { FORUM, OWNER, refusal, TOKEN, tooMany } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

test("only the owner is answered, in private or when addressing the bot in a listed group", async () => {
  const { brain, telegram, harness, shown, shownTexts } = await createTelegramChat();
  telegram.files.theirs = "data";
  telegram.say("stranger", { from: 9, document: { file_id: "theirs" } });
  telegram.say("/status", { from: 9 });
  telegram.say("@test_bot stranger", { ...inTopic(5), from: 9 });
  telegram.say("@test_bot unlisted", { ...inTopic(5), chat: { id: -3, type: "group" } });
  telegram.say("@test_bot again", { ...inTopic(5), chat: { id: -3, type: "group" } });
  telegram.say("@test_bot a stranger's group", { ...inTopic(5), chat: { id: -4, type: "group" }, from: 9 });
  telegram.say("unlisted chatter", { chat: { id: -5, type: "group" } });
  telegram.say("@else_bot not us", inTopic(5));
  telegram.say("chatter", { chat: FORUM, reply_to_message: { from: telegram.me, forum_topic_created: {} } });
  telegram.say(undefined, { pinned_message: {} });
  telegram.say("hello");
  const watch = await brain.watch();
  expect(await shown("re: hello")).toMatchObject({
    chat_id: String(OWNER),
    link_preview_options: { is_disabled: true },
  });

  const { message_id } = telegram.say("@test_bot in a topic", inTopic(5));
  const answer = await shown("re: in a topic");
  expect(answer).toMatchObject({ chat: { id: FORUM.id }, message_thread_id: 5, reply_parameters: { message_id } });
  telegram.say("a reply", { chat: FORUM, message_thread_id: 77, reply_to_message: answer });
  expect(await shown("re: a reply")).not.toHaveProperty("message_thread_id");
  telegram.say("@test_bot /rules", inTopic(5));
  expect(await shown("private chat")).toMatchObject({ message_thread_id: 5 });

  await until(() => telegram.pending.length === 0);
  const { stdout, stderr } = await watch.stop();
  expect(harness.inputs()).toEqual(["hello", "in a topic", "a reply"]);
  expect(shownTexts()).toHaveLength(5);
  expect(await shown('add "-3" to groups')).toMatchObject({ chat_id: String(OWNER) });
  expect(telegram.callsOf("getFile")).toEqual([]);
  expect(stdout + stderr).not.toContain(TOKEN);
  expect(filesHolding(brain.scratch, TOKEN)).toEqual([]);
});

test(
  "a long post keeps its topic in every part, and a refused second part does not repeat the first",
  slow,
  async () => {
    const { brain, telegram, send, shownTexts } = await createTelegramChat();
    const lines = Array.from({ length: 150 }, (_, index) => `line_${index} <👨‍👩‍👧> & https://a.example/x_y_`);
    const rows = lines.map((line) => `| ${line} |`);
    const text = [...lines, "```js", ...lines, "```", "", "| head |", "|---|", ...rows].join("\n");
    telegram.faults.sendMessage = () => telegram.callsOf("sendMessage").length === 2 && tooMany(401);
    const refused = await send({ text, conversation: `${FORUM.id}:5` });
    expect(refused.json).toMatchObject({ state: "pending", error: expect.stringContaining("wait 401 s") });

    brain.advance(300);
    await brain.bf(["update"]);
    expect(telegram.shown).toHaveLength(1);
    brain.advance(102);
    await brain.json(["update"]);
    const arrived = shownTexts().flatMap((part) => part.split("\n"));
    expect(arrived.filter((line) => line !== "head" && line !== "")).toEqual([...lines, ...lines, ...lines]);
    for (const part of telegram.shown) {
      expect(part).toMatchObject({
        message_thread_id: 5,
        parse_mode: "HTML",
        link_preview_options: { is_disabled: true },
      });
    }
  },
);

test("refused markup gets one plain resend", slow, async () => {
  const { telegram, send } = await createTelegramChat();
  telegram.faults.sendMessage = ({ parse_mode }) => parse_mode && refusal(400, "Bad Request: can't parse entities");
  await send({ text: "**a_b**", conversation: `${FORUM.id}:1` });
  expect(telegram.shown).toMatchObject([{ text: "**a_b**", link_preview_options: { is_disabled: true } }]);
  expect(telegram.callsOf("sendMessage")).toHaveLength(2);
});

test("files are saved under safe names, and what cannot be saved is described", slow, async () => {
  const { brain, telegram, harness } = await createTelegramChat();
  Object.assign(telegram.files, { big: "large photo", odd: "odd", voice: "ogg", liar: Buffer.alloc(21 * 2 ** 20) });
  const sent = [
    { caption: "look", photo: [{ file_id: "small" }, { file_id: "big" }] },
    { document: { file_id: "odd", file_name: "../../CLAUDE\n.md", mime_type: "a\0b" } },
    { voice: { file_id: "voice", mime_type: "audio/ogg" } },
    { video: { file_id: "huge", file_size: 2 ** 30 } },
    { document: { file_id: "liar", file_size: 3 } },
    { location: { latitude: 1.5, longitude: 2 } },
    { invented_next_year: {} },
  ];
  for (const members of sent) telegram.say(undefined, members);
  const watch = await brain.watch();
  await harness.started(sent.length);

  const [photo, odd, voice, ...unsaved] = harness.runs().map(({ context }) => context.message.attachments[0]);
  expect(harness.inputs()[0]).toBe("look");
  expect([photo, odd, voice].map(({ path }) => brain.read(path))).toEqual(["large photo", "odd", "ogg"]);
  expect(odd.path).toMatch(/^attachments\/\w+-CLAUDE_\.md$/);
  const notes = ["20 MiB", "20 MiB", '"latitude":1.5', "cannot be read"];
  expect(unsaved).toMatchObject(notes.map((note) => ({ path: "", note: expect.stringContaining(note) })));
  expect(telegram.callsOf("getFile").map(({ file_id }) => file_id)).not.toContain("huge");
  await watch.stop();
  expect(filesHolding(brain.root, TOKEN)).toEqual([]);
});

test("a picture is shown as a photo, unless it is outside a photo's limits", async () => {
  const telegram = await startTelegram();
  const settings = { telegram: { token: "BOT_TOKEN", allow: [`${OWNER}`], api_url: telegram.url } };
  const { attempt, file } = openSender(createBrain(), { settings, secrets: { BOT_TOKEN: TOKEN } });
  const picture = noisyPng(5000);
  const narrow = Buffer.from(picture);
  narrow.writeUInt32BE(9000, 16);
  const heavy = Buffer.concat([picture, Buffer.alloc(11_000_000)]);
  await attempt({ files: [file("a.png", picture, "**Sales**"), file("narrow.png", narrow), file("heavy.png", heavy)] });
  const [photo, ...documents] = telegram.shown;
  expect(photo).toMatchObject({ photo: { bytes: picture }, caption: "Sales" });
  expect(documents.map(({ document }) => document.name)).toEqual(["narrow.png", "heavy.png"]);
  expect(documents[1].document.bytes.equals(heavy)).toBe(true);
  expect(telegram.callsOf("sendPhoto")).toHaveLength(2);
});
