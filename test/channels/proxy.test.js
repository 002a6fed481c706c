import { expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../src/system/proxy.ts";
import { startNtfy } from "../support/ntfy.js";
import { expectRefusal, helperBrain, runHelper } from "../support/one-assistant.js";
import { PROXY_PASSWORD, startProxy } from "../support/proxy.js";
import { CONNECTED, createSlackChat } from "../support/slack.js";
import { slow } from "../support/tags.js";
import { createTelegramChat, filesHolding } from "../support/telegram.js";
import { until } from "../support/wait.js";

const ENCODED_PASSWORD = encodeURIComponent(PROXY_PASSWORD);

/** Gives the brain's servers a name that only the proxy knows. */
function hideBehindProxy(brain) {
  brain.configure(brain.read("bf.yaml").replaceAll("127.0.0.1", "provider.test"));
}

async function createNtfy(assistant) {
  const [ntfy, proxy] = await Promise.all([startNtfy(), startProxy()]);
  const brain = helperBrain(assistant, { channels: { push: { ntfy: { topic: "news", api_url: ntfy.url } } } });
  const send = (env) => brain.bf(["channel", "send", "push", "--stdin"], { stdin: "Hello", env });
  return { ntfy, proxy, brain, send };
}

test("Telegram's calls and downloads go through the proxy", async () => {
  const [{ brain, telegram, shown }, proxy] = await Promise.all([createTelegramChat(), startProxy()]);
  hideBehindProxy(brain);
  telegram.files.note = "the file's own words";
  telegram.say(undefined, { caption: "read this", document: { file_id: "note", file_name: "note.txt" } });
  await brain.watch([], { env: { http_proxy: proxy.url } });
  await shown("re: read this");
  expect(filesHolding(brain.scratch, "the file's own words")).toHaveLength(1);
});

test("Slack's calls, downloads and socket go through the proxy, and a refused socket is laid to it", async () => {
  const [{ brain, slack }, proxy] = await Promise.all([createSlackChat(), startProxy()]);
  hideBehindProxy(brain);
  slack.socketHost = "socket.test";
  proxy.refuse = (target) => (target.startsWith("socket.test") ? 403 : undefined);
  const watch = await brain.watch([], { env: { HTTP_PROXY: proxy.url } });
  await until(() => /socket did not open: the proxy in HTTP_PROXY .*403/.test(watch.stdout));

  proxy.refuse = () => undefined;
  brain.advance(60);
  await watch.event(CONNECTED);
  const file = slack.file("note.txt", "the file's own words");
  slack.say("read this", { files: [{ ...file, url_private: file.url_private.replace("127.0.0.1", "provider.test") }] });
  await slack.posted(1);
  expect(filesHolding(brain.scratch, "the file's own words")).toHaveLength(1);
  expect((await watch.stop()).code).toBe(0);
});

test("loopback is exempt only by NO_PROXY, in setup too, and children get the variables", slow, async () => {
  const { ntfy, proxy, brain, send } = await createNtfy({ command: ["sh", "-c", "env >harness.env; echo Hello"] });
  brain.env.HTTP_PROXY = proxy.url;
  await send({ no_proxy: "127.0.0.1" });
  expect([ntfy.messages.length, proxy.tunnels.length]).toEqual([1, 0]);
  await send();
  await brain.json(["channel", "add", "ntfy", "--topic", "other", "--api-url", ntfy.url, "--json"]);
  expect([ntfy.messages.length, proxy.tunnels.length]).toEqual([3, 2]);

  await runHelper(brain);
  expect(brain.read("harness.env")).toContain(`HTTP_PROXY=${proxy.url}\n`);
  proxy.refuse = () => 403;
  const args = ["channel", "add", "ntfy", "--name", "third", "--api-url", ntfy.url];
  expectRefusal(await brain.bf(args), /proxy in HTTP_PROXY .*403.*list 127\.0\.0\.1 in NO_PROXY/);
});

test.each([
  ["refuses the host", (proxy) => Object.assign(proxy, { refuse: () => 403 }), /403/],
  ["cannot reach the host", (proxy) => Object.assign(proxy, { refuse: () => 502 }), /502/],
  ["hangs up", (proxy) => Object.assign(proxy, { refuse: () => "hang up" }), /closed/],
  ["is down", (proxy) => proxy.stop(), /ECONNREFUSED/],
  ["wants another password", (proxy) => Object.assign(proxy, { url: proxy.url.replace("me:", "you:") }), /407/],
  ["is no HTTP proxy", (proxy) => Object.assign(proxy, { url: proxy.url.replace("http", "socks5") }), /HTTP proxy/],
])("when the proxy %s, the message waits and its password stays unsaid", slow, async (_, breakProxy, cause) => {
  const { ntfy, proxy, brain, send } = await createNtfy();
  breakProxy(proxy);
  const { json, stdout, stderr } = await send({ HTTP_PROXY: proxy.url });
  expect(json).toMatchObject({ state: "pending", error: expect.stringMatching(cause) });
  expect(json.error).toContain("HTTP_PROXY");
  expect(ntfy.requests).toBe(0);
  for (const password of [PROXY_PASSWORD, ENCODED_PASSWORD]) {
    expect(stdout + stderr).not.toContain(password);
    expect(filesHolding(brain.scratch, password)).toEqual([]);
  }

  brain.advance(60);
  await brain.json(["update"]);
  expect(ntfy.texts()).toEqual(["Hello"]);
});

function choose(variables, host, isPlainHttp = false) {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [name, value] of Object.entries({ NO_PROXY: "", no_proxy: "", ...variables })) vi.stubEnv(name, value);
  return proxyFor({ host, port: 443, isPlainHttp })?.url;
}

test.each([
  [{}, false, undefined],
  [{ HTTPS_PROXY: "one:1", HTTP_PROXY: "two:2" }, false, "http://one:1/"],
  [{ HTTPS_PROXY: "one:1", HTTP_PROXY: "two:2" }, true, "http://two:2/"],
  [{ https_proxy: "https://one:1", HTTPS_PROXY: "two:2" }, false, "https://one:1/"],
  [{ https_proxy: "", HTTPS_PROXY: "two:2" }, false, "http://two:2/"],
  [{ HTTP_PROXY: "two:2" }, false, "http://two:2/"],
  [{ HTTPS_PROXY: "one:1" }, true, undefined],
])("with %j and plain HTTP %s, the proxy is %s", (variables, isPlainHttp, url) => {
  expect(choose(variables, "localhost", isPlainHttp)).toBe(url);
});

test.each([
  ["*", "example.org", true],
  ["other.org, Example.org", "api.example.org", true],
  [".example.org", "example.org", true],
  ["*.example.org", "api.example.org", true],
  ["example.org", "badexample.org", false],
  ["example.org:443", "example.org", true],
  ["example.org:80", "example.org", false],
  ["localhost", "127.0.0.1", false],
  ["0.0.1", "127.0.0.1", false],
  ["::1", "[::1]", true],
  ["[::1]:443", "::1", true],
  ["10.0.0.0/8", "10.2.3.4", true],
  ["10.0.0.0/8 11.0.0.0/99", "11.2.3.4", false],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, host, isExempt) => {
  expect(choose({ HTTPS_PROXY: "one:1", NO_PROXY }, host)).toBe(isExempt ? undefined : "http://one:1/");
});

test.each(["http://me:12/3@one:1", "http://me:a#b@one:1", "http://me:100%@one:1"])("%s is refused", (HTTPS_PROXY) => {
  expect(() => choose({ HTTPS_PROXY }, "example.org")).toThrow(/percent-encoded/);
});
