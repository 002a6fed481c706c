import { once } from "node:events";
import http from "node:http";
import { connect } from "node:net";
import os from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { requireHost } from "../../src/harnesses/sandbox/hosts.ts";
import { openProxy } from "../../src/harnesses/sandbox/proxy.ts";
import { scratchFolder } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";
import { until } from "../support/wait.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => server.close().closeAllConnections());
  return server.address().port;
}

async function startProxy(rules) {
  const socketPath = join(scratchFolder(), "proxy");
  afterTest(await openProxy(socketPath, { onRefusal() {}, ...rules }));
  const port = await listening(
    http.createServer(async (request, response) => response.end(`${request.headers.host} ${await text(request)}`)),
  );
  async function post(path, headers) {
    const sent = http.request({ socketPath, path, headers, method: "POST", agent: false });
    const [answer] = await once(sent.end("body"), "response");
    return `${answer.statusCode} ${await text(answer)}`;
  }
  return { socketPath, port, post };
}

test("a name passes by its entry, and an address of this machine or its network is never asked about", async () => {
  const rules = { network: ["one.example", "*.two.example", "10.1.2.3"], ask: async () => "asked" };
  vi.spyOn(os, "networkInterfaces").mockReturnValue({ eth0: [{ address: "192.0.2.1", family: "IPv4" }] });
  afterTest(() => vi.restoreAllMocks());
  const judge = (host) =>
    requireHost(rules, host).then(
      () => "open",
      ({ message }) => /asked|machine|private/.exec(message)[0],
    );
  const table = {
    "one.example": "open",
    "a.b.two.example": "open",
    "10.1.2.3": "open",
    "a.one.example": "asked",
    "two.example": "asked",
    "nottwo.example": "asked",
    localhost: "machine",
    "::1": "machine",
    "::ffff:7f00:1": "machine",
    "10.1.2.4": "private",
    "192.0.2.1": "private",
    "192.0.2.2": "asked",
  };

  for (const [host, wanted] of Object.entries(table)) expect(await judge(host), host).toBe(wanted);
});

test("a request goes on under the name that was checked, and another spelling of an address opens nothing", async () => {
  const { port, post } = await startProxy({ network: ["localhost"] });

  expect(await post(`http://localhost:${port}/`, { host: "other.example" })).toBe(`200 localhost:${port} body`);
  expect(await post(`http://0x7f.1:${port}/`)).toMatch(/^403 The sandbox refused 127\.0\.0\.1/);
  expect(await post("/no-host")).toMatch(/^502 /);
});

test("a question ends when its command gives up", async () => {
  let question;
  const ask = (_host, gone) => {
    question = gone;
    return once(gone, "abort").then(() => "withdrawn");
  };
  const { socketPath } = await startProxy({ network: [], ask });
  const client = connect(socketPath);
  client.write("CONNECT unlisted.example:443 HTTP/1.1\r\nHost: unlisted.example\r\n\r\n");
  await until(() => question);
  expect(question.aborted).toBe(false);

  client.end();

  await until(() => question.aborted);
});

test("refused tunnels give their places back, whatever their clients send next", async () => {
  const { socketPath, port, post } = await startProxy({ network: ["localhost"] });
  for (let count = 0; count < 300; count++) {
    const client = connect({ path: socketPath, allowHalfOpen: true });
    client.write("CONNECT unlisted.example:443 HTTP/1.1\r\n\r\n");
    await once(client, "data");
    await once(client.end("hello"), "close");
  }

  expect(await post(`http://localhost:${port}/`)).toMatch(/^200 /);
});

test("a listed host is reached through the owner's own proxy", async () => {
  const { port, post } = await startProxy({ network: ["only-by-proxy.example"] });
  const tunnels = [];
  const upstream = http.createServer().on("connect", ({ url, headers }, client) => {
    tunnels.push([url, atob(headers["proxy-authorization"].slice(6))]);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(connect(port, "127.0.0.1")).pipe(client);
  });
  vi.stubEnv("http_proxy", `http://me:p%40ss@127.0.0.1:${await listening(upstream)}`);
  afterTest(() => vi.unstubAllEnvs());

  expect(await post("http://only-by-proxy.example/")).toBe("200 only-by-proxy.example body");
  expect(tunnels).toEqual([["only-by-proxy.example:80", "me:p@ss"]]);
});
