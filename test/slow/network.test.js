import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";
import { startNtfy } from "../support/ntfy.js";
import { expectRefusal, helperBrain } from "../support/one-assistant.js";
import { startProxy } from "../support/proxy.js";
import { CONNECTED, createSlackChat, startSlack, TOKENS } from "../support/slack.js";
import { createTelegramChat, startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";

const preloading = (file) => ({ preload: [join(repository, "test/support", file)] });
const post = (brain, name, options) => brain.bf(["channel", "send", name, "--stdin"], { stdin: "Hello", ...options });
const ntfyBrain = (api_url) => helperBrain({}, { channels: { push: { ntfy: { topic: "news", api_url } } } });
const telegramBrain = (api_url) =>
  helperBrain({}, { channels: { phone: { telegram: { token: "BOT_TOKEN", allow: [OWNER], api_url } } } });

describe("over a slow link without IPv6, to a host that has both", () => {
  const slowly = preloading("slow-link.cjs");
  const rename = (text) => text.replaceAll("127.0.0.1", "localhost");

  test("Telegram hears and answers", async () => {
    const { brain, telegram, shown } = await createTelegramChat();
    brain.configure(rename(brain.read("bf.yaml")));
    telegram.say("hello");
    await brain.watch([], slowly);
    expect(await shown("re: hello")).toBeDefined();
  });

  test("Slack hears and answers", async () => {
    const { brain, slack, connect } = await createSlackChat();
    brain.configure(rename(brain.read("bf.yaml")));
    slack.socketHost = "localhost";
    await connect(slowly);
    slack.say("hello");
    expect(await slack.posted(1)).toMatchObject({ text: "re: hello" });
  });

  test("ntfy is reached, and so is a proxy", async () => {
    const [ntfy, proxy] = await Promise.all([startNtfy(), startProxy()]);
    const brain = ntfyBrain(rename(ntfy.url));
    await post(brain, "push", slowly);
    await post(brain, "push", { ...slowly, env: { HTTP_PROXY: rename(proxy.url) } });
    expect([ntfy.messages.length, proxy.tunnels.length]).toEqual([2, 1]);
  });
});

test("a Telegram server that never completes the connection leaves a post waiting, not uncertain", async () => {
  const silent = createSocketServer((socket) => afterTest(() => socket.destroy())).listen(0, "127.0.0.1");
  afterTest(() => silent.close());
  await once(silent, "listening");
  const brain = telegramBrain(`https://127.0.0.1:${silent.address().port}`);
  const { json } = await post(brain, "phone", { env: { BOT_TOKEN: TOKEN } });
  expect(json).toMatchObject({ state: "pending", error: expect.stringContaining("no connection came about") });
});

test("a call to Telegram follows a redirect, and is made once", async () => {
  const telegram = await startTelegram();
  const mover = createServer(({ url }, response) => response.writeHead(308, { location: telegram.url + url }).end());
  afterTest(() => mover.close());
  await once(mover.listen(0, "127.0.0.1"), "listening");
  const brain = telegramBrain(`http://127.0.0.1:${mover.address().port}`);
  expect((await post(brain, "phone", { env: { BOT_TOKEN: TOKEN } })).json).toMatchObject({ state: "delivered" });
  expect(telegram.shown).toHaveLength(1);
});

test("a proxy that never answers leaves a post waiting, not uncertain", async () => {
  const [ntfy, proxy] = await Promise.all([startNtfy(), startProxy()]);
  proxy.refuse = () => "stay silent";
  const { json } = await post(ntfyBrain(ntfy.url), "push", { env: { HTTP_PROXY: proxy.url } });
  expect(json).toMatchObject({ state: "pending", error: expect.stringContaining("proxy in HTTP_PROXY") });
});

test("a socket that died behind a proxy is replaced, and does not keep watch from ending", async () => {
  const [{ slack, connect }, proxy] = await Promise.all([createSlackChat(), startProxy()]);
  const watch = await connect({ env: { HTTP_PROXY: proxy.url } });
  slack.freeze();
  await watch.event(CONNECTED, 2);
  expect((await watch.stop()).code).toBe(0);
});

test("pairing gives up when no code comes", { timeout: 60_000 }, async () => {
  const args = ["channel", "add", "slack", "--api-url", (await startSlack()).url];
  const options = { ...preloading("short-timeouts.cjs"), stdin: Object.values(TOKENS).join("\n") };
  expect((await helperBrain().bf(args, options)).stderr).toContain("the code did not arrive");
});

describe.each(["directly", "through a proxy"])("a provider that is reached %s and falls silent", (route) => {
  async function impatiently() {
    const env = route === "directly" ? {} : { HTTP_PROXY: (await startProxy()).url };
    return { ...preloading("short-timeouts.cjs"), env };
  }

  /** Begins its answer if it is to, and never ends it. */
  async function startSilentServer(beginning) {
    const server = createServer((_request, response) => beginning && response.write(beginning));
    await once(server.listen(0, "127.0.0.1"), "listening");
    afterTest(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}/`;
  }

  test.each(["", "{"])("after %j leaves a send uncertain", { timeout: 60_000 }, async (beginning) => {
    const url = await startSilentServer(beginning);
    const { brain } = await createSlackChat({ api_url: url });
    const options = await impatiently();
    const sends = await Promise.all([post(ntfyBrain(url), "push", options), post(brain, "work", options)]);
    expect(sends.map(({ json }) => json.state)).toEqual(["uncertain", "uncertain"]);
  });

  test.each([
    ["ntfy", ""],
    ["telegram", TOKEN],
    ["slack", Object.values(TOKENS).join("\n")],
  ])("ends the setup of %s", { timeout: 60_000 }, async (kind, stdin) => {
    const args = ["channel", "add", kind, "--api-url", await startSilentServer()];
    expectRefusal(await helperBrain().bf(args, { ...(await impatiently()), stdin }), /abort|too long|timeout/i);
  });

  test("in a download from Slack does not hold up the message", async () => {
    const { slack, harness, connect } = await createSlackChat();
    await connect(await impatiently());
    slack.say("read this", { files: [slack.file("note.txt", (response) => response.write("half"))] });
    await slack.posted(1);
    expect(harness.runs()[0].prompt).toContain("not saved");
  });

  test("about a file on Telegram does not hold up the message", async () => {
    const { brain, telegram, harness, shown } = await createTelegramChat();
    telegram.faults.getFile = () => "hang";
    telegram.say(undefined, { caption: "read this", document: { file_id: "note" } });
    await brain.watch([], await impatiently());
    await shown("re: read this");
    expect(harness.runs()[0].prompt).toContain("not saved");
  });
});
