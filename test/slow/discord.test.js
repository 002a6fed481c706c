import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { openChannel } from "../../src/channels/open.ts";
import { loadConfig } from "../../src/config/load.ts";
import { isSameChat } from "../../src/config/people.ts";
import { bash } from "../support/asking.js";
import { createBrain } from "../support/brain.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { CONNECTED, createDiscordChat, startDiscord } from "../support/discord.js";
import { refusal, tooMany } from "../support/discord-rules.js";
import { BOT, BOT_ROLE, GROUP, OTHER_GROUP, OWNER, STRANGER, TOKEN } from "../support/discord-server.js";
import { startProxy } from "../support/proxy.js";
import { filesHolding, received } from "../support/telegram.js";
import { until } from "../support/wait.js";

const DAY = 86_400;
const NO_EMBEDS = 4;
const NO_SOUND = 4096;
const inGroup = { channel: GROUP };

/** Gives a fault for the first calls only. */
function failing(times, fault) {
  let left = times;
  return () => (left-- > 0 ? fault : undefined);
}

test("from an empty folder, channel add pairs whoever sends the code, and doctor checks the bot", async () => {
  const brain = createBrain(null);
  const discord = await startDiscord();
  const add = (token) => brain.start(["channel", "add", "discord", "--api-url", discord.url], { stdin: token });
  await brain.json(["init"]);
  const refused = await add("mistyped").exited;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("token is wrong") });

  const adding = add(TOKEN);
  const [, code] = await until(() => /send (\d+) to @test_bot/.exec(adding.stderr));
  expect(adding.stderr).toContain(`authorize?client_id=${BOT}&scope=bot`);
  for (const guess of ["1", "2", "3", "4", "5", code]) discord.say(guess, { from: STRANGER });
  discord.say(code);
  expect(await adding.exited).toMatchObject({ code: 0 });
  expect(parse(brain.read("bf.yaml")).channels.discord.discord).toMatchObject({ allow: [OWNER], default: OWNER });

  discord.say("/help");
  const watch = await brain.watch();
  await until(() => discord.shown.length === 2);
  await watch.stop();
  expect(watch.events({ event: "admitted" })).toEqual([]);
  expect(discord.texts()).toEqual([expect.stringMatching(/^Paired/), expect.stringContaining("/stop")]);
  expect(filesHolding(brain.scratch, TOKEN)).toEqual([expect.stringMatching(/secrets\.env$/)]);

  const report = async () => (await brain.bf(["doctor"])).stdout;
  expect(await report()).toContain("The token is that of @test_bot");
  brain.configure(brain.read("bf.yaml").replace(/^( +)token: DISCORD_TOKEN/m, `$&\n$1groups: [${GROUP}]`));
  expect(await report()).toContain("lacks the Message Content Intent");
  expect(discord.gateway.identifies).toHaveLength(2);
});

test("bf channel pair adds whoever sends its code, which reaches no agent at the next catch-up", async () => {
  const { brain, discord, harness, connect, shown } = await createDiscordChat();
  const watch = await connect();
  const pairing = brain.start(["channel", "pair", "guest"]);
  const [code] = await pairing.complaint(/\b\d{8}\b/);
  expect(pairing.stderr).toContain("must share a server");
  discord.say(code, { from: STRANGER });
  expect((await pairing.exited).json).toMatchObject({ id: `bot:${STRANGER}` });
  expect(await shown("I know you as guest")).toMatchObject({ channel_id: discord.dm(STRANGER) });
  await watch.event(CONNECTED, 2);
  discord.sayVoice("sound", { from: STRANGER });
  await until(() => harness.runs().length > 0);
  expect(harness.runs().map(({ prompt }) => prompt)).toEqual([expect.stringContaining('"speaker":"sender"')]);
});

test("bf channel pair shows no code while the bot cannot connect, and says why, with or without watch", async () => {
  const { brain, discord } = await createDiscordChat();
  discord.revoke();
  const refusal = { code: 1, stderr: expect.stringMatching(/^bf: channel bot: the Discord token is wrong.*\n$/) };
  expect(await brain.bf(["channel", "pair", "guest"])).toMatchObject(refusal);
  const watch = await brain.watch();
  await watch.event({ event: "stream", state: "down" });
  expect(await brain.bf(["channel", "pair", "guest"])).toMatchObject(refusal);
});

test("a long question is uploaded through the proxy, and a press that Discord has given up on still answers", async () => {
  const assistant = { ...LIVE_CLAUDE, tools: [], ask: ["Bash"] };
  const [{ brain, discord, connect, shown }, proxy] = await Promise.all([
    createDiscordChat({ assistant }),
    startProxy(),
  ]);
  const claude = installClaude(brain);
  const command = `echo ${"long ".repeat(600)}`.trim();
  claude.onTurn(bash(command), { say: "Done." });
  await connect({ env: { HTTP_PROXY: proxy.url } });
  discord.say("run it");
  const question = await shown("read all of it");
  expect(discord.shown[0].files).toMatchObject([{ text: expect.stringContaining(command) }]);

  const refused = [
    discord.press(question, "Allow", { from: STRANGER }),
    discord.press(question, "Allow", { customId: "/stop" }),
  ];
  await until(() => refused.every(({ whispers }) => whispers[0] === "Only an owner can answer."));
  expect(claude.events("ran")).toEqual([]);
  discord.callbackDeadline = -1;
  discord.press(question, "Allow");
  await shown("Done.");
  await until(() => question.components.length === 0);
  expect(question.flags).toBe(NO_EMBEDS);
});

test("the progress message makes no sound, and its edits notify nobody", async () => {
  const { brain, discord } = await createDiscordChat();
  brain.write("secrets.env", `BOT_TOKEN=${TOKEN}`);
  const context = { brain: { root: brain.root, stateDir: brain.root }, name: "bot" };
  const messages = await openChannel(context, loadConfig(brain.root).channels.get("bot")).loadActivity();
  const { signal } = new AbortController();
  const { receipt } = await messages.post(OWNER, { action: "Working" }, signal);
  expect(discord.shown).toMatchObject([{ flags: NO_EMBEDS | NO_SOUND }]);
  await messages.edit(receipt, { action: "Running", subject: "echo `@everyone`" }, signal);
  expect(discord.shown).toMatchObject([{ content: "Running `` echo `@everyone` ``", pings: [], flags: NO_EMBEDS }]);
  await messages.remove(receipt, signal);
  expect(discord.shown).toEqual([]);
});

describe("on a server", () => {
  test("a mention, the bot's role or a reply is answered in a listed channel or its thread", async () => {
    const { brain, discord, harness, connect, shown } = await createDiscordChat();
    await connect();
    discord.say("chatter", inGroup);
    discord.say(`<@${BOT}> a stranger`, { ...inGroup, from: STRANGER });
    discord.say(`<@${BOT}> pinned`, { ...inGroup, type: 6 });
    discord.say(`<@${BOT}> unlisted`, { channel: discord.thread({ parent: OTHER_GROUP }) });
    const asked = discord.say(`<@${BOT}> mention`, inGroup);
    const answer = await shown("re: mention");
    expect(answer).toMatchObject({ channel_id: GROUP, message_reference: { message_id: asked.id } });
    discord.say(`<@&${BOT_ROLE}> role`, inGroup);
    await shown("re: role");
    const thread = discord.thread();
    discord.say(`<@${BOT}> in a thread`, { channel: thread });
    expect(await shown("re: in a thread")).toMatchObject({ channel_id: thread });
    discord.say("a reply", { ...inGroup, replyTo: answer, isQuiet: true });
    await shown("re: a reply");

    expect(harness.runs()).toHaveLength(4);
    const conversation = `${GROUP}:${thread}`;
    expect(harness.runs()[2].prompt).toContain(`"conversation":"${conversation}"`);
    const places = [GROUP, conversation].map((one) => ({ channel: "bot", conversation: one }));
    expect(isSameChat(loadConfig(brain.root), ...places)).toBe(true);
    expect(await shown(`"${OTHER_GROUP}"`)).toMatchObject({ channel_id: discord.dm() });
  });

  test("an edit counts only when it adds a forgotten mention", async () => {
    const { discord, harness, connect, shown } = await createDiscordChat();
    await connect();
    const message = discord.say("forgot", inGroup);
    discord.emit(discord.say("a link's preview"), "MESSAGE_UPDATE");
    await shown("re: a link's preview");
    discord.edit(message, { content: `<@${BOT}> forgot`, mentions: [discord.me] });
    await shown("re: forgot");
    expect(discord.shown).toHaveLength(2);
    discord.edit(message, { content: `<@${BOT}> changed` });
    expect(await shown("I do not read edits")).toMatchObject({ channel_id: discord.dm() });
    expect(harness.runs()).toHaveLength(2);
  });

  test("without the content intent the owner is told, and mentions still work", async () => {
    const { discord, connect, shown } = await createDiscordChat();
    discord.hasContentIntent = false;
    await connect();
    await shown("lacks the Message Content Intent");
    discord.say(`<@${BOT}> hello`, inGroup);
    await shown("re: hello");
    expect(discord.gateway.identifies).toHaveLength(1);
  });
});

test("a forward joins its comment, and only files that Discord holds are fetched, without the token", async () => {
  const chat = await createDiscordChat();
  const { discord, harness, connect } = chat;
  await connect();
  const attachments = [discord.file("theirs.txt", "their file")];
  discord.say("", { forward: discord.write("/stop", { ...inGroup, from: STRANGER, attachments }) });
  discord.say("is this true?");
  const elsewhere = discord.file("b.txt", "unseen");
  elsewhere.url = elsewhere.url.replace("127.0.0.1", "localhost");
  const gone = discord.file("c.txt", (response) => response.writeHead(404).end());
  discord.say("files", { attachments: [elsewhere, gone, discord.file("d.bin", "x", { size: 21 * 2 ** 20 })] });
  await until(() => discord.shown.length === 2 && harness.runs().length === 2);
  expect(received(chat)).toEqual([
    ["is this true?\n\n> Forwarded:\n> /stop", "their file"],
    ["files", ...[/not stored on Discord/, /status 404/, /over the limit/].map((note) => expect.stringMatching(note))],
  ]);
  expect(discord.callsOf("download").map(({ authorization }) => authorization)).toEqual(Array(4).fill(undefined));
});

describe("the connection", () => {
  test("is resumed after a break, and made anew once the session is gone", async () => {
    const { discord, harness, connect, shown } = await createDiscordChat();
    const { gateway } = discord;
    const watch = await connect();
    gateway.cut();
    discord.say("in the break");
    await shown("re: in the break");
    gateway.askToReconnect();
    await watch.event(CONNECTED, 3);
    expect([gateway.identifies.length, gateway.resumes.length]).toEqual([1, 2]);

    gateway.invalidate();
    discord.say("without a session");
    await shown("re: without a session");
    expect(harness.inputs()).toEqual(["in the break", "without a session"]);
    expect(gateway.identifies).toHaveLength(2);
    expect(watch.events({ event: "problem" })).toEqual([]);
  });

  test("that died in a long sleep is replaced, and every page and thread is read once", async () => {
    const { brain, discord, harness, connect, shown } = await createDiscordChat();
    const first = await connect();
    const [privateThread, ...later] = Array.from({ length: 101 }, () =>
      discord.thread({ archived: true, isPrivate: true }),
    );
    // A page of threads without news comes before it.
    for (const id of later) discord.channels.get(id).last_message_id = GROUP;
    discord.say("before");
    await shown("re: before");
    discord.gateway.freeze();
    discord.gateway.forgetSessions();
    discord.say("asleep");
    for (let count = 0; count < 230; count++) discord.say("chatter", { ...inGroup, from: STRANGER });
    discord.say(`<@${BOT}> on the third page`, inGroup);
    discord.say(`<@${BOT}> in a thread`, { channel: discord.thread() });
    discord.say(`<@${BOT}> archived`, { channel: discord.thread({ archived: true }) });
    discord.say(`<@${BOT}> private`, { channel: privateThread });
    discord.say(`<@${BOT}> unlisted`, { channel: discord.thread({ parent: OTHER_GROUP }) });
    discord.faults.getMessages = failing(1, tooMany(1));
    brain.advance(3 * DAY);
    await until(() => first.events({ state: "delivered" }).length === 6);
    await first.stop();

    discord.say("while stopped");
    await connect();
    await shown("re: while stopped");
    const expected = ["before", "asleep", "on the third page", "in a thread", "archived", "private", "while stopped"];
    expect(harness.inputs().sort()).toEqual(expected.sort());
  });

  test("does not answer what someone wrote before they were allowed, and tells of a channel that it cannot read", async () => {
    const { discord, harness, edit, connect, shown } = await createDiscordChat();
    const watch = await connect();
    discord.say("too early", { from: STRANGER });
    discord.say("first");
    await shown("re: first");
    discord.say("second");
    await shown("re: second");
    discord.hidden.push(GROUP);
    edit((config) => config.channels.bot.discord.allow.push(STRANGER));
    await watch.event(CONNECTED, 2);
    discord.say("in time", { from: STRANGER });
    await shown("re: in time");
    await shown("let it view the channel");
    expect(harness.inputs()).toEqual(["first", "second", "in time"]);
  });

  test("leaves the day's last logins unused, however often Discord ends the session", async () => {
    const { discord, connect } = await createDiscordChat();
    discord.gateway.startsLeft = 101;
    const watch = await connect();
    discord.gateway.invalidate();
    await until(() => watch.stdout.includes("only 100 of its day's logins left"));
    expect(discord.gateway.identifies).toHaveLength(1);
  });

  test.each([
    ["a revoked token", (discord) => discord.revoke(), "token is wrong or was revoked"],
    ["a withdrawn intent", (discord) => discord.gateway.close(4014), "lacks the Message Content Intent"],
    ["another lasting refusal", (discord) => discord.gateway.close(4011), "refused the bot with code 4011"],
  ])("names %s in bf status", async (_, cause, words) => {
    const { brain, discord, connect } = await createDiscordChat();
    const watch = await connect();
    cause(discord);
    await until(() => watch.stdout.includes(words));
    await until(async () => (await brain.bf(["status"])).stdout.includes(words));
    expect((await watch.stop()).code).toBe(0);
    expect(discord.gateway.identifies).toHaveLength(1);
  });

  test("goes through the proxy with the calls and files, and a refused socket is laid to it", async () => {
    const [{ brain, discord, shown }, proxy] = await Promise.all([createDiscordChat(), startProxy()]);
    brain.configure(brain.read("bf.yaml").replaceAll("127.0.0.1", "provider.test"));
    discord.socketHost = "socket.test";
    proxy.refuse = (target) => (target.startsWith("socket.test") ? 403 : undefined);
    const watch = await brain.watch([], { env: { HTTP_PROXY: proxy.url } });
    await until(() => /the proxy in HTTP_PROXY .*403/.test(watch.stdout));

    proxy.refuse = () => undefined;
    await watch.event(CONNECTED);
    const file = discord.file("note.txt", "the file's own words");
    discord.say("read this", { attachments: [{ ...file, url: file.url.replace("127.0.0.1", "provider.test") }] });
    await shown("re: read this");
    expect(filesHolding(brain.scratch, "the file's own words")).toHaveLength(1);
    expect(proxy.tunnels).toContain(`socket.test:${discord.port}`);
    discord.gateway.freeze();
    expect((await watch.stop()).code).toBe(0);
  });
});

describe("a send", () => {
  test("comes in parts that notify nobody and preview nothing, within the rate limit", async () => {
    const { discord, send } = await createDiscordChat();
    discord.rateLimit = { limit: 2, seconds: 0.5 };
    const paragraph = `@everyone <@${OWNER}> https://example.org ${"a_b ".repeat(300)}`;
    const { json } = await send({ text: Array(4).fill(paragraph).join("\n\n") });
    expect(json).toMatchObject({ state: "delivered", receipt: { conversation: OWNER } });
    expect(discord.shown).toMatchObject(Array(4).fill({ channel_id: discord.dm(), pings: [], flags: NO_EMBEDS }));
    expect(discord.callsOf("createMessage")).toHaveLength(4);
  });

  test("whose response is lost is repeated and shows once, also at a person's retry", async () => {
    const { brain, discord, send } = await createDiscordChat();
    discord.faults.createMessage = failing(2, "reset");
    expect((await send({ text: "same" })).json.state).toBe("delivered");
    expect([discord.callsOf("createMessage").length, discord.shown.length]).toEqual([3, 1]);

    discord.faults.createMessage = failing(5, "reset");
    const { json } = await send({ text: "same" });
    expect(json.state).toBe("uncertain");
    await brain.bf(["queue", json.id, "--retry"]);
    await brain.bf(["update"]);
    expect([discord.callsOf("createMessage").length, discord.shown.length]).toEqual([9, 2]);
  });

  test("is not repeated once Discord may have forgotten its nonce", async () => {
    const { brain, discord, send } = await createDiscordChat();
    discord.faults.createMessage = () => {
      brain.advance(600);
      return "reset";
    };
    expect((await send({ text: "asleep" })).json.state).toBe("uncertain");
    expect(discord.callsOf("createMessage")).toHaveLength(1);
  });

  test.each([
    ["createMessage", "pending", "wait 40 s", tooMany(40)],
    ["createMessage", "pending", "wait 30 s", { status: 429 }],
    ["createMessage", "pending", "token is wrong", refusal(401, 0, "401: Unauthorized")],
    ["createMessage", "failed", "must share a server", refusal(403, 50007, "Cannot send messages to this user")],
    ["openDm", "pending", "answered 502", { status: 502 }],
  ])("whose %s is refused stays %s, and says: %s", async (method, state, words, fault) => {
    const { discord, send } = await createDiscordChat();
    discord.faults[method] = () => fault;
    expect((await send({ text: "Hello" })).json).toMatchObject({ state, error: expect.stringContaining(words) });
    expect(discord.callsOf(method)).toHaveLength(1);
  });

  test("to what is no id makes no request", async () => {
    const { discord, send } = await createDiscordChat();
    const { json } = await send({ text: "Hello", conversation: "../users/@me" });
    expect(json).toMatchObject({ state: "failed", error: expect.stringContaining("not a Discord conversation") });
    expect(discord.calls).toEqual([]);
  });
});

test("catching up passes over a mention from before its author was allowed, and over a refused list", async () => {
  const { discord, harness, edit, connect, shown } = await createDiscordChat();
  const first = await connect();
  discord.say(`<@${BOT}> too early`, { ...inGroup, from: STRANGER });
  discord.say("first");
  await shown("re: first");
  discord.say("second");
  await shown("re: second");
  await first.stop();

  edit((config) => config.channels.bot.discord.allow.push(STRANGER));
  discord.faults.getArchivedThreads = () => refusal(403, 50001, "Missing Access");
  discord.say(`<@${BOT}> in time`, { channel: discord.thread(), from: STRANGER });
  await connect();
  await shown("re: in time");
  expect(harness.inputs()).toEqual(["first", "second", "in time"]);
});
