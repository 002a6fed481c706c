import type { Socket } from "node:net";
import { Agent, buildConnector, Client, type Dispatcher, fetch, ProxyAgent, type RequestInit } from "undici";
import { type ProxyServer, proxyFailure, proxyFor } from "../system/proxy.ts";
import { SECOND } from "../system/time.ts";
import { networkCause } from "./network.ts";

/** Shorter than any request's own limit, past which nobody could tell whether it was sent. */
const TUNNEL_TIMEOUT = 20 * SECOND;

/**
 * Connects to each origin through its proxy, or directly where NO_PROXY says so. Plain HTTP is tunnelled too,
 * because a forwarding proxy's refusal would look like the provider's.
 */
export class ProxyClient {
  readonly dispatcher = new Agent({ factory: (origin) => this.#clientFor(new URL(origin)) });
  /** Why a connection failed, which a WebSocket does not tell. */
  failure: Error | undefined;
  readonly #sockets: Socket[] = [];

  /** Also ends the sockets that became WebSockets, which the dispatcher has let go of. */
  async destroy(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await this.dispatcher.destroy();
  }

  #clientFor(origin: URL): Dispatcher {
    const isPlainHttp = origin.protocol === "http:";
    const port = Number(origin.port) || (isPlainHttp ? 80 : 443);
    const proxy = proxyFor({ host: origin.hostname, port, isPlainHttp });
    if (!proxy) return new Client(origin, { connect: this.#observed(buildConnector({})) });
    return new ProxyAgent({
      uri: proxy.url,
      clientFactory: (address, options) => new Client(address, { ...options, headersTimeout: TUNNEL_TIMEOUT }),
      factory: (_origin, options) => {
        const { connect } = options as { connect: buildConnector.connector };
        return new Client(origin, { connect: this.#observed(connect, proxy) });
      },
    });
  }

  #observed(connect: buildConnector.connector, proxy?: ProxyServer): buildConnector.connector {
    return (target, done) =>
      connect(target, (...[error, socket]) => {
        if (error) {
          this.failure = proxy ? proxyFailure(proxy, target.hostname, networkCause(error)) : error;
          return done(this.failure, null);
        }
        this.#sockets.push(socket);
        done(null, socket);
      });
  }
}

/** Each request has a tunnel of its own, since a proxy may drop a kept one in silence. */
export async function fetchWithProxy(url: string | URL, request?: globalThis.RequestInit): Promise<Response> {
  const client = new ProxyClient();
  try {
    const response = await fetch(url, { ...(request as RequestInit), dispatcher: client.dispatcher });
    // This waits until the body is read.
    client.dispatcher.close().catch(() => {});
    return response as Response;
  } catch (error) {
    await client.destroy();
    throw error;
  }
}
