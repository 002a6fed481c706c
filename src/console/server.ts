import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { RuntimeEvent } from "../runtime/events.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { describe, errorCode, Failure } from "../system/failure.ts";
import { packageRoot } from "../system/installation.ts";
import { expand, KIB } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { api } from "./api.ts";
import { Changes } from "./changes.ts";
import { guard } from "./guard.ts";
import { consoleToken } from "./token.ts";

const MAX_BODY = 256 * KIB;
const TRY_AGAIN = 5 * SECOND;
const FILES = {
  "/": "text/html",
  "/page.js": "text/javascript",
  "/page.css": "text/css",
  "/icon.svg": "image/svg+xml",
};

/** The console of a running watch. Its troubles are reported, and never stop that watch. */
export class WebConsole {
  readonly #runtime: Runtime;
  readonly #changes: Changes;
  #port: number;

  constructor(runtime: Runtime, port: number) {
    this.#runtime = runtime;
    this.#changes = new Changes(runtime);
    this.#port = port;
  }

  report({ event }: RuntimeEvent): void {
    if (event === "ready") void this.#keepTrying();
    this.#changes.announce();
  }

  async #keepTrying(): Promise<void> {
    const { stopping, problems, clock, report } = this.#runtime;
    while (!stopping.aborted) {
      try {
        const url = await this.#listen();
        problems.clear("console", "");
        return report({ event: "console", url });
      } catch (error) {
        const reason =
          errorCode(error) === "EADDRINUSE"
            ? "is taken; free it, or choose another with --web PORT"
            : `cannot be used: ${describe(error)}`;
        problems.raise("console", "", `the console is not served, since port ${this.#port} ${reason}`);
        await clock.sleep(TRY_AGAIN, stopping);
      }
    }
  }

  async #listen(): Promise<string> {
    const { brain, stopping } = this.#runtime;
    const token = consoleToken(brain);
    const server = createServer(getRequestListener(this.#app(token).fetch, { overrideGlobalObjects: false }));
    await once(server.listen({ port: this.#port, host: "127.0.0.1", signal: stopping }), "listening");
    stopping.addEventListener("abort", () => server.closeAllConnections());
    this.#port = (server.address() as AddressInfo).port;
    return `http://127.0.0.1:${this.#port}/?token=${token}`;
  }

  #app(token: string): Hono {
    const app = new Hono();
    app.use(guard(token, () => this.#port));
    app.use(
      bodyLimit({
        maxSize: MAX_BODY,
        onError: (context) => context.json({ error: "the request is over the limit of 256 KiB" }, 413),
      }),
    );
    app.post("*", (_context, next) => next().then(() => this.#changes.announce()));
    for (const [path, type] of Object.entries(FILES)) {
      // Read now, so that an upgrade cannot give a page of another release than its server.
      const text = fs.readFileSync(join(packageRoot, "dist", "console", path === "/" ? "index.html" : path), "utf8");
      const content = path === "/" ? expand(text, { token }) : text;
      app.get(path, (context) => context.body(content, 200, { "Content-Type": `${type}; charset=utf-8` }));
    }
    app.get("/api/events", (context) =>
      context.body(this.#changes.subscribe(), 200, { "Content-Type": "text/event-stream" }),
    );
    app.route("/api", api(this.#runtime));
    app.notFound((context) => context.json({ error: "there is no such route" }, 404));
    app.onError((error, context) => context.json({ error: describe(error) }, error instanceof Failure ? 400 : 500));
    return app;
  }
}
