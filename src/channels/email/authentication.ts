import { domainOf } from "./account.ts";

// Reads Authentication-Results headers (RFC 8601). Anyone can write one, but a server puts its own above the sender's.

interface Result {
  method: string;
  outcome: string;
  properties: Map<string, string>;
}

interface ResultsHeader {
  server: string;
  /** Absent when it cannot be read in only one way. */
  results?: Result[];
}

const METHODS = ["dmarc", "dkim", "spf", "auth", "none"];
const TOKEN = /"[^"\\]*"|[();]|[^\s();"\\]+|\s+|./gs;

/** iCloud reports each check on every mail, in this order and under these names. */
const ICLOUD = ["dmarc.icloud.com", "dkim-verifier.icloud.com", "spf.icloud.com"];

/** Whether the server named `trusted` vouches for `sender`. The `headers` are in the mail's order. */
export function isAuthenticated(sender: string, headers: string[], trusted: string): boolean {
  const reports = headers.map(readReport);
  for (const [index, { server, results }] of reports.entries()) {
    if (!results || !(server === trusted || server.endsWith(`.${trusted}`))) return false;
    // A server may write several. Its first on the sender decides, since the next could already be the sender's own.
    if (!results.some(({ method }) => METHODS.includes(method))) continue;
    const isIcloud = ICLOUD.every((name, offset) => reports[index + offset]?.server === name);
    const signatures = isIcloud ? (reports[index + 1]?.results ?? []) : [];
    return vouchFor(sender, [...results, ...signatures]);
  }
  return false;
}

/** The name under which the last server reported. */
export function reportingServer([topmost]: string[]): string | undefined {
  const server = readReport(topmost ?? "").server;
  return /^[\w.-]+$/.test(server) ? server : undefined;
}

/** Microsoft's reports begin with a result. */
export function namesNoServer([topmost]: string[]): boolean {
  return readReport(topmost ?? "").server.includes("=");
}

function vouchFor(sender: string, results: Result[]): boolean {
  if (results.some(({ method, outcome }) => method === "dmarc" && outcome === "fail")) return false;
  return results.some((result) => result.outcome === "pass" && concerns(sender, result));
}

function concerns(sender: string, { method, properties }: Result): boolean {
  const domain = domainOf(sender);
  if (method === "dmarc") return properties.get("header.from") === domain;
  if (method === "dkim") return domainOf(properties.get("header.d") ?? properties.get("header.i") ?? "") === domain;
  return method === "auth" && properties.get("smtp.auth") === sender;
}

function readReport(header: string): ResultsHeader {
  const [first = "", ...clauses] = clausesOf(header.toLowerCase()) ?? [];
  const [server = ""] = first.trim().split(" ");
  return { server, results: server ? clauses.map(readResult) : undefined };
}

function readResult(clause: string): Result {
  const pairs = clause.trim().split(/ +/);
  const [[method = "", outcome = ""] = [], ...properties] = pairs.map((pair) => pair.split("="));
  return { method, outcome, properties: new Map(properties.map(([key = "", ...value]) => [key, value.join("=")])) };
}

/**
 * The parts between semicolons, without comments. A server repeats the envelope's sender, whose quoted name could
 * close a comment or a string and go on as a result, so a header with room for that is not read at all.
 */
function clausesOf(header: string): string[] | undefined {
  let plain = "";
  let depth = 0;
  for (const [token] of header.matchAll(TOKEN)) {
    if (isAmbiguous(token, depth)) return undefined;
    if (token === "(") depth += 1;
    else if (token === ")") depth -= 1;
    else if (depth === 0) plain += unquote(token);
  }
  return depth === 0 ? plain.split(";") : undefined;
}

function isAmbiguous(token: string, depth: number): boolean {
  if (token === "\\" || token === '"') return true;
  return depth > 0 ? token.startsWith('"') : token === ")";
}

/** A quoted string becomes one word. */
function unquote(token: string): string {
  return token.startsWith('"') ? token.slice(1, -1).replace(/[\s;]/g, "_") : token.replace(/\s+/, " ");
}
