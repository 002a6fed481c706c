import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { httpFetch } from "../../src/channels/http.ts";
import { afterTest } from "../support/cleanup.js";

/** Gives the address of a server on which a connection dies, unannounced, once it has been used. */
async function startForgetfulServer() {
  const used = new WeakSet();
  const server = createServer(({ socket }, response) => (used.has(socket) ? socket.destroy() : response.end("ok")));
  server.on("request", ({ socket }) => used.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function postSeveral(send) {
  const address = await startForgetfulServer();
  for (let count = 0; count < 5; count++) await (await send(address, { method: "POST", body: "hello" })).text();
  return "all sent";
}

test("no send goes out on a connection that may have died since the last", async () => {
  await expect(postSeveral(httpFetch)).resolves.toBe("all sent");
  await expect(postSeveral(fetch)).rejects.toThrow("fetch failed");
});
