import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterTest } from "./cleanup.js";

/**
 * An ntfy server on loopback. `troubles` holds what the coming requests meet: a status, "reset" to take the message
 * and drop the connection, or null for nothing.
 */
export async function startNtfy({ token } = {}) {
  const ntfy = { token, troubles: [], messages: [], requests: 0 };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const trouble = ntfy.troubles.shift();
    ntfy.requests += 1;
    if (ntfy.token && request.headers.authorization !== `Bearer ${ntfy.token}`) return response.writeHead(401).end();
    if (body.length > 4095) return response.writeHead(400).end('{"code":40014}');
    if (typeof trouble === "number") return response.writeHead(trouble, { "retry-after": "90" }).end();
    const number = ntfy.messages.push({ path: request.url, headers: request.headers, text: body.toString() });
    if (trouble === "reset") return request.socket.destroy();
    response.end(JSON.stringify({ id: `n${number}`, event: "message" }));
  });
  ntfy.start = (port = new URL(ntfy.url).port) => once(server.listen(port, "127.0.0.1"), "listening");
  ntfy.stop = () => server.close().closeAllConnections();
  ntfy.texts = () => ntfy.messages.map(({ text }) => text);
  await ntfy.start(0);
  ntfy.url = `http://127.0.0.1:${server.address().port}`;
  afterTest(ntfy.stop);
  return ntfy;
}
