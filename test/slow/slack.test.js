import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { streamInput } from "../support/chat.js";
import { crashAt, fillableDisk } from "../support/faults.js";
import { BOT, CONNECTED, createSlackChat, DM, GROUP, TOKENS } from "../support/slack.js";
import { until } from "../support/wait.js";
import { outlastRetry, witness } from "../support/witness.js";

const DAY = 86_400;

test.concurrent("a kill at any step loses no acknowledged message, and doubles none", async () => {
  let kills = 0;
  for (let step = 1; ; step++) {
    const { slack, brain, harness, connect } = await createSlackChat();
    const doomed = brain.start(["watch", "--json"], crashAt(step));
    let isDead = false;
    doomed.exited.then(() => (isDead = true));
    await until(() => isDead || doomed.events(CONNECTED).length > 0);
    if (isDead) continue;
    const envelope = slack.say("hello");
    await until(() => isDead || doomed.events({ event: "delivery", state: "delivered" }).length > 0);
    if (!isDead) break;
    kills += 1;
    // Only our own commit can save an acknowledged message now.
    if (envelope.acks > 0) slack.history = [];
    const watch = await connect();
    await until(() => envelope.acks > 0);
    // One that was stored before the kill becomes a job only once the missed ones have been fetched.
    await until(async () => (await brain.json(["queue"])).jobs.length > 0);
    await watch.stop();
    await brain.bf(["update"]);
    const { jobs } = await brain.json(["queue"]);
    expect(jobs, doomed.stderr).toHaveLength(1);
    expect(harness.runs().length, doomed.stderr).toBeLessThanOrEqual(1);
    expect(slack.texts().filter((text) => text === "re: hello").length, doomed.stderr).toBeLessThanOrEqual(1);
  }
  expect(kills).toBeGreaterThan(8);
});

test.concurrent("nothing is acknowledged while the disk is full", async () => {
  const { slack, brain, connect } = await createSlackChat();
  await connect(fillableDisk);
  brain.write("disk-full", "");
  const envelope = slack.say("hello");
  await until(() => envelope.tries > 1);
  expect(envelope.acks).toBe(0);
  fs.rmSync(brain.path("disk-full"));
  await until(() => envelope.acks > 0);
  slack.say("again");
  await slack.posted(2);
  expect(slack.texts()).toEqual(["re: hello", "re: again"]);
});

test.concurrent("a download that outlasts the socket gives one message, and holds no ACK, command or other chat", async () => {
  const { slack, harness, connect } = await createSlackChat();
  const downloads = [];
  await connect();
  const envelope = slack.say("file", { files: [slack.file("slow.txt", (response) => downloads.push(response))] });
  slack.say("after");
  slack.say(" /status");
  expect((await slack.posted(1)).text).toContain("All is well");
  slack.say(`<@${BOT}> elsewhere`, { channel: GROUP });
  await slack.posted(2);
  await until(() => envelope.acks > 0 && downloads.length === 1);
  slack.broadcast({ type: "disconnect", reason: "warning" });
  (await until(() => downloads[1])).end("at last");
  slack.say("last");
  await slack.posted(5);
  expect(harness.inputs()).toEqual(["elsewhere", "file", "after", "last"]);
  expect(harness.runs()[1].prompt).toMatch(/attachments\/\w+-slow\.txt/);
});

test.concurrent("a split text and a file with its comment are one run each, and a reply brings the file", async () => {
  const { slack, harness, connect } = await createSlackChat();
  await connect();
  const mention = `<@${BOT}> `;
  slack.say(`${mention}${"a".repeat(3900)}`, { channel: GROUP });
  slack.say("the rest", { channel: GROUP });
  await slack.posted(1);
  const { ts } = slack.say("", { subtype: "file_share", files: [slack.file("bill.txt", "12")] });
  for (const text of ["sum this", "and hello"]) slack.say(text);
  await harness.started(3);
  slack.say("the tip?", { thread_ts: ts });
  await harness.started(4);

  const [split, commented, separate, reply] = harness.runs().map(({ prompt }) => prompt.split('"history"')[0]);
  expect(split).toContain(`${"a".repeat(3900)}\nthe rest`);
  expect(commented).toMatch(/^sum this\n.*attachments\/\w+-bill\.txt/s);
  expect(separate).toMatch(/^and hello\n(?!.*bill)/s);
  expect(reply).toMatch(/^the tip\?.*attachments\/\w+-bill\.txt.*"quoted":true/s);
});

test.concurrent("a dead socket is noticed, and days of sleep are read back, with word of what is too old", async () => {
  const { slack, brain, harness, connect } = await createSlackChat();
  slack.write("before the first start");
  brain.advance(1);
  const watch = await connect();
  slack.freeze();
  slack.write("while asleep");
  brain.advance(3 * DAY);
  expect((await slack.posted(1)).text).toBe("re: while asleep");
  await watch.stop();
  brain.advance(40 * DAY);
  slack.write("recent");
  await connect();
  await slack.posted(3);
  expect(slack.texts()).toContainEqual(expect.stringContaining("over 30 days"));
  expect(harness.inputs()).toEqual(["while asleep", "recent"]);
});

test.concurrent("after an outage the backlog drains in order, without a restart", async () => {
  const { slack, brain, connect, send } = await createSlackChat();
  const watch = await connect();
  await slack.stop();
  for (const text of ["one", "two", "three"]) expect((await send({ text })).json.state).toBe("pending");
  await watch.complaint(/Slack cannot be reached/);
  await slack.start();
  brain.advance(11);
  await slack.posted(3);
  expect(slack.texts()).toEqual(["one", "two", "three"]);
});

test.concurrent("fifty reloads never hold two sockets", async () => {
  const { slack, brain, config, connect } = await createSlackChat();
  const watch = await connect();
  for (let reload = 1; reload <= 50; reload++) {
    config.channels.work.slack.groups = [GROUP, `C${reload}`];
    brain.configure(config);
    await watch.event(CONNECTED, reload + 1);
  }
  slack.say("still here");
  await slack.posted(1);
  expect(slack.mostSockets).toBe(1);
  expect(watch.stderr).toBe("");
});

test.concurrent.each(Object.keys(TOKENS))(
  "a wrong %s shows in status, is tried once, and is written nowhere",
  async (name) => {
    const { slack, brain, config } = await createSlackChat();
    config.channels.witness = witness;
    config.assistants.helper.inputs.push(streamInput("witness"));
    brain.configure(config);
    slack.tokens[name] = "renewed";
    const watch = await brain.watch();
    await watch.complaint(`${name} is a wrong token`);
    await outlastRetry(watch);
    expect(slack.calls.filter(({ token }) => token === TOKENS[name])).toHaveLength(1);
    const status = await brain.bf(["status"]);
    expect(status.stdout).toContain(`${name} is a wrong token`);
    const files = fs.readdirSync(brain.scratch, { recursive: true }).map((file) => join(brain.scratch, file));
    const written = files.filter((file) => fs.lstatSync(file).isFile()).map((file) => fs.readFileSync(file, "latin1"));
    expect([...written, watch.stdout, watch.stderr, status.stdout].join()).not.toMatch(/xoxb-|xapp-/);
  },
);

test.concurrent.each([
  ["msg_too_long", "failed"],
  ["not_in_channel", "failed"],
  ["service_unavailable", "pending"],
  ["internal_error", "uncertain"],
  [502, "uncertain"],
])("a send that Slack answers with %s is %s, after one call", async (fault, state) => {
  const { slack, send } = await createSlackChat();
  slack.fail("chat.postMessage", fault);
  const result = await send({ text: "hello" });
  expect(result.json.state).toBe(state);
  expect(result.stderr).toContain(String(fault));
  expect(slack.calls).toHaveLength(1);
});

test.concurrent("a lost response is uncertain, and is not sent again", async () => {
  const { slack, brain, send } = await createSlackChat();
  slack.fail("chat.postMessage", "reset");
  expect((await send({ text: "once" })).json.state).toBe("uncertain");
  brain.advance(3600);
  await brain.bf(["update"]);
  expect(slack.posts).toMatchObject([
    { channel: DM, text: "once" },
    { text: expect.stringContaining("may have arrived") },
  ]);
});

test.concurrent("a wrong token is named, and a send waits for the right one", async () => {
  const { slack, brain, send } = await createSlackChat();
  slack.tokens.SLACK_BOT_TOKEN = "xoxb-renewed";
  const refused = await send({ text: "kept" });
  expect(refused.stderr).toContain("SLACK_BOT_TOKEN is a wrong token");
  expect(refused.stderr + refused.stdout).not.toContain(TOKENS.SLACK_BOT_TOKEN);
  brain.advance(601);
  await brain.json(["update"], { env: slack.tokens });
  expect(slack.texts()).toEqual(["kept"]);
});
