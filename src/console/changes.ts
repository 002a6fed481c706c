import { dataVersion } from "../queue/open.ts";
import type { Needs } from "../runtime/jobs/context.ts";
import { SECOND } from "../system/time.ts";

const GATHERED_FOR = 100;

/** Tells open pages that something has changed. They then ask again for what they show, so no event holds private text. */
export class ChangeFeed {
  readonly #runtime: Needs<"store">;
  readonly #pages = new Set<() => void>();
  #soon: NodeJS.Timeout | undefined;
  #polling: NodeJS.Timeout | undefined;
  #version: number | undefined;

  constructor(runtime: Needs<"store">) {
    this.#runtime = runtime;
  }

  /** Returns the function that stops listening. */
  listen(page: () => void): () => void {
    this.#pages.add(page);
    this.#polling ??= setInterval(() => this.#lookForOtherWriters(), SECOND).unref();
    return () => {
      this.#pages.delete(page);
      if (this.#pages.size > 0) return;
      clearInterval(this.#polling);
      this.#polling = undefined;
    };
  }

  /** The same as a stream of server-sent events, for programs. */
  subscribe(): ReadableStream<Uint8Array> {
    let end = () => {};
    return new ReadableStream({
      start: (stream) => {
        stream.enqueue(Buffer.from("retry: 1000\n\n"));
        end = this.listen(() => {
          // A reader that has stopped already has a change waiting.
          if ((stream.desiredSize ?? 0) > 0) stream.enqueue(Buffer.from("data: change\n\n"));
        });
      },
      cancel: () => end(),
    });
  }

  announce(): void {
    if (this.#pages.size === 0) return;
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      for (const page of this.#pages) page();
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
