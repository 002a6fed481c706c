import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import type { AttemptFailure } from "../queue/states.ts";
import { describe } from "../system/failure.ts";
import { ProxyFailure } from "../system/proxy.ts";
import { SECOND } from "../system/time.ts";

/** Also what each connection loses where IPv6 is routed but dead. */
const TIME_PER_ADDRESS = 2 * SECOND;

/** Node drops each of a host's addresses but the last after 250 ms, which is less than a slow link's round trip. */
export function allowSlowLinks(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(TIME_PER_ADDRESS);
}

// Tells a request that never left from one whose response was lost.

/** The code that `fetch` gives. */
export const CONNECT_TIMEOUT = "UND_ERR_CONNECT_TIMEOUT";

/** These can only come before a connection stands. */
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EAI_FAIL", "EAI_NODATA", "EDNS", CONNECT_TIMEOUT];
const CERTIFICATE = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^ERR_SSL_WRONG_VERSION_NUMBER$/;
/** A timeout or a lost route can also end a connection in use, so for those the failed call decides. */
const EARLY_CALLS = ["connect", "getaddrinfo"];
/** Where libraries keep the error beneath their own. */
const WRAPPERS = ["cause", "error", "original", "errors", "_err"];
const DEEPEST = 8;

type Link = Record<string, unknown>;

function chainOf(error: unknown, depth = 0): Link[] {
  if (typeof error !== "object" || error === null || depth > DEEPEST) return [];
  const link = error as Link;
  return [link, ...WRAPPERS.flatMap((key) => link[key]).flatMap((inner) => chainOf(inner, depth + 1))];
}

function cameBeforeConnecting({ code, syscall, message }: Link): boolean {
  if (NEVER_CONNECTED.includes(String(code)) || CERTIFICATE.test(String(code))) return true;
  if (EARLY_CALLS.includes(String(syscall))) return true;
  // Some libraries keep only the words of the error beneath.
  return /\b(connect|getaddrinfo) E[A-Z_]+\b|before secure TLS connection was established/.test(String(message));
}

/** Whether the error proves that the provider got nothing. */
export function nothingWasSent(error: unknown): boolean {
  return chainOf(error).some((link) => link instanceof ProxyFailure || cameBeforeConnecting(link));
}

/** The innermost words, since the outer ones are as vague as "fetch failed". */
export function networkCause(error: unknown): string {
  const inner = chainOf(error).findLast((link) => link instanceof Error && link.message);
  return describe(inner ?? error);
}

/** What a send that got no response from `provider` comes to. Being offline uses up no attempt. */
export function networkFailure(provider: string, error: unknown): AttemptFailure {
  return nothingWasSent(error)
    ? { kind: "waiting", error: `${provider} cannot be reached: ${networkCause(error)}` }
    : { kind: "doubtful", error: `${provider} did not confirm the message: ${networkCause(error)}` };
}
