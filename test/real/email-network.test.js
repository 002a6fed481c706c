import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { repository } from "../support/brain.js";
import { createChat, streamInput } from "../support/chat.js";
import { ASSISTANT, mail, OWNER, SERVER } from "../support/mail.js";
import { startProxy } from "../support/proxy.js";
import { until } from "../support/wait.js";
import { requireIsolation } from "./support/isolation.js";
import { PASSWORD, startMailServers } from "./support/mail-servers.js";

const CONNECTED = { event: "stream", state: "connected" };

beforeAll(requireIsolation);

async function createMailChat(tls) {
  const servers = await startMailServers(tls);
  const email = { address: ASSISTANT, password: "MAIL_PASSWORD", authserv_id: SERVER, allow: [OWNER] };
  const { brain } = createChat({
    assistant: { inputs: [streamInput("mail")], post: "mail" },
    channels: { mail: { email: { ...email, ...servers.settings } } },
  });
  Object.assign(brain.env, { MAIL_PASSWORD: PASSWORD, NODE_EXTRA_CA_CERTS: servers.certificate });
  async function expectAnswer(options) {
    const watch = await brain.watch([], options);
    await watch.event(CONNECTED);
    servers.deliver(mail("hello"));
    expect((await servers.sent(1)).text).toContain("re: hello");
  }
  return { servers, brain, expectAnswer };
}

test.each(["implicit", "starttls", "none"])("mail with tls %s goes both ways through the proxy", async (tls) => {
  const [{ servers, expectAnswer }, proxy] = await Promise.all([createMailChat(tls), startProxy()]);
  await expectAnswer({ env: { HTTPS_PROXY: proxy.url } });
  expect(proxy.tunnels).toEqual(Object.values(servers.settings).map(({ host, port }) => `${host}:${port}`));
});

test("a proxy that refuses mail's ports is named, nothing is sent, and NO_PROXY is the remedy", async () => {
  const [{ servers, brain }, proxy] = await Promise.all([createMailChat("implicit"), startProxy()]);
  const remedy = /proxy in https_proxy .*403.*list 127\.0\.0\.1 in NO_PROXY/;
  proxy.refuse = () => 403;
  brain.env.https_proxy = proxy.url;
  const { json } = await brain.bf(["channel", "send", "mail", "--stdin"], { stdin: "Hello" });
  expect(json).toMatchObject({ state: "pending", error: expect.stringMatching(remedy) });
  const refused = await brain.watch();
  const complaint = await until(() => /no IMAP connection.*/.exec(refused.stdout));
  expect(complaint[0]).toMatch(remedy);
  expect((await refused.stop()).stdout).not.toContain("made-up");
  expect(servers.smtpLogins()).toBe(0);

  brain.advance(600);
  const watch = await brain.watch([], { env: { NO_PROXY: "127.0.0.1" } });
  await watch.event(CONNECTED);
  expect((await servers.sent(1)).text).toContain("Hello");
});

test("through a proxy, a server's certificate is still checked", async () => {
  const [{ servers, brain }, proxy] = await Promise.all([createMailChat("implicit"), startProxy()]);
  const env = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: undefined };
  const { json } = await brain.bf(["channel", "send", "mail", "--stdin"], { stdin: "Hello", env });
  expect(json).toMatchObject({ state: "pending", error: expect.stringMatching(/certificate/) });
  expect(servers.smtpLogins()).toBe(0);
});

test("mail goes both ways over a slow link without IPv6, to a host that has both", async () => {
  const { brain, expectAnswer } = await createMailChat("none");
  brain.configure(brain.read("bf.yaml").replaceAll("127.0.0.1", "localhost"));
  await expectAnswer({ preload: [join(repository, "test/support/slow-link.cjs")] });
});
