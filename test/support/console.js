import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Starts a watch with the console, by default on a free port. */
export async function startConsole(brain, port = 0) {
  const watch = await brain.watch(["--web", String(port)]);
  return { watch, ...consoleAt((await watch.event({ event: "console" })).url) };
}

/** A client that, unlike `fetch`, may set any header. It sends the token unless `headers` are given. */
export function consoleAt(url) {
  const { port, searchParams } = new URL(url);
  const token = searchParams.get("token");
  const owner = { authorization: `Bearer ${token}` };

  async function call(method, path, { headers = owner, body } = {}) {
    const [response] = await once(request(new URL(path, url), { method, headers, agent: false }).end(body), "response");
    const isEndless = response.headers["content-type"] === "text/event-stream";
    if (isEndless) response.destroy();
    return { status: response.statusCode, headers: response.headers, text: isEndless ? "" : await text(response) };
  }
  async function json(...args) {
    const reply = await call(...args);
    if (reply.status !== 200) throw new Error(`The console answered ${reply.status}: ${reply.text}`);
    return JSON.parse(reply.text);
  }
  const get = (path) => json("GET", `/api/${path}`);
  const post = (path, body = {}) => json("POST", `/api/${path}`, { body: JSON.stringify(body) });
  return { url, port: Number(port), token, owner, call, get, post };
}
