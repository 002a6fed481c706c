import { WindowTooFull } from "../../channels/channel.ts";
import type { Message } from "../../queue/message.ts";
import { loadProgress, type ReadPosition, saveProgress } from "../../queue/progress.ts";
import type { Store } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { DAY, SECOND, type Window } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { ChannelFailure } from "../jobs/problems.ts";
import type { Subscription } from "../jobs/subscriptions.ts";
import { admitMessage, awaitPossibleEcho } from "./admit.ts";

export type Dependencies = Needs<
  "brain" | "config" | "store" | "clock" | "processes" | "channel" | "report" | "problems" | "stopping"
>;

// Catches messages that the provider lists a little late.
const OVERLAP = 30 * SECOND;
const LONGEST_REREAD = 30 * DAY;

export const inputName = ({ assistant, channel }: Subscription) => `${assistant} ${channel}`;

const isTooFull = (error: unknown) => error instanceof ChannelFailure && error.cause instanceof WindowTooFull;

export function isReadDue({ store, clock }: Needs<"store" | "clock">, input: Subscription): boolean {
  const polled = loadProgress(store, "read", inputName(input))?.polled;
  return polled === undefined || polled > clock.now() || clock.now() - polled >= input.every * SECOND;
}

export async function readChannel(
  runtime: Needs<"channel" | "stopping">,
  channel: string,
  window: Window,
): Promise<Message[]> {
  const { read } = runtime.channel(channel);
  if (!read) throw new Failure(`channel ${channel} cannot be read; give it a read command in bf.yaml`);
  return read(window, runtime.stopping).catch((error) => {
    throw new ChannelFailure(channel, error, "read failed: ");
  });
}

/** Admits what a batch input has gained, halving the window while it holds too much for one read. */
export async function pollInput(runtime: Dependencies, input: Subscription): Promise<void> {
  const now = runtime.clock.now();
  const known = await loadPosition(runtime.store, inputName(input), now);
  const since = known.since > now ? await endOfHistory(runtime, input, { start: now, end: known.since }) : known.since;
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
      if (!isTooFull(error) || end - start <= 1) throw error;
      span = Math.ceil((end - start) / 2);
    }
  }
}

/**
 * Where reading goes on. A first sight of the input, or of a clock that went back, is on disk before any read:
 * if a failed read or a power cut took it back, what was written meanwhile would be passed over.
 */
async function loadPosition(store: Store, name: string, now: number): Promise<ReadPosition> {
  const stored = loadProgress(store, "read", name);
  if (stored && stored.end <= now + SECOND) return stored;
  const position = stored ? rewind(store, stored, now) : { since: now, end: now };
  store.commit((tx) => saveProgress(tx, "read", name, position));
  await store.durable();
  return position;
}

/**
 * If the clock had been ahead, its windows missed what was written meanwhile, so recent weeks are read again,
 * but only as far back as a message that was answered would be recognised.
 */
function rewind(store: Store, { since, end }: ReadPosition, now: number): ReadPosition {
  const forgotten = loadProgress(store, "forgotten", "")?.until ?? end - LONGEST_REREAD;
  return { since: Math.max(since, Math.min(forgotten + OVERLAP, end)), end: now - LONGEST_REREAD };
}

/**
 * An input that begins in the future was first seen by a clock that was ahead, or else the clock is now behind.
 * Only in the second case does the provider already hold messages in between, and those are not to be answered.
 */
async function endOfHistory(
  runtime: Needs<"channel" | "stopping">,
  { channel }: Subscription,
  future: Window,
): Promise<number> {
  try {
    const messages = await readChannel(runtime, channel, future);
    return Math.min(future.end, Math.max(future.start, ...messages.map(({ time }) => Date.parse(time) + 1)));
  } catch (error) {
    if (isTooFull(error)) return future.end;
    throw error;
  }
}

function admitBatch(runtime: Dependencies, input: Subscription, messages: Message[], progress: ReadPosition): void {
  const { assistant, channel } = input;
  // Providers often list the newest first, and a conversation must be answered in the order it was written.
  const inOrder = messages.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));
  const jobs = runtime.store.commit((tx) => {
    saveProgress(tx, "read", inputName(input), progress);
    return inOrder.flatMap((message) => admitMessage(tx, runtime, channel, message, [assistant]));
  });
  reportAdmitted(runtime, jobs);
  runtime.report({ event: "read", channel, assistant, admitted: jobs.length });
}
