import { expect, test } from "vitest";
import { bash, createAsking } from "../support/asking.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { createSlackChat, DM, GROUP, OWNER as MEMBER } from "../support/slack.js";
import { slow } from "../support/tags.js";
import { createTelegramChat } from "../support/telegram.js";
import { FORUM, OWNER } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

const ASKING = { ...LIVE_CLAUDE, tools: [], ask: ["Bash"] };
const FRIEND = 43;

test("on Telegram, only an owner's press in private answers, and no press reaches the agent", async () => {
  const { brain, telegram, edit, shown, shownTexts } = await createTelegramChat({ assistant: ASKING });
  edit((config) => config.channels.phone.telegram.allow.push(FRIEND));
  const claude = installClaude(brain);
  claude.onTurn(bash("make deploy"), { say: "Deployed." });
  await brain.watch();
  // The owner has not written yet.
  telegram.say("deploy it", { from: FRIEND });
  const question = await shown("make deploy");
  expect(question.chat.id).toBe(OWNER);

  const refused = [
    telegram.press(question, "Allow", { from: 9 }),
    telegram.press(question, "Allow", { from: FRIEND }),
    telegram.press(question, "Allow", { chat: { id: -3, type: "group" } }),
    telegram.press(question, "Allow", { data: "/stop" }),
    telegram.press(question, "Allow", { data: "hello" }),
  ];
  await until(() => refused.every(({ answer }) => answer?.text.includes("Only an owner")));
  telegram.press(question, "Allow", { chat: FORUM, is_topic_message: true, message_thread_id: 5 });
  expect(await shown("private chat")).toMatchObject({
    message_thread_id: 5,
    reply_parameters: { message_id: question.message_id },
  });
  expect(claude.events("ran")).toEqual([]);

  const twice = [telegram.press(question, "Allow"), telegram.press(question, "Allow")];
  await Promise.all([shown("Deployed."), shown("already allowed")]);
  await until(() => twice.every(({ answer }) => answer) && !question.reply_markup);
  expect(claude.events("ran")).toHaveLength(1);
  expect(claude.events("message")).toHaveLength(1);
  expect(shownTexts()).toHaveLength(5);
});

test("on Telegram, a run that waits for an answer shows no typing", slow, async () => {
  const { brain, telegram, edit, shown } = await createTelegramChat({ assistant: ASKING, workers: { reactive: 2 } });
  edit((config) => config.channels.phone.telegram.allow.push(FRIEND));
  const claude = installClaude(brain);
  const typedTo = (chat) => telegram.callsOf("sendChatAction").filter(({ chat_id }) => Number(chat_id) === chat).length;
  claude.onTurn(bash("make deploy"));
  claude.onTurn({ wait: "for ever" });
  await brain.watch();
  telegram.say("deploy it");
  await shown("make deploy");
  telegram.say("work on", { from: FRIEND });

  // Once the later run's is renewed, the earlier one's turn has passed.
  await until(() => typedTo(FRIEND) === 1);
  const before = typedTo(OWNER);
  await until(() => typedTo(FRIEND) === 2);
  expect(typedTo(OWNER)).toBe(before);
});

test("on Slack, a press or a command after a space answers, and a stranger's press does not", async () => {
  const { brain, slack, config, connect } = await createSlackChat({ allow: ["UFRIEND", MEMBER] });
  Object.assign(config.assistants.helper, ASKING, { abilities: ["questions"] });
  brain.configure(config);
  const claude = installClaude(brain);
  const choice = { serve: ["ask_owner", { question: "Where to?", choices: ["Staging", "Live"] }] };
  claude.onTurn(choice, bash("make deploy"), { say: "Not deployed." });
  await connect();
  const posted = (words) => until(() => slack.posts.find(({ text }) => text.includes(words)));
  slack.say("<@UBOT> deploy it", { user: "UFRIEND", channel: GROUP });
  const question = await posted("Where to?");
  expect(question.channel).toBe(DM);

  const presses = [
    slack.press(question, "1. Staging", { user: "USTRANGER" }),
    slack.press(question, "1. Staging", { user: "UFRIEND" }),
    slack.press(question, "1. Staging", { value: "hello" }),
    slack.press(question, "2. Live"),
  ];
  await until(() => presses.every(({ acks }) => acks === 1) && !question.blocks.includes("actions"));
  expect(question.blocks).toContain("Where to?");
  const [command] = /\/deny \w+/.exec((await posted("make deploy")).text);
  expect(claude.events("served")).toMatchObject([{ text: expect.stringContaining("Live") }]);

  slack.say(` ${command}`);
  expect(await posted("Not deployed.")).toMatchObject({ channel: GROUP });
  expect(claude.events("denied")).toHaveLength(1);
  expect(claude.events("message")).toHaveLength(1);
});

test("a script is sent a long call whole, in no member but those that it knows", async () => {
  const { brain, provider, claude, question } = createAsking();
  const command = `echo ${"x".repeat(2000)} end`;
  claude.onTurn(bash(command));
  await brain.watch();
  provider.say("go");
  const sent = await question();
  expect(sent.text).toContain(`\n${command}\n`);
  expect(Object.keys(sent).sort()).toEqual(["conversation", "id", "reply_to", "text"]);
});
