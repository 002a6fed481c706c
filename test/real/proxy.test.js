import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/brain.js";
import { helperBrain } from "../support/one-assistant.js";
import { startProxy } from "../support/proxy.js";
import { requireComponent } from "./components.mjs";

/** Answers as ntfy does, with a certificate for `provider.test`. */
async function startHttpsServer() {
  const folder = scratchFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  const names = ["-subj", "/CN=provider.test", "-addext", "subjectAltName=DNS:provider.test"];
  execFileSync(requireComponent("openssl"), [...request.split(" "), ...names], { cwd: folder, stdio: "pipe" });
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => readFileSync(join(folder, file)));
  const requests = [];
  const server = createServer({ key, cert }, ({ headers }, response) => {
    requests.push(headers);
    response.end('{"id":"n1"}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, port: server.address().port, certificate: join(folder, "cert.pem") };
}

test.each([
  ["provider.test", true, "delivered"],
  ["provider.test", false, "pending"],
  ["other.test", true, "pending"],
])("HTTPS through a proxy to %s, trusted %s, leaves a post %s", async (host, isTrusted, state) => {
  const [{ requests, port, certificate }, proxy] = await Promise.all([startHttpsServer(), startProxy()]);
  const brain = helperBrain(
    {},
    { channels: { push: { ntfy: { topic: "news", api_url: `https://${host}:${port}` } } } },
  );
  const env = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: isTrusted ? certificate : undefined };
  const { json } = await brain.bf(["channel", "send", "push", "--stdin"], { stdin: "Hello", env });

  expect(json.state).toBe(state);
  expect(proxy.tunnels).toEqual([`${host}:${port}`]);
  expect(requests).toHaveLength(state === "delivered" ? 1 : 0);
  for (const headers of requests) expect(headers).not.toHaveProperty("proxy-authorization");
});
