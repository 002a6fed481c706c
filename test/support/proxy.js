import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { afterTest } from "./cleanup.js";

export const PROXY_PASSWORD = "made-up p@ss/word";

/**
 * An HTTP proxy on loopback that wants a password. It takes every name for loopback, so only it can reach a host in
 * `.test`. `refuse` is given each HOST:PORT, and gives a status, "hang up", "stay silent", or nothing to open the tunnel.
 */
export async function startProxy() {
  const proxy = { tunnels: [], refuse: () => undefined };
  const sockets = new Set();
  const credentials = `Basic ${Buffer.from(`me:${PROXY_PASSWORD}`).toString("base64")}`;
  const server = createServer().on("connect", ({ url, headers }, client) => {
    sockets.add(client.on("error", () => {}));
    const refusal = headers["proxy-authorization"] === credentials ? proxy.refuse(url) : 407;
    if (refusal === "hang up") return client.destroy();
    if (refusal === "stay silent") return;
    if (refusal) return client.end(`HTTP/1.1 ${refusal} Refused\r\nContent-Length: 0\r\n\r\n`);
    const target = connect(Number(url.split(":").at(-1)), "127.0.0.1", () => {
      proxy.tunnels.push(url);
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      client.pipe(target).pipe(client);
    });
    target.on("error", () => client.destroy());
    client.on("close", () => target.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.address = `127.0.0.1:${server.address().port}`;
  proxy.url = `http://me:${encodeURIComponent(PROXY_PASSWORD)}@${proxy.address}`;
  proxy.stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  afterTest(proxy.stop);
  return proxy;
}
