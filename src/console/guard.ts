import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { sha256 } from "../system/ids.ts";

// The token travels in the address and in a header, never in a cookie: a browser would send that to every other
// port of this machine.

const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** Stands before every route. */
export function guard(token: string, port: () => number): MiddlewareHandler {
  const digest = (text: string) => Buffer.from(sha256(text));
  return async (context, next) => {
    const { req: request } = context;
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const host = request.header("host")?.toLowerCase() ?? "";
    const origin = request.header("origin");
    // As a browser writes them, which is without port 80.
    const ownHosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port()}`).host);
    if (!ownHosts.includes(host)) {
      return context.text("The console answers only to its own address, on 127.0.0.1 or localhost.\n", 403);
    }
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text("Another site may not use the console.\n", 403);
    const given = request.header("authorization")?.replace(/^Bearer /i, "") ?? request.query("token") ?? "";
    if (!timingSafeEqual(digest(given), digest(token))) {
      return context.text("The token is missing or wrong. Open the address that --web printed.\n", 401);
    }
    return next();
  };
}
