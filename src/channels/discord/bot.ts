import { API } from "@discordjs/core/http-only";
import { REST, type RESTOptions, type ResponseLike } from "@discordjs/rest";
import type { ProviderSettings } from "../../config/providers.ts";
import { requireSecret } from "../../config/secrets.ts";
import { HOUR, SECOND } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import type { ProviderContext } from "../channel.ts";
import { httpFetch } from "../http.ts";
import { RateLimited, WrongToken } from "./errors.ts";

export type Settings = ProviderSettings["discord"];
export type Context = ProviderContext<Settings>;

export interface Bot {
  token: string;
  api: API;
  /** The id of the channel of direct messages, by user. */
  directChannels: Map<string, string>;
}

const DISCORD_API = "https://discord.com/api";

const REQUEST_TIMEOUT = 20 * SECOND;
/** The library waits up to this for a rate limit that it sees coming. A longer wait is the queue's. */
const LONGEST_WAIT = 6 * SECOND;
const WAIT_IF_UNTOLD = 30 * SECOND;

/** Kept for the life of the process, since each knows its rate limits. */
const bots = new Map<string, Bot>();

export function openBot(token: string, address = DISCORD_API): Bot {
  if (!/^[\w.-]+$/.test(token)) throw new WrongToken();
  const key = `${address} ${token}`;
  const bot = bots.get(key) ?? { token, api: new API(restClient(address).setToken(token)), directChannels: new Map() };
  bots.set(key, bot);
  return bot;
}

export function configuredBot({ brain, settings }: Context): Bot {
  return openBot(requireSecret(brain, settings.token), settings.api_url);
}

/** The options of one call. It needs a signal of its own, since the library never removes its listener. */
export function bounded(signal: AbortSignal, extraTime = 0): { signal: AbortSignal } {
  return { signal: withTimeout(signal, REQUEST_TIMEOUT + extraTime) };
}

function restClient(address: string): REST {
  return new REST({
    api: address.replace(/(\/v10)?\/*$/, ""),
    // Each caller decides on its own retries, and on its own time limit.
    retries: 0,
    timeout: HOUR,
    rejectOnRateLimit({ timeToReset }) {
      if (timeToReset > LONGEST_WAIT) throw new RateLimited(timeToReset);
      return false;
    },
    makeRequest,
  });
}

const makeRequest: RESTOptions["makeRequest"] = async (url, init) => {
  const response = await httpFetch(url, await requestOf(init as RequestInit));
  const { status, ok, headers } = response;
  const isJson = headers.get("content-type")?.startsWith("application/json");
  // The library would forget its token after the first, and repeat the second without end.
  if (status === 401) throw new WrongToken();
  if (status === 429) throw new RateLimited(Number(headers.get("retry-after")) * SECOND || WAIT_IF_UNTOLD);
  if (ok && status !== 204 && !isJson)
    throw new Error("another server answered in its place; check api_url and any proxy");
  return response as ResponseLike;
};

/** A form is encoded here, because the client for proxies takes only its own kind. */
async function requestOf({ method, body, signal, ...rest }: RequestInit): Promise<RequestInit> {
  const headers = new Headers(rest.headers);
  if (!(body instanceof FormData)) return { method, body, signal, headers };
  const form = new Response(body);
  headers.set("content-type", form.headers.get("content-type") ?? "");
  return { method, body: await form.arrayBuffer(), signal, headers };
}
