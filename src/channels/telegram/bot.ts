// The web build brings no HTTP client of its own.
import { Api, GrammyError } from "grammy/web";
import type { ProviderSettings } from "../../config/providers.ts";
import { requireSecret } from "../../config/secrets.ts";
import { Failure } from "../../system/failure.ts";
import { MINUTE, SECOND } from "../../system/time.ts";
import { type ProviderContext, StreamPause } from "../channel.ts";
import { httpFetch, UNBUFFERED } from "../http.ts";
import { networkCause } from "../network.ts";
import { postJson } from "../post-json.ts";

export type Settings = ProviderSettings["telegram"];
export type Context = ProviderContext<Settings>;

export interface Bot {
  id: string;
  api: Api["raw"];
  fetchFile(path: string, signal: AbortSignal): Promise<Response>;
}

/** In seconds. */
export const REQUEST_TIMEOUT = 90;

const WRONG_TOKEN = "the Telegram token is wrong or was revoked; copy the current one from @BotFather";
const PAUSE_FOR_TOKEN = 15 * MINUTE;
const PAUSE_FOR_CONFLICT = 30 * SECOND;

/** A call's body is JSON, or a stream when it holds a file. Of a response, grammY reads only the JSON. */
function call(url: string, request: RequestInit): Promise<Pick<Response, "json">> {
  if (typeof request.body === "string") return postJson(url, request.body, request.signal ?? undefined);
  return httpFetch(url, { ...request, ...UNBUFFERED });
}

export function openBot(token: string, address = "https://api.telegram.org", timeoutSeconds = REQUEST_TIMEOUT): Bot {
  const [, id] = /^(\d+):[\w-]+$/.exec(token) ?? [];
  if (!id) throw new StreamPause(WRONG_TOKEN, PAUSE_FOR_TOKEN);
  const apiRoot = address.replace(/\/+$/, "");
  return {
    id,
    api: new Api(token, { apiRoot, fetch: call as typeof fetch, timeoutSeconds }).raw,
    fetchFile: (path, signal) => httpFetch(`${apiRoot}/file/bot${token}/${path}`, { signal }),
  };
}

export function configuredBot({ brain, settings }: Context, timeoutSeconds?: number): Bot {
  return openBot(requireSecret(brain, settings.token), settings.api_url, timeoutSeconds);
}

export async function usernameOf(bot: Bot, signal: AbortSignal): Promise<string> {
  try {
    return (await bot.api.getMe(grammySignal(signal))).username;
  } catch (error) {
    throw toFailure(error);
  }
}

/** grammY types its signals by a polyfill, and takes the real ones. */
export const grammySignal = (signal: AbortSignal) => signal as Parameters<Api["getMe"]>[0];

/** Telegram's own answer, as opposed to a fault on the way. Go by its code: the words can hold other numbers. */
export function refusalIn(error: unknown): GrammyError | undefined {
  return error instanceof GrammyError ? error : undefined;
}

/** A failed call in the owner's words. It is a `StreamPause` when trying again soon would not help. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const refusal = refusalIn(error);
  if (!refusal) return new Failure(`Telegram cannot be reached: ${networkCause(error)}`);
  const { error_code: code, description, parameters } = refusal;
  if (code === 401 || code === 404) return new StreamPause(WRONG_TOKEN, PAUSE_FOR_TOKEN);
  if (code === 409) return new StreamPause(conflict(description), PAUSE_FOR_CONFLICT);
  if (code === 429) {
    const seconds = Math.max(1, parameters.retry_after ?? 5);
    return new StreamPause(`Telegram asks us to wait ${seconds} s (429)`, seconds * SECOND);
  }
  if (parameters.migrate_to_chat_id) return new Failure(groupMoved(parameters.migrate_to_chat_id));
  return new Failure(`Telegram answered ${code}: ${description}`);
}

function conflict(description: string): string {
  return /webhook/i.test(description)
    ? "a webhook takes this bot's messages (409); delete the webhook, or use another bot"
    : "another program reads this bot's messages (409); stop it, or use another bot";
}

export function groupMoved(id: number): string {
  return `the Telegram group's id changed to ${id}; put that in place of the old one in bf.yaml`;
}
