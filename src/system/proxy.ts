import { BlockList, isIP } from "node:net";
import { Failure } from "./failure.ts";

// Which proxy a connection takes. HTTP, WebSockets and mail all ask here, so that NO_PROXY means the same to each.

export interface ProxyServer {
  /** Names it in errors. */
  variable: string;
  /** May hold a password, so it is never shown. */
  url: string;
}

export interface Destination {
  host: string;
  port: number;
  /** Only HTTP_PROXY serves `http:` and `ws:`. */
  isPlainHttp?: boolean;
}

const FOR_PLAIN_HTTP = ["http_proxy", "HTTP_PROXY"];
const FOR_THE_REST = ["https_proxy", "HTTPS_PROXY", ...FOR_PLAIN_HTTP];
const EXEMPTIONS = ["no_proxy", "NO_PROXY"];

/** No connection came about, so nothing was sent. */
export class ProxyFailure extends Failure {}

const settingOf = (variable = "") => process.env[variable]?.trim() ?? "";

export function isProxySet(): boolean {
  return FOR_THE_REST.some((variable) => settingOf(variable));
}

/** Undefined for a direct connection. A setting that cannot be used throws, and is never passed over. */
export function proxyFor(destination: Destination): ProxyServer | undefined {
  const variable = (destination.isPlainHttp ? FOR_PLAIN_HTTP : FOR_THE_REST).find(settingOf);
  if (!variable || isExempt(destination)) return undefined;
  const setting = settingOf(variable);
  const url = URL.parse(setting.includes("://") ? setting : `http://${setting}`);
  if (!url || !isUsable(url)) {
    const remedy = "write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the password percent-encoded";
    throw new ProxyFailure(`${variable} is not the address of an HTTP proxy; ${remedy}`);
  }
  return { variable, url: url.href };
}

export function proxyFailure({ variable }: ProxyServer, host: string, cause: string): ProxyFailure {
  const remedy = `check the proxy, or list ${host} in NO_PROXY`;
  return new ProxyFailure(`the proxy in ${variable} did not connect (${cause}); ${remedy}`);
}

/** A bare / ? or # in a password makes it the host and what follows, and a bare % cannot be decoded. */
function isUsable({ href }: URL): boolean {
  return /^https?:\/\/[^/]+\/$/.test(href) && !/%(?![\da-f]{2})/i.test(href);
}

function isExempt({ host, port }: Destination): boolean {
  const list = settingOf(EXEMPTIONS.find(settingOf)).toLowerCase();
  const entries = list.match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => covers(entry, withoutBrackets(host.toLowerCase()), port));
}

function covers(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  if (entry.includes("/")) return isInRange(host, entry);
  const [, name = entry, onlyPort = port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  const domain = withoutBrackets(name).replace(/^\*?\./, "");
  return Number(onlyPort) === port && (host === domain || (!isIP(host) && host.endsWith(`.${domain}`)));
}

function isInRange(host: string, range: string): boolean {
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (!version || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const addresses = new BlockList();
  addresses.addSubnet(network, Number(bits), family);
  return addresses.check(host, family);
}

const withoutBrackets = (host: string) => host.replace(/^\[(.*)\]$/, "$1");
