import { inTopic, startTelegram } from "../../support/telegram.js";
import { parseHtml } from "../../support/telegram-html.js";
import { FORUM, OWNER, refusal, TOKEN, tooMany } from "../../support/telegram-server.js";
import { atCall } from "./chat.js";
import { channelContract } from "./suite.js";

const PEOPLE = { owner: OWNER, friend: 43, stranger: 9, latecomer: 10 };
const METHODS = { text: "sendMessage", file: "sendDocument" };
const FAULTS = { busy: tooMany(1), lost: "reset", hangs: "mute" };

const conversationOf = ({ chat_id, message_thread_id }) => [chat_id, message_thread_id].filter(Boolean).join(":");

function viewOf(shown) {
  const { document, caption, text, html = "", reply_markup, link_preview_options } = shown;
  return {
    shown,
    to: conversationOf(shown),
    text: caption ?? text,
    file: document && { name: document.name, text: document.text },
    code: [...html.matchAll(/<pre>.*?<\/pre>/gs)].map(([code]) => parseHtml(code)),
    buttons: reply_markup?.inline_keyboard.flat().map((key) => ({ label: key.text, command: key.callback_data })),
    pings: html.match(/href="tg:/g) ?? [],
    hasPreview: !document && !link_preview_options?.is_disabled,
  };
}

function wordsIn(place, text, isChatter) {
  if (!place) return { text };
  const topic = { ...inTopic(5), ...(place === "unlisted" && { chat: { id: -3, type: "group" } }) };
  if (isChatter) return { ...topic, text, entities: [] };
  if (!text.startsWith("/")) return { ...topic, text: `@test_bot ${text}` };
  const command = `${text}@Test_bot`;
  return { ...topic, text: command, entities: [{ type: "bot_command", offset: 0, length: command.length }] };
}

async function open(brain) {
  const telegram = await startTelegram();
  const allow = [`${PEOPLE.owner}`, `${PEOPLE.friend}`];
  function say(words, { from, place, isChatter, file } = {}) {
    const { text, ...members } = { ...wordsIn(place, words, isChatter), from, date: Math.floor(brain.now() / 1000) };
    if (!file) return telegram.say(text, members);
    const file_id = `file-${telegram.nextMessage}`;
    telegram.files[file_id] = file.content;
    return telegram.say(undefined, {
      ...members,
      caption: text || undefined,
      document: { file_id, file_name: file.name },
    });
  }
  return {
    settings: { telegram: { token: "BOT_TOKEN", allow, groups: [`${FORUM.id}`], api_url: telegram.url } },
    secrets: { BOT_TOKEN: TOKEN },
    people: PEOPLE,
    places: { home: `${OWNER}`, group: `${FORUM.id}:5` },
    words: { noFiles: "not enough rights", revoked: () => "token is wrong" },
    say,
    paste: (text) => telegram.sayLong(text),
    isListenedTo: () => telegram.isPolled,
    redeliver: ({ text, from: _, ...members }) => telegram.say(text, members),
    isConfirmed: (message) => !telegram.pending.some((update) => update.message === message),
    downloads: () => telegram.callsOf("getFile").length,
    typedIn: () => telegram.callsOf("sendChatAction").map(conversationOf),
    seen: () => telegram.shown.map(viewOf),
    press({ shown }, label, { from, command } = {}) {
      const press = telegram.press(shown, label, { from, data: command });
      return () => press.answer !== undefined;
    },
    fail(what, how, number = 1) {
      telegram.faults[METHODS[what]] = atCall(number, FAULTS[how]);
    },
    refuseFiles(isRefused) {
      telegram.faults.sendDocument = () => isRefused && refusal(400, "not enough rights");
    },
    revoke: () => Object.assign(telegram, { token: "1000:renewed" }).token,
    refusedLogins: () => telegram.calls.length,
    stop: () => telegram.stop(),
    start: () => telegram.start(),
  };
}

channelContract({ open, lacks: ["repeats"], killsUntilDelivered: true });
