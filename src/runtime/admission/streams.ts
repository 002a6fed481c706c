import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type Inbox, StreamPause } from "../../channels/channel.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Message } from "../../queue/message.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { seeOnce, wasSeen } from "../../queue/seen.ts";
import { describe, Failure } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import { backoff, SECOND } from "../../system/time.ts";
import { tellOnce } from "../control/notices.ts";
import type { StreamState } from "../events.ts";
import { reportAdmitted } from "../events.ts";
import type { Runtime } from "../runtime.ts";
import { admitMessage, awaitPossibleEcho, subscriptions } from "./admit.ts";

const CONNECTED_AFTER = 5 * SECOND;

/** Keeps a channel's stream running until `signal` aborts, with a growing pause after each failure. */
export async function superviseStream(runtime: Runtime, channel: string, signal: AbortSignal): Promise<void> {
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
      if (!signal.aborted) problems.raise("stream", channel, `channel ${channel}: ${describe(error)}`);
      return error instanceof StreamPause ? error.ms : undefined;
    });
    ended.abort();
    announce("down");
    await clock.sleep(Math.max(pause ?? 0, backoff(++failures, SECOND, 60 * SECOND)), signal);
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
  runtime: Runtime,
  channel: string,
  { signal, ended, connected }: Connection,
): Promise<undefined> {
  const { queue, clock, problems } = runtime;
  const progress =
    loadProgress(queue, "stream", channel) ??
    saveProgress(queue, "stream", channel, { since: clock.now(), cursor: "" });
  const inbox: Inbox = {
    ...progress,
    async admit(message) {
      await admitPatiently(runtime, channel, message, signal);
      problems.clear("stream", `${channel} frame`);
      // A backlog arrives in large chunks, and must not keep harnesses and other streams waiting.
      await yieldToOthers();
    },
    connected,
    hasSeen: (message) => wasSeen(queue, channel, message, "stream"),
    saveCursor: (cursor) => void saveProgress(queue, "stream", channel, { since: progress.since, cursor }),
    tellOwner(key, text) {
      noteInLog(runtime.brain.root, `channel.${channel}.stream`, text);
      tellOnce(runtime, `channel ${channel} ${key}`, text);
    },
    reject: (reason) => problems.raise("stream", `${channel} frame`, `channel ${channel}: ${reason}`),
  };
  const { stream, saysWhenConnected } = runtime.channel(channel);
  // A little early, so that it is connected by the time that its failures are forgiven.
  if (!saysWhenConnected) void clock.sleep(CONNECTED_AFTER - 10, ended).then(connected);
  await stream?.(inbox, signal);
}

/** While the queue or the disk is full, the message stays with its provider, unacknowledged. */
async function admitPatiently(runtime: Runtime, channel: string, message: Message, signal: AbortSignal) {
  const subject = `admission ${channel}`;
  while (!signal.aborted) {
    try {
      await awaitPossibleEcho(runtime, channel, [message]);
      const jobs = runtime.queue.transaction(() => admitStreamed(runtime, channel, message));
      runtime.problems.clear("pass", subject);
      return reportAdmitted(runtime, jobs);
    } catch (error) {
      runtime.problems.raise("pass", subject, `channel ${channel}: ${describe(error)}`);
      await runtime.clock.sleep(SECOND, signal);
    }
  }
  throw new Failure("stopped before the message was admitted");
}

function admitStreamed(runtime: Runtime, channel: string, message: Message): Job[] {
  const { queue, clock } = runtime;
  if (!seeOnce(queue, channel, message, "stream", clock.now())) return [];
  const progress = loadProgress(queue, "stream", channel);
  if (progress && message.cursor) saveProgress(queue, "stream", channel, { ...progress, cursor: message.cursor });
  const inputs = subscriptions(runtime.config(), "stream").filter((input) => input.channel === channel);
  const assistants = inputs.map((input) => input.assistant);
  return admitMessage(runtime, channel, message, assistants);
}
