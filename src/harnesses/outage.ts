import { hostname } from "node:os";
import type { Fault } from "../system/failure.ts";
import { oneLine, shorten } from "../system/text.ts";
import { localMinute, MINUTE } from "../system/time.ts";
import { serverInTools } from "./drivers/codex-server-names.ts";

// Whether a turn can have acted is decided from what it did. The words here only say why it stopped.

export type Cause = "quota" | "login" | "busy" | "network" | "tools" | "refused" | "unknown";

/** What a harness says went wrong. */
export interface HarnessError {
  /** The HTTP status, where the harness reports it apart from the words. */
  status?: number;
  /** The MCP server that did not start, likewise. */
  server?: string;
  words: string;
}

/** A request that a live CLI turned down, in the CLI's own words. */
export class Refusal extends Error {}

/** The first that fits counts: an empty balance comes as a 400, and a login cannot be renewed without a network. */
const SIGNS: { cause: Cause; status?: RegExp; words: RegExp }[] = [
  // A server's own complaint may be about a login or a network too.
  { cause: "tools", words: /required MCP server/i },
  {
    cause: "quota",
    status: /402|429/,
    words:
      /credit balance|out of (?:credits|extra usage)|quota|(?:usage|rate|spend\w{0,3}).limit|hit your .{0,50}limit/i,
  },
  {
    cause: "network",
    words: /can.t reach|unable to connect|connection (?:error|failed|refused|reset)|ENOTFOUND|EAI_AGAIN|ECONN/i,
  },
  {
    cause: "login",
    status: /40[13]/,
    words: /authenticat|oauth|unauthorized|logged in|\/login|sign(?:ing)? in|api.key|missing environment variable/i,
  },
  { cause: "busy", status: /5\d\d/, words: /overloaded|at capacity|high demand|internal server error/i },
  { cause: "network", words: /fetch failed|timed out|disconnected|certificate|error sending request/i },
  { cause: "tools", words: /pi-extension\.mjs/i },
  {
    cause: "refused",
    status: /40[04]|413|422/,
    words: /invalid_request|model.{0,200}(?:not found|not exist|not supported)|too long|context window/i,
  },
];

/** How Codex names the first MCP server that did not start. */
const FAILED_SERVER = /MCP servers failed to initialize: ([\w-]+)/;
const STATUS_IN_WORDS = /(?:^|\(|\bstatus:? |\berror:? )([45]\d\d)\b/i;
const RESET_TIME = /\b(?:resets|try again at) (?:at )?((?:[a-z]{3} \d[\w, ]{0,14})?\d[\d:]* ?[ap]m(?: \([\w/+-]+\))?)/i;
const RESET_MINUTES = /try again in ~?(\d{1,6}) min/i;
const RESET_ROUNDING = 15 * MINUTE;
const MAX_QUOTE = 200;
const UNNAMED = "reported an error in place of an answer";
const REINSTALL = "check that Node and bf are installed, and restart bf watch";

export function causeOf(error: HarnessError): Cause {
  const status = String(statusOf(error));
  return SIGNS.find((sign) => sign.status?.test(status) || sign.words.test(error.words))?.cause ?? "unknown";
}

function statusOf({ status, words }: HarnessError): number | string | undefined {
  return status ?? STATUS_IN_WORDS.exec(words)?.[1];
}

/**
 * Completes "the harness …" and quotes nothing but a time. The same outage gives the same words at each try, so that
 * its owner is told once.
 */
export function describeOutage(error: HarnessError, signIn: string): Fault {
  const status = statusOf(error);
  switch (causeOf(error)) {
    case "login":
      return { cause: "has no valid login", remedy: `on ${hostname()}, ${signIn}, or renew its API key` };
    case "quota":
      return { cause: `has spent its quota or met a rate limit${resetOf(error.words)}` };
    case "busy":
      return { cause: "says that its model is overloaded or down" };
    case "network":
      return { cause: "cannot reach its model over the network" };
    case "tools":
      return describeMissingTools(error);
    default:
      return { cause: status === undefined ? UNNAMED : `got the error ${status} from its model` };
  }
}

function describeMissingTools(error: HarnessError): Fault {
  const server = error.server ?? serverInTools(FAILED_SERVER.exec(error.words)?.[1] ?? "bf");
  if (server === "bf") return { cause: "could not start Brainframe's tools", remedy: REINSTALL };
  return {
    cause: `could not start the MCP server ${server}`,
    remedy: "check its settings under mcp, or remove its entries from tools",
  };
}

function resetOf(words: string): string {
  const time = RESET_TIME.exec(words)?.[1];
  if (time) return `, which resets at ${time}`;
  const minutes = RESET_MINUTES.exec(words)?.[1];
  if (!minutes) return "";
  const reset = Date.now() + Number(minutes) * MINUTE;
  return `, which resets by ${localMinute(Math.ceil(reset / RESET_ROUNDING) * RESET_ROUNDING)}`;
}

/** An error's words, fit for one of our own lines, without what could be a key or a request's id. */
export function quote(words: string): string {
  const message = /"message":\s*"((?:[^"\\]|\\.)*)"/.exec(words)?.[1] ?? words;
  const plain = oneLine(message.replace(/\p{Cc}/gu, " ").replaceAll(";", ","));
  const isToken = (word: string) => word.length >= 20 && /\d/.test(word);
  return `"${shorten(plain, MAX_QUOTE).replace(/[\w-]+/g, (word) => (isToken(word) ? "…" : word))}"`;
}
