import { type FetchQueryObject, ImapFlow, type SearchObject } from "imapflow";
import { systemClock } from "../../system/clock.ts";
import { Failure } from "../../system/failure.ts";
import { isObject } from "../../system/json.ts";
import { type ProxyServer, proxyFailure, proxyFor } from "../../system/proxy.ts";
import { DAY, MINUTE, SECOND } from "../../system/time.ts";
import { allowSlowLinks, networkCause } from "../network.ts";
import { type Login, WrongPassword } from "./account.ts";
import { type Heading, readHeading } from "./headers.ts";

/** A look this often renews IDLE, and finds a connection that died in silence, as in a laptop's sleep. */
const LOOK_EVERY = MINUTE;
const SILENCE = 90 * SECOND;
const PASSING_REFUSALS = ["UNAVAILABLE", "INUSE", "LIMIT", "SERVERBUG"];

export type Arrival = Heading & { arrived: number };

/** The INBOX, opened read-only: no mail is ever marked, moved or deleted. */
export interface Mailbox {
  /** While this stays the same, so does the meaning of a UID. */
  validity: string;
  /** The highest UID that had been given out when it was opened. */
  lastUid: number;
  uidsAfter(uid: number): Promise<number[]>;
  /** To within a day or two, erring towards more. */
  uidsSince(time: number): Promise<number[]>;
  /** Nothing once the mail is gone, as with `source`. */
  heading(uid: number): Promise<Arrival | undefined>;
  source(uid: number, limit: number): Promise<Buffer | undefined>;
  /** Resolves when mail may have come since the last search. */
  change(): Promise<void>;
}

/** Lends the mailbox to `use`. When `signal` aborts or the connection ends, its methods reject. */
export async function withMailbox<T>(
  login: Login,
  signal: AbortSignal,
  use: (mailbox: Mailbox) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  allowSlowLinks();
  const proxy = proxyFor(login);
  const client = clientFor(login, proxy);
  const close = () => client.close();
  // Whatever the error, the connection closes, and the next command says so.
  client.on("error", close);
  signal.addEventListener("abort", close);
  try {
    return await use(await open(client, login, proxy));
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

function clientFor({ host, port, tls, user, pass }: Login, proxy: ProxyServer | undefined): ImapFlow {
  return new ImapFlow({
    host,
    port,
    proxy: proxy?.url,
    secure: tls === "implicit",
    doSTARTTLS: tls === "starttls",
    auth: { user, pass },
    logger: false,
    disableCompression: true,
    autoIdleDelay: 100,
    connectionTimeout: 30 * SECOND,
    socketTimeout: SILENCE,
  });
}

async function open(client: ImapFlow, login: Login, proxy: ProxyServer | undefined): Promise<Mailbox> {
  const fail = (error: unknown): never => {
    throw toFailure(login, error);
  };
  await client.connect().catch((error) => {
    // The library wraps a failure of the tunnel in `_err`, and gives a silent proxy the usual timeout.
    const isProxyFault = proxy && (error._err || error.code === "CONNECT_TIMEOUT");
    fail(isProxyFault ? proxyFailure(proxy, login.host, networkCause(error)) : error);
  });
  const { uidValidity, uidNext } = await client.mailboxOpen("INBOX", { readOnly: true }).catch(fail);
  let changed = new AbortController();
  client.on("exists", () => changed.abort()).on("close", () => changed.abort());

  async function search(query: SearchObject): Promise<number[]> {
    changed = new AbortController();
    const uids = await client.search(query, { uid: true }).catch(fail);
    return Array.isArray(uids) ? uids.sort((a, b) => a - b) : fail(client.usable ? "a search failed" : "it hung up");
  }

  async function fetch(uid: number, query: FetchQueryObject) {
    const mail = await client.fetchOne(uid, query, { uid: true }).catch(fail);
    return client.usable ? mail || undefined : fail("it hung up");
  }

  return {
    validity: String(uidValidity),
    lastUid: uidNext - 1 || 0,
    // A range that ends in * holds the last mail, however low its UID.
    uidsAfter: async (last) => (await search({ uid: `${last + 1}:*` })).filter((uid) => uid > last),
    uidsSince: (time) => search({ since: new Date(time - DAY) }),
    async heading(uid) {
      const { headers, internalDate } = (await fetch(uid, { headers: true, internalDate: true })) ?? {};
      return (
        headers && { ...(await readHeading(headers)), arrived: Number(new Date(internalDate ?? "")) || Date.now() }
      );
    },
    source: async (uid, maxLength) => (await fetch(uid, { source: { start: 0, maxLength } }))?.source,
    change: () => systemClock.sleep(LOOK_EVERY, changed.signal),
  };
}

function toFailure(login: Login, error: unknown): Failure {
  const { authenticationFailed, responseStatus, serverResponseCode } = isObject(error) ? error : {};
  const isRefused = authenticationFailed && responseStatus === "NO";
  if (isRefused && !PASSING_REFUSALS.includes(String(serverResponseCode))) return new WrongPassword(login);
  return new Failure(`no IMAP connection to ${login.host}:${login.port}: ${networkCause(error)}`);
}
