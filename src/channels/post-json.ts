import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { isProxySet } from "../system/proxy.ts";
import { SECOND } from "../system/time.ts";
import { httpFetch } from "./http.ts";
import { allowSlowLinks, CONNECT_TIMEOUT } from "./network.ts";

/** As long as `fetch` waits. */
const TIME_TO_CONNECT = 10 * SECOND;
const REDIRECTS = [307, 308];

/** Posts JSON with Node's plain client where it can, since loading `fetch` adds 10 MiB to a watch that only waits. */
export async function postJson(url: string, body: string, signal?: AbortSignal): Promise<Pick<Response, "json">> {
  const options = { method: "POST", headers: { "content-type": "application/json" }, signal };
  const withFetch = () => httpFetch(url, { ...options, body });
  if (isProxySet()) return withFetch();

  allowSlowLinks();
  const isSecure = new URL(url).protocol === "https:";
  const client = process.getBuiltinModule(isSecure ? "node:https" : "node:http") as typeof import("node:http");
  // With no agent, no connection is kept, as in `httpFetch`.
  const request = client.request(url, { ...options, agent: false });
  limitConnecting(request, isSecure ? "secureConnect" : "connect");
  // Once there is a response, its body reports what goes wrong.
  request.on("error", () => {}).end(body);
  const [response] = (await once(request, "response")) as [IncomingMessage];
  if (!REDIRECTS.includes(response.statusCode ?? 0)) return { json: () => json(response) };
  response.destroy();
  return withFetch();
}

/** The request's own limit would come later, when nobody could tell whether it was sent. */
function limitConnecting(request: ClientRequest, connected: "connect" | "secureConnect"): void {
  const giveUp = () => request.destroy(Object.assign(new Error("no connection came about"), { code: CONNECT_TIMEOUT }));
  const timer = setTimeout(giveUp, TIME_TO_CONNECT);
  const cancel = () => clearTimeout(timer);
  request.once("close", cancel).once("socket", (socket) => socket.once(connected, cancel));
}
