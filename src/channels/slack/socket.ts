import { SocketModeClient } from "@slack/socket-mode";
import { systemClock as clock } from "../../system/clock.ts";
import { Failure } from "../../system/failure.ts";
import { isProxySet } from "../../system/proxy.ts";
import { SECOND } from "../../system/time.ts";
import { networkCause } from "../network.ts";
import { clientOptions } from "./api.ts";

const LONGEST_GREETING = 30 * SECOND;

interface Envelope {
  body?: { type?: string; event?: { type?: string }; authorizations?: { user_id?: string; is_bot?: boolean }[] };
  ack(): Promise<void>;
}

const isPress = (body: Envelope["body"]) => body?.type === "block_actions";

/** One connection, which is not renewed: whoever opens the next one also reads what fell between the two. */
export async function createSocket(appToken: string, apiUrl: string | undefined, signal: AbortSignal) {
  const options = clientOptions(apiUrl, signal);
  const proxied = isProxySet() ? new (await import("../proxy-client.ts")).ProxyClient() : undefined;
  const client = new SocketModeClient({
    appToken,
    autoReconnectEnabled: false,
    logger: options.logger,
    clientOptions: options,
    dispatcher: proxied?.dispatcher,
  });
  return {
    /** `receive` gets the event if it is a message. Once it resolves, the envelope is acknowledged. */
    onEnvelope(receive: (event: unknown, bot: string | undefined) => Promise<void>, fail: (error: unknown) => void) {
      client.on("slack_event", ({ body, ack }: Envelope) => {
        if (isPress(body)) return;
        const bot = body?.authorizations?.find((one) => one.is_bot)?.user_id;
        // An ACK that is lost costs only a repeat.
        receive(body?.event?.type === "message" ? body.event : undefined, bot).then(() => ack().catch(() => {}), fail);
      });
    },
    /** The same for the press of a button, which Slack does not send again. */
    onPress(receive: (payload: unknown) => Promise<void>, fail: (error: unknown) => void) {
      client.on("slack_event", ({ body, ack }: Envelope) => {
        if (isPress(body)) receive(body).then(() => ack().catch(() => {}), fail);
      });
    },
    onClose: (listener: () => void) => void client.once("disconnected", listener),
    async open(): Promise<void> {
      const greeted = new AbortController();
      const timeout = clock.sleep(LONGEST_GREETING, AbortSignal.any([signal, greeted.signal]));
      const hello = await Promise.race([client.start(), timeout])
        .catch((error) => {
          // The library gives no reason when the socket closes early.
          if (error) throw error;
        })
        .finally(() => greeted.abort());
      if (hello) return;
      if (proxied?.failure) throw new Failure(`Slack's socket did not open: ${networkCause(proxied.failure)}`);
      throw new Failure("Slack's socket did not open; check that Socket Mode is on for the app");
    },
    close: () => client.disconnect().finally(() => proxied?.destroy()),
  };
}
