import { isProxySet } from "../system/proxy.ts";
import { allowSlowLinks } from "./network.ts";

/** The `fetch` of every channel. The client for proxies is large, so it loads only when one is set. */
export async function httpFetch(url: string | URL, request?: RequestInit): Promise<Response> {
  allowSlowLinks();
  if (!isProxySet()) return fetch(url, request);
  const { fetchWithProxy } = await import("./proxy-client.ts");
  return fetchWithProxy(url, request);
}
