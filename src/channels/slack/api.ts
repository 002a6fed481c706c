import {
  ErrorCode,
  type Logger,
  LogLevel,
  type WebAPICallError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import type { ProviderSettings } from "../../config/providers.ts";
import type { AttemptFailure } from "../../queue/states.ts";
import { describe, errorCode } from "../../system/failure.ts";
import { MINUTE, SECOND } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import type { ProviderContext } from "../channel.ts";
import { httpFetch } from "../http.ts";
import { networkFailure } from "../network.ts";

export type Settings = ProviderSettings["slack"];
export type Context = ProviderContext<Settings>;

export const SLACK_API = "https://slack.com/api/";

const AFTER_WRONG_TOKEN = 10 * MINUTE;
const WRONG_TOKEN =
  /^(not_authed|invalid_auth|not_allowed_token_type|token_(revoked|expired)|account_inactive|user_removed_from_team|team_disabled)$/;

const remedies: Record<string, string> = {
  missing_scope: "give the app the scopes of the manifest in docs/slack.md, and install it again",
  not_in_channel: "invite the app to that channel",
  channel_not_found: "check the id, and invite the app to that channel",
};

const ignore = () => {};

/** The libraries would print to our own output, and quote what they send. */
const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** No retries, since the queue decides on those, and no request that outlives `signal`. */
export function clientOptions(apiUrl: string | undefined, signal: AbortSignal): WebClientOptions {
  return {
    slackApiUrl: apiUrl ?? SLACK_API,
    logger: silentLogger,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    async fetch(url, request) {
      const response = await httpFetch(url, { ...request, signal: withTimeout(signal, MINUTE) });
      if (response.status !== 429 || /^\d+$/.test(response.headers.get("retry-after") ?? "")) return response;
      // The library knows a rate limit only by this header.
      await response.body?.cancel();
      return new Response(null, { status: 429, headers: { "retry-after": "30" } });
    },
  };
}

export function webClient(token: string, apiUrl: string | undefined, signal: AbortSignal): WebClient {
  return new WebClient(token, clientOptions(apiUrl, signal));
}

interface SlackFailure extends AttemptFailure {
  isWrongToken?: boolean;
}

/** What a failed call means. `token` is what the user knows the call's token by. */
export function classifyError(thrown: unknown, token: string): SlackFailure {
  // By code and not by class, because each library is bundled with classes of its own.
  if (!errorCode(thrown)?.startsWith("slack_webapi_")) return { kind: "doubtful", error: describe(thrown) };
  const error = thrown as WebAPICallError;
  switch (error.code) {
    case ErrorCode.RateLimitedError:
      return { kind: "waiting", error: "Slack asks us to slow down", after: Math.max(1, error.retryAfter) * SECOND };
    case ErrorCode.PlatformError:
      return refusal(String(error.data.error), token);
    case ErrorCode.HTTPError:
      return {
        kind: error.statusCode < 500 ? "harmless" : "doubtful",
        error: `Slack answered HTTP ${error.statusCode}`,
      };
    case ErrorCode.RequestError:
      return networkFailure("Slack", error.original);
    default:
      return { kind: "doubtful", error: describe(thrown) };
  }
}

function refusal(code: string, token: string): SlackFailure {
  // Where the answer is no JSON, the library gives all of it as the code.
  if (!/^\w{1,64}$/.test(code)) return { kind: "doubtful", error: "Slack's answer could not be read" };
  if (WRONG_TOKEN.test(code)) {
    const error = `Slack says that ${token} is a wrong token (${code}); copy it again from the app's settings`;
    return { kind: "waiting", error, after: AFTER_WRONG_TOKEN, isWrongToken: true };
  }
  // Slack warns that a call may have partly succeeded before these two.
  if (code === "internal_error" || code === "fatal_error") return { kind: "doubtful", error: `Slack failed (${code})` };
  const error = [`Slack refused (${code})`, remedies[code]].filter(Boolean).join("; ");
  if (/^rate_?limited$/.test(code)) return { kind: "waiting", error, after: 30 * SECOND };
  return { kind: code === "service_unavailable" || code === "request_timeout" ? "harmless" : "final", error };
}

export interface Page {
  response_metadata?: { next_cursor?: string };
}

export async function allPages<One extends Page>(read: (cursor?: string) => Promise<One | undefined>): Promise<One[]> {
  const all: One[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    if (page) all.push(page);
    cursor = page?.response_metadata?.next_cursor;
  } while (cursor);
  return all;
}
