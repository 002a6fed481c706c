import { dataVersion } from "../queue/open.ts";
import type { Needs } from "../runtime/jobs/context.ts";
import { SECOND } from "../system/time.ts";

const GATHERED_FOR = 100;

/** Tells open pages that something has changed. They then ask again for what they show, so no event holds private text. */
export class ChangeFeed {
  readonly #runtime: Needs<"store">;
  readonly #pages = new Set<ReadableStreamDefaultController<Uint8Array>>();
  #soon: NodeJS.Timeout | undefined;
  #polling: NodeJS.Timeout | undefined;
  #version: number | undefined;

  constructor(runtime: Needs<"store">) {
    this.#runtime = runtime;
  }

  /** A stream of server-sent events. */
  subscribe(): ReadableStream<Uint8Array> {
    let page: ReadableStreamDefaultController<Uint8Array>;
    return new ReadableStream({
      start: (controller) => {
        page = controller;
        this.#pages.add(page);
        page.enqueue(Buffer.from("retry: 1000\n\n"));
        this.#polling ??= setInterval(() => this.#lookForOtherWriters(), SECOND).unref();
      },
      cancel: () => {
        this.#pages.delete(page);
        if (this.#pages.size > 0) return;
        clearInterval(this.#polling);
        this.#polling = undefined;
      },
    });
  }

  announce(): void {
    if (this.#pages.size === 0) return;
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      // A page that has stopped reading already has a change waiting.
      for (const page of this.#pages) if ((page.desiredSize ?? 0) > 0) page.enqueue(Buffer.from("data: change\n\n"));
    }, GATHERED_FOR).unref();
  }

  /** A program or a terminal chat writes to the queue without a word to watch. */
  #lookForOtherWriters(): void {
    try {
      const version = dataVersion(this.#runtime.store);
      if (version !== this.#version) this.announce();
      this.#version = version;
    } catch {
      // Watch reports a queue that cannot be opened.
    }
  }
}
