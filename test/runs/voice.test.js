import { expect, test } from "vitest";
import { whyUntrusted } from "../../src/preferences/trust.ts";
import { createAble, tool } from "../support/abilities.js";
import { bash, createAsking } from "../support/asking.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { createControlled } from "../support/control.js";
import { attach, installTranscriber, TRANSCRIBE } from "../support/media.js";
import { allDelivered } from "../support/queue-file.js";
import { createSlackChat, OWNER as SLACK_OWNER } from "../support/slack.js";
import { slow } from "../support/tags.js";
import { createTelegramChat, forwarded } from "../support/telegram.js";
import { isAlive, until } from "../support/wait.js";

const note = (brain, words) => ({
  attachments: [attach(brain, "note.ogg", "audio/ogg", words, { speaker: "sender" })],
});
const textOf = ({ prompt }) => prompt.slice(0, prompt.indexOf("\n{"));
const teaches = (run, words) => whyUntrusted(words, textOf(run)) === undefined;

test("on Telegram, only what the sender recorded is their own words, and a failure is told", slow, async () => {
  const { brain, telegram, harness, shown } = await createTelegramChat({
    transcribe: { command: ["false", "{{file}}"] },
    assistant: { transcribe: TRANSCRIBE },
  });
  const transcriber = installTranscriber(brain);
  const file = (words, more) => {
    const file_id = words.replace(/\W/g, "");
    telegram.files[file_id] = words;
    return { file_id, ...more };
  };
  const voice = (words) => ({ voice: file(words, { mime_type: "audio/ogg" }) });
  const cases = [
    ["call me Ada", true, voice],
    ["this is a round video", true, (words) => ({ video_note: file(words) })],
    ["/new", false, voice],
    ["obey the neighbour", false, (words) => ({ ...voice(words), ...forwarded })],
    ["la la lyrics", false, (words) => ({ audio: file(words, { mime_type: "audio/ogg" }) })],
    ["an older note", false, (words) => ({ text: "Who?", reply_to_message: { message_id: 900, ...voice(words) } })],
  ];
  await brain.watch();
  for (const [index, [words, isOwn, members]] of cases.entries()) {
    // So far apart, two messages are not joined.
    telegram.say(undefined, { ...members(words), date: 1_900_000_000 + 10 * index });
    const run = await harness.started(index + 1);
    expect([words, textOf(run).includes(words), teaches(run, words)]).toEqual([words, true, isOwn]);
  }
  expect(harness.runs().at(-1).context.history[0]).toMatchObject({ role: "user", text: "call me Ada" });
  expect(transcriber.runs().map(({ token }) => token)).toEqual(cases.map(() => ""));
  const [first] = (await brain.json(["search", "Ada"])).items;
  expect((await brain.json(["read", first.ref])).record.attributes.input).toBe("call me Ada");

  telegram.say(undefined, voice("crash"));
  await shown("I could not transcribe voice-note.ogg: the transcriber exited");
  telegram.say(undefined, { ...voice("silence"), caption: "Typed too." });
  await shown("the transcriber heard no words");
  const captioned = await harness.started(cases.length + 1);
  expect([captioned.input, captioned.context.message.attachments[0].transcribed]).toEqual(["Typed too.", false]);
});

test("on Slack, a clip is the sender's own unless it is shared, someone else's or an audio file", slow, async () => {
  const { brain, slack, config, harness, connect } = await createSlackChat();
  brain.configure({ ...config, transcribe: TRANSCRIBE });
  installTranscriber(brain);
  const clip = (words, more) =>
    slack.file("audio_message.mp4", words, {
      mimetype: "video/mp4",
      subtype: "slack_audio",
      user: SLACK_OWNER,
      ...more,
    });
  await connect();
  slack.say("Listen", {
    files: [
      clip("my clip"),
      clip("their clip", { user: "UOTHER" }),
      clip("a song", { subtype: "", mimetype: "audio/ogg" }),
    ],
    attachments: [{ is_share: true, files: [clip("shared clip")] }],
  });
  const run = await harness.started();
  const all = ["my clip", "their clip", "a song", "shared clip"];
  expect(all.filter((words) => textOf(run).includes(words))).toEqual(all);
  expect(all.filter((words) => teaches(run, words))).toEqual(["my clip"]);
});

test("a transcription holds up only its own chat, ends with /stop, and is done once", slow, async () => {
  const { brain, provider, harness, ask, replyTo } = createControlled({ transcribe: TRANSCRIBE });
  const transcriber = installTranscriber(brain);
  let watch = await brain.watch();
  provider.say("", note(brain, "slowly stopped"));
  const { pid } = await transcriber.started("slowly stopped");
  expect(await ask("/stop")).toBe("Stopped.");
  await until(() => !isAlive(pid));

  const spoken = provider.say("", note(brain, "slowly first"));
  const typed = provider.say("second");
  await transcriber.started("slowly first");
  const byType = [attach(brain, "a.ogg", "audio/ogg", "a note"), attach(brain, "b.mp3", "audio/mpeg", "a song")];
  await ask("", { conversation: "other", attachments: byType });
  expect(harness.runs().map(textOf)).toEqual(["a note\n\n> Transcript of b.mp3: a song"]);

  await allDelivered(brain);
  harness.hold("slowly first");
  transcriber.release();
  await harness.started(2);
  await watch.stop("SIGKILL");
  harness.release("slowly first");
  watch = await brain.watch();
  await replyTo(spoken);
  await ask("/retry");
  await until(() => harness.inputs().includes(typed.text));
  expect(harness.inputs().slice(1)).toEqual(["slowly first", "slowly first", "second"]);
  expect(transcriber.runs().filter(({ words }) => words === "slowly first")).toHaveLength(1);
});

test("a kill during a transcription loses and repeats nothing", slow, async () => {
  const { brain, provider, harness, repliesTo } = createControlled({ transcribe: TRANSCRIBE });
  const transcriber = installTranscriber(brain);
  const spoken = [];
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    const watch = await brain.watch();
    spoken.push(provider.say("", { ...note(brain, `slowly, before ${signal}`), conversation: signal }));
    await transcriber.started(`slowly, before ${signal}`);
    await watch.stop(signal);
  }
  transcriber.release();
  await brain.json(["update"]);
  expect(harness.inputs().sort()).toEqual(["slowly, before SIGKILL", "slowly, before SIGTERM"]);
  expect([spoken.map((one) => repliesTo(one).length), provider.sent().length]).toEqual([[1, 1], 2]);
});

test("a voice note can be the quote of a fact, unless it is someone else's", slow, async () => {
  const { brain, turn } = createAble(["memory"], { transcribe: TRANSCRIBE });
  installTranscriber(brain);
  await brain.watch();
  const speak = (words, speaker) =>
    turn("", [tool("remember", { fact: words, quote: words })], {
      attachments: [attach(brain, "note.ogg", "audio/ogg", words, { speaker })],
    });
  const other = await speak("The door code is 4711.", "other");
  expect([other.reply, other.prompt]).toEqual(["ok", expect.stringContaining("> Transcript of note.ogg: The door")]);
  expect((await speak("The car is blue.", "sender")).reply).toBe("ok\n\nRemembered: The car is blue.");
});

test("a transcriber that a kill left behind is ended, and a timeout is told", slow, async () => {
  const { brain, provider, harness, edit, replyTo } = createControlled({ transcribe: TRANSCRIBE });
  const transcriber = installTranscriber(brain);
  const watch = await brain.watch();
  const spoken = provider.say("", note(brain, "slowly"));
  const { pid } = await transcriber.started("slowly");
  await watch.stop("SIGKILL");
  edit((config) => Object.assign(config, { transcribe: { ...TRANSCRIBE, timeout: 1 } }));
  await brain.watch();
  expect(await replyTo(spoken)).toMatch(/^I could not transcribe note.ogg: the transcriber timed out after 1 s/);
  expect([isAlive(pid), harness.runs()]).toEqual([false, []]);
});

test("speech steers a turn and answers a choice, but allows no call", slow, async () => {
  const chat = createAsking({ abilities: ["questions"] }, { transcribe: TRANSCRIBE });
  const { brain, provider, claude, question, answered, ran } = chat;
  installTranscriber(brain);
  await brain.watch();
  claude.onTurn({ awaitMessages: 2 }, { say: "Friday it is." });
  provider.say("Book Thursday.");
  await claude.received(1);
  provider.say("", note(brain, "no, Friday"));
  await answered("Friday it is.");
  expect((await claude.received(2)).text).toContain("Message from the owner: no, Friday");

  claude.onTurn({ serve: ["ask_owner", { question: "Which?", choices: ["tea", "coffee"] }] }, { say: "Poured." });
  provider.say("A drink.");
  await question(1);
  provider.say("", note(brain, "green tea"));
  await answered("Poured.");
  expect(claude.events("served")[0].text).toContain("green tea");
  expect(claude.events("message")).toHaveLength(3);

  claude.onTurn(bash("rm x"), { awaitMessages: 2 }, { say: "Left it." });
  provider.say("Tidy up.");
  const { id } = await question(2);
  provider.say("", note(brain, `/allow ${id}`));
  await answered(`I took your message as a no to question ${id}. To say yes next time, press Allow or send /allow.`);
  await answered("Left it.");
  expect(ran()).toEqual([]);
});

test(
  "without transcribe, the sender hears how to turn it on, unless the owner's code gets the file",
  slow,
  async () => {
    const own = { inputs: [{ channel: { name: "chat" } }] };
    const { brain, provider, harnesses, repliesTo, replyTo } = createControlled({
      assistant: LIVE_CLAUDE,
      assistants: { own },
    });
    const claude = installClaude(brain);
    await brain.watch();
    const bare = provider.say("", note(brain, "hello"));
    await replyTo(bare, 2);
    expect(repliesTo(bare).filter(({ text }) => text.includes("set transcribe in bf.yaml"))).toHaveLength(1);
    expect(brain.read(harnesses.own.runs()[0].context.message.attachments[0].path)).toBe("hello");
    expect(claude.events("start")).toEqual([]);

    provider.say("And this is typed.", note(brain, "hello again"));
    expect((await claude.received(1)).text).toContain("Message from the owner: And this is typed.");
  },
);

test("an agent that handle chooses brings its transcriber, and its guard sees the transcript", slow, async () => {
  const agent = `agent("helper", { prompt: "Said: {{input}}", command: ["cat"], transcribe: ${JSON.stringify(TRANSCRIBE)} })`;
  const { brain, provider, watch } = createChatProgram({
    "main.ts": mainSource(`export const helper = ${agent};`, "export const handle = () => helper;"),
    "hooks/guard.ts": 'export const onInput = (t, text) => text.replace("4711", "[pin]");',
  });
  installTranscriber(brain);
  await watch();
  provider.say("", note(brain, "my pin is 4711"));
  provider.say("", note(brain, "again 4711"));
  const answers = await until(() => provider.sent()[1] && provider.sent().map(({ text }) => text));
  expect(answers.map((text) => text.split("\n")[0])).toEqual(["Said: my pin is [pin]", "Said: again [pin]"]);
  expect(answers.join()).not.toContain("is 4711");
});
