import * as z from "zod";
import type { LiveCommand, SessionLink } from "../driver.ts";
import { Refusal } from "../outage.ts";

const METHOD_NOT_FOUND = -32601;

const frameSchema = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** JSON-RPC with `codex app-server`. */
export class AppServer {
  onNotification: (method: string, params: unknown) => void = () => {};
  readonly #pending = new Map<string | number, { resolve(result: unknown): void; reject(error: Refusal): void }>();
  #write: (frame: object) => void = () => {};
  #lastId = 0;

  static async start(link: SessionLink, command: LiveCommand): Promise<AppServer> {
    const server = new AppServer();
    server.#write = await link.start(command, (frame) => server.#receive(frame));
    return server;
  }

  request(method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    this.#write({ id, method, params });
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  notify(method: string): void {
    this.#write({ method });
  }

  #receive(frame: unknown): void {
    const { id, method, params, result, error } = frameSchema.parse(frame);
    if (id === undefined) this.onNotification(method ?? "", params);
    else if (method) this.#decline(id);
    else this.#settle(id, result, error);
  }

  /** Nothing should need our approval, and to give one would lift the sandbox. Codex takes an error for a no. */
  #decline(id: string | number): void {
    this.#write({ id, error: { code: METHOD_NOT_FOUND, message: "Brainframe declines every request." } });
  }

  #settle(id: string | number, result: unknown, error?: { message: string }): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new Refusal(error.message));
    else pending?.resolve(result);
  }
}
