import { StreamPause } from "../../channels/channel.ts";
import { backoff, SECOND } from "../../system/time.ts";
import type { StreamState } from "../jobs/events.ts";
import { ChannelFailure } from "../jobs/problems.ts";
import { openInbox } from "./inbox.ts";
import type { Dependencies } from "./reads.ts";

const CONNECTED_AFTER = 5 * SECOND;

/** Keeps a channel's stream running until `signal` aborts, with a growing pause after each failure. */
export async function superviseStream(
  runtime: Dependencies,
  channel: string,
  signal: AbortSignal,
  sleep = (ms: number) => runtime.clock.sleep(ms, signal),
): Promise<void> {
  const { clock, problems } = runtime;
  const announce = (state: StreamState) => runtime.report({ event: "stream", channel, state });
  let failures = 0;
  while (!signal.aborted) {
    const ended = new AbortController();
    let isConnected = false;
    const connected = () => {
      if (isConnected || ended.signal.aborted) return;
      isConnected = true;
      problems.clear("stream", channel);
      announce("connected");
    };
    // One that connects and drops at once must still back off.
    void clock.sleep(CONNECTED_AFTER, ended.signal).then(() => {
      if (isConnected && !ended.signal.aborted) failures = 0;
    });
    announce("connecting");
    const pause = await connect(runtime, channel, { signal, ended: ended.signal, connected }).catch((error) => {
      if (!signal.aborted) problems.raise("stream", channel, new ChannelFailure(channel, error));
      return error instanceof StreamPause ? error.ms : undefined;
    });
    ended.abort();
    announce("down");
    await sleep(Math.max(pause ?? 0, backoff(++failures, SECOND, 60 * SECOND)));
  }
  if (runtime.stopping.aborted) return;
  // The stream was edited away or is being replaced, and its troubles go with it.
  problems.clear("stream", channel);
  problems.clear("stream", `${channel} frame`);
  problems.clear("pass", `admission ${channel}`);
}

interface Connection {
  signal: AbortSignal;
  ended: AbortSignal;
  connected(): void;
}

async function connect(
  runtime: Dependencies,
  channel: string,
  { signal, ended, connected }: Connection,
): Promise<undefined> {
  const inbox = await openInbox(runtime, channel, signal, connected);
  const { stream, saysWhenConnected } = runtime.channel(channel);
  // A little early, so that it counts as connected when the timer above resets `failures`.
  if (!saysWhenConnected) void runtime.clock.sleep(CONNECTED_AFTER - 10, ended).then(connected);
  await stream?.(inbox, signal);
}
