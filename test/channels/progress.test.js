import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { postedActivities } from "../../src/queue/activity.ts";
import { addQuestion, saveQuestion } from "../../src/queue/questions.ts";
import { removeLeftActivities, showActivity } from "../../src/runtime/outbox/activity.ts";
import { createRuntime } from "../../src/runtime/service/runtime.ts";
import { createBrain } from "../support/brain.js";
import { texts } from "../support/chat.js";
import { afterTest } from "../support/cleanup.js";
import { GROUP, startSlack, TOKENS } from "../support/slack.js";
import { startTelegram } from "../support/telegram.js";
import { FORUM, OWNER, refusal, TOKEN, tooMany } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

// The progress message, in this process and on a clock that only the test moves. Live turns with it are in runs/live-chat.

const call = (name, args) => ({ type: "tool", name, args });
const run = (command) => call("Bash", { command });

function manualClock() {
  const sleepers = new Set();
  let now = Date.now();
  return {
    now: () => now,
    sleep: (ms, signal) =>
      new Promise((resolve) => {
        const sleeper = { due: now + ms, wake: () => resolve(void sleepers.delete(sleeper)) };
        sleepers.add(sleeper);
        signal.addEventListener("abort", sleeper.wake);
        if (signal.aborted) sleeper.wake();
      }),
    /** Waits until something sleeps, ends that sleep, and gives its seconds. */
    async skip() {
      const { due, wake } = await until(() => [...sleepers][0]);
      const seconds = (due - now) / 1000;
      now = due;
      wake();
      return seconds;
    },
    /** Resolves once the work that followed the last sleep is done. */
    idle: () => until(() => sleepers.size > 0),
  };
}

async function setUp() {
  const [telegram, slack] = await Promise.all([startTelegram(), startSlack()]);
  const tokens = { app_token: "SLACK_APP_TOKEN", bot_token: "SLACK_BOT_TOKEN" };
  const channels = {
    phone: { telegram: { token: "BOT_TOKEN", allow: [OWNER], api_url: telegram.url } },
    work: { slack: { ...tokens, allow: ["UOWNER"], api_url: slack.url } },
  };
  const secrets = Object.entries({ BOT_TOKEN: TOKEN, ...TOKENS }).map((entry) => `${entry.join("=")}\n`);
  const brain = createBrain({ channels }, { "state/secrets.env": secrets.join("") });
  const clock = manualClock();
  const runtime = createRuntime({
    brain: { root: brain.root, stateDir: brain.path("state") },
    config: () => loadConfig(brain.root),
    report() {},
    stopping: new AbortController().signal,
    clock,
  });
  afterTest(() => runtime.store.close());
  const begin = ({ channel = "phone", isFromOwner = true, conversation = `${OWNER}`, group, error = null } = {}) =>
    showActivity(runtime, {
      id: "job",
      agent: "helper",
      error,
      request: { channel, isFromOwner, message: { conversation, group } },
    });
  const forgotten = () => until(() => postedActivities(runtime.store).length === 0);
  return { telegram, slack, brain, clock, runtime, begin, forgotten };
}

test("one silent message comes after ten seconds, follows the work every three, and goes at the end", async () => {
  const { telegram, brain, clock, begin, forgotten } = await setUp();
  begin().end();
  begin({ error: "the model was down at the last try, and is silent at this one" });
  const display = begin();
  display.onEvent(run("npm test"));
  expect(await clock.skip()).toBe(10);
  await clock.idle();
  const entities = [{ type: "code", offset: 8, length: 8 }];
  expect(telegram.shown).toMatchObject([{ text: "Running npm test", disable_notification: true, entities }]);

  const steps = [
    [[run("skipped"), call("Read", { file_path: join(brain.root, "notes/door.md") })], "Reading notes/door.md"],
    [[{ type: "text", delta: "private thoughts" }], "Reading notes/door.md"],
    [[run("echo '<b>*😀*</b>'\n\x1b[2J \ud83d")], "Running echo '<b>*😀*</b>' \\u001b[2J \uFFFD"],
    [[run("😀".repeat(5000))], `Running ${"😀".repeat(79)}…`],
    [[call("Edit", { file_path: `${"/deep".repeat(30)}/a.c` })], `Editing …${"/deep".repeat(15)}/a.c`],
    [[run({ not: "text" })], "Running a command"],
    [[call("mcp__calendar__add_event", { title: "Tea" })], "Using calendar: add_event"],
    [[{ type: "reply", json: '{"say":"Do' }], "Writing the answer"],
  ];
  for (const [events, text] of steps) {
    for (const event of events) display.onEvent(event);
    expect(await clock.skip()).toBe(3);
    await clock.idle();
    expect(texts(telegram.shown)).toEqual([text]);
  }
  expect(telegram.callsOf("editMessageText")).toHaveLength(steps.length - 1);

  display.end();
  await forgotten();
  expect(telegram.shown).toEqual([]);
  expect(telegram.callsOf("sendMessage")).toHaveLength(1);
  expect(brain.exists("logs/helper.log")).toBe(false);
});

test("a call that waits for an answer, or was refused, is not said to run", async () => {
  const { telegram, clock, runtime, begin, forgotten } = await setUp();
  async function next() {
    await clock.skip();
    await clock.idle();
    return texts(telegram.shown);
  }
  const request = { kind: "call", call: run("make") };
  const display = begin();
  display.onEvent(request.call);
  const question = runtime.store.commit((tx) => addQuestion(tx, { job: "job", agent: "helper", request }));
  expect(await next()).toEqual(["Waiting for an answer"]);
  runtime.store.commit((tx) => saveQuestion(tx, { ...question, state: "allowed" }));
  expect(await next()).toEqual(["Running make"]);
  display.onEvent({ type: "refusal" });
  expect(await next()).toEqual(["Working"]);
  display.end();
  await forgotten();
});

test("only an owner in private sees commands, paths and the names of tools", async () => {
  const { telegram, clock, begin, forgotten } = await setUp();
  const cases = [
    [{}, run("cat salary"), "Running cat salary"],
    [{ isFromOwner: false }, run("cat salary"), "Running a command"],
    [{ isFromOwner: false }, call("mcp__bank__pay", {}), "Using a tool"],
    [{ group: true, conversation: `${FORUM.id}:7` }, call("Read", { file_path: "salary" }), "Reading a file"],
  ];
  for (const [origin, event, text] of cases) {
    const display = begin(origin);
    display.onEvent(event);
    await clock.skip();
    await clock.idle();
    expect(texts(telegram.shown)).toEqual([text]);
    display.end();
    await forgotten();
  }
  expect(telegram.callsOf("sendMessage").at(-1)).toMatchObject({ chat_id: `${FORUM.id}`, message_thread_id: 7 });
});

test("on Slack it stays in its thread, as plain text that pings nobody", async () => {
  const { slack, clock, begin, forgotten } = await setUp();
  const display = begin({ channel: "work", conversation: `${GROUP}:1.5` });
  await clock.skip();
  await clock.idle();
  expect(slack.posts).toMatchObject([{ text: "Working", channel: GROUP, thread_ts: "1.5" }]);

  display.onEvent(run("echo <!channel> *a*"));
  await clock.skip();
  await clock.idle();
  const text = "Running echo &lt;!channel&gt; *a*";
  expect(slack.texts()).toEqual([text]);
  expect(JSON.parse(slack.posts[0].blocks)[0].elements).toEqual([{ type: "plain_text", text, emoji: false }]);
  display.end();
  await forgotten();
  expect(slack.posts).toEqual([]);
});

test("failures are logged: a doubtful post is not repeated, edits pause, and a removal is tried again", async () => {
  const { telegram, brain, clock, runtime, begin, forgotten } = await setUp();
  const logged = (words) =>
    until(() => brain.exists("logs/helper.log") && brain.read("logs/helper.log").includes(words));
  telegram.faults.sendMessage = () => refusal(502, "Bad Gateway");
  begin();
  await clock.skip();
  await logged("the progress message could not be sent: Telegram answered 502");

  telegram.faults = { editMessageText: () => tooMany(90), deleteMessage: () => tooMany(1) };
  const display = begin();
  await clock.skip();
  await clock.idle();
  display.onEvent(run("make"));
  await clock.skip();
  await logged("could not be edited");
  delete telegram.faults.editMessageText;
  expect(await clock.skip()).toBe(90);
  await clock.skip();
  await clock.idle();
  expect(telegram.callsOf("sendMessage")).toHaveLength(2);

  await removeLeftActivities(runtime);
  expect(telegram.callsOf("deleteMessage")).toEqual([]);
  display.end();
  await logged("could not be removed");
  expect(texts(telegram.shown)).toEqual(["Running make"]);
  telegram.faults = {};
  await removeLeftActivities(runtime);
  expect(telegram.shown).toEqual([]);
  await forgotten();
});

test("a job that ends while its message is on the way leaves none, and one that a person removed is forgotten", async () => {
  const { telegram, clock, begin, forgotten } = await setUp();
  const first = begin();
  telegram.faults.sendMessage = () => first.end();
  await clock.skip();
  await until(() => telegram.callsOf("deleteMessage").length === 1);
  await forgotten();
  expect(telegram.shown).toEqual([]);

  const second = begin();
  await clock.skip();
  await clock.idle();
  telegram.shown.length = 0;
  second.end();
  await forgotten();
});
