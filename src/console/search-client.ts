import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import manifest from "../../package.json" with { type: "json" };
import { brainZone } from "../config/brain-zone.ts";
import type { Needs } from "../runtime/jobs/context.ts";
import { Failure } from "../system/failure.ts";
import { bfScript, nodePath } from "../system/installation.ts";
import { MIB } from "../system/text.ts";
import { MINUTE } from "../system/time.ts";

const KEPT_WARM = 5 * MINUTE;
/** Room for the largest note or record, as JSON. */
const LARGEST_REPLY = 64 * MIB;

/**
 * Searches and reads through a child: building an index takes seconds and memory, which watch cannot spare.
 * The child stays for a while, since its start takes longer than a search.
 */
export class SearchClient {
  readonly #runtime: Needs<"brain" | "stopping">;
  #client: Promise<Client> | undefined;
  #idle: NodeJS.Timeout | undefined;
  #zone: string | undefined;

  constructor(runtime: Needs<"brain" | "stopping">) {
    this.#runtime = runtime;
  }

  async call(name: "search" | "read" | "find" | "list" | "open", input: Record<string, unknown>): Promise<unknown> {
    // A child keeps the zone that it started in, and days are read in it.
    if (this.#zone !== brainZone()) this.#end();
    this.#zone = brainZone();
    const client = this.#client ?? this.#startAnew();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(this.#end, KEPT_WARM).unref();
    const reply = await (await client).callTool({ name, arguments: input }, undefined, { timeout: KEPT_WARM });
    if (reply.structuredContent) return reply.structuredContent;
    const [first] = reply.content as { text?: string }[];
    throw new Failure(first?.text ?? "this is an image, which the console does not show");
  }

  /** A child that has ended, or could not be started, is replaced at the next call. */
  #startAnew(): Promise<Client> {
    const forget = () => {
      if (this.#client === client) this.#client = undefined;
    };
    const client = this.#start(forget);
    client.catch(forget);
    this.#client = client;
    return client;
  }

  async #start(onClose: () => void): Promise<Client> {
    const { brain, stopping } = this.#runtime;
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const args = [bfScript, "read-for-console", `--brain=${brain.root}`];
    // Certificates are of no use to it, and would triple its start.
    const { NODE_EXTRA_CA_CERTS: _certificates, ...env } = process.env as Record<string, string>;
    const client = new Client({ name: "console", version: manifest.version });
    client.onclose = onClose;
    stopping.addEventListener("abort", this.#end);
    const child = { command: nodePath(), args, env, stderr: "ignore", maxBufferSize: LARGEST_REPLY } as const;
    await client.connect(new StdioClientTransport(child));
    return client;
  }

  readonly #end = (): void => {
    this.#client?.then((client) => client.close()).catch(() => {});
    this.#client = undefined;
  };
}
