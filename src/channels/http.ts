import { Readable } from "node:stream";
import { isProxySet } from "../system/proxy.ts";
import type { Upload } from "./channel.ts";
import { allowSlowLinks } from "./network.ts";

/** The `fetch` of every channel. The client for proxies is large, so it loads only when one is set. */
export async function httpFetch(url: string | URL, given?: RequestInit): Promise<Response> {
  allowSlowLinks();
  const headers = new Headers(given?.headers);
  // A kept connection may have died unnoticed, as in a laptop's sleep, and a send on it would be left uncertain.
  headers.set("connection", "close");
  const request = { ...given, headers };
  if (!isProxySet()) return fetch(url, request);
  const { fetchWithProxy } = await import("./proxy-client.ts");
  return fetchWithProxy(url, request);
}

/** Without these, `fetch` keeps all of a streamed body in memory, in case it must be sent again. */
export const UNBUFFERED = { duplex: "half", redirect: "error", window: null } as const;

/** A request whose body is a file. */
export function uploadRequest({ size, read }: Upload, headers: Record<string, string> = {}): RequestInit {
  return {
    ...UNBUFFERED,
    body: Readable.toWeb(read()) as ReadableStream,
    headers: { ...headers, "content-length": String(size) },
  };
}
