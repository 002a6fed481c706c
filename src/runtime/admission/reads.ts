import { WindowTooFull } from "../../channels/channel.ts";
import type { Message } from "../../queue/message.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { describe, Failure } from "../../system/failure.ts";
import { SECOND, type Window } from "../../system/time.ts";
import { reportAdmitted } from "../events.ts";
import type { Runtime } from "../runtime.ts";
import { admitMessage, awaitPossibleEcho, type Subscription } from "./admit.ts";

// Catches messages that the provider lists a little late.
const OVERLAP = 30 * SECOND;

export const inputName = ({ assistant, channel }: Subscription) => `${assistant} ${channel}`;

export function isReadDue({ queue, clock }: Runtime, input: Subscription): boolean {
  const polled = loadProgress(queue, "read", inputName(input))?.polled;
  return polled === undefined || polled > clock.now() || clock.now() - polled >= input.every * SECOND;
}

export async function readChannel(runtime: Runtime, channel: string, window: Window): Promise<Message[]> {
  const { read } = runtime.channel(channel);
  if (!read) throw new Failure(`channel ${channel} has no read; add one in bf.yaml`);
  return read(window, runtime.stopping).catch((error) => {
    const message = `channel ${channel}: read failed: ${describe(error)}`;
    throw error instanceof WindowTooFull ? new WindowTooFull(message) : new Failure(message);
  });
}

/** Admits what a batch input has gained, halving the window while it holds too much for one read. */
export async function pollInput(runtime: Runtime, input: Subscription): Promise<void> {
  const { queue, clock } = runtime;
  const name = inputName(input);
  const now = clock.now();
  const known = loadProgress(queue, "read", name) ?? saveProgress(queue, "read", name, { since: now, end: now });
  const since = Math.min(known.since, now);
  let start = Math.max(since, Math.min(known.end, now) - OVERLAP);
  const target = Math.max(now, start + 1);
  let span = target - start;
  while (start < target) {
    const end = Math.min(start + span, target);
    try {
      const messages = await readChannel(runtime, input.channel, { start, end });
      await awaitPossibleEcho(runtime, input.channel, messages);
      admitBatch(runtime, input, messages, { since, end, polled: end === target ? now : undefined });
      [start, span] = [end, 2 * span];
    } catch (error) {
      if (!(error instanceof WindowTooFull) || end - start <= 1) throw error;
      span = Math.ceil((end - start) / 2);
    }
  }
}

function admitBatch(
  runtime: Runtime,
  input: Subscription,
  messages: Message[],
  progress: { since: number; end: number; polled?: number },
): void {
  const { assistant, channel } = input;
  // Providers often list the newest first, and a conversation must be answered in the order it was written.
  const inOrder = messages.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));
  const jobs = runtime.queue.transaction(() => {
    saveProgress(runtime.queue, "read", inputName(input), progress);
    return inOrder.flatMap((message) => admitMessage(runtime, channel, message, [assistant]));
  });
  reportAdmitted(runtime, jobs);
  runtime.report({ event: "read", channel, assistant, admitted: jobs.length });
}
