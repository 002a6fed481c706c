import type { Update } from "grammy/types";
import { Failure } from "../../system/failure.ts";
import { SECOND } from "../../system/time.ts";
import { type Bot, grammySignal, toFailure } from "./bot.ts";

/** A poll gives at most this many updates. */
export const FULL_BATCH = 100;

const LONGEST_POLL = 50 * SECOND;
const HUNG_AFTER = LONGEST_POLL + 15 * SECOND;

/**
 * Yields each poll's updates, the first at once. Asking for the next batch confirms the last, and Telegram deletes it.
 * An offset is used only that once: ids can start lower again, and a kept one would hide them.
 */
export async function* batchesOf(bot: Bot, signal: AbortSignal): AsyncGenerator<Update[], never> {
  let batch = await poll(bot, { timeout: 0 }, signal);
  for (;;) {
    yield batch;
    const last = batch.at(-1);
    batch = await poll(bot, { timeout: LONGEST_POLL / SECOND, offset: last && last.update_id + 1 }, signal);
  }
}

/** A message that was edited before we got it counts in its last wording. */
export function withEditsApplied(batch: Update[]): Update[] {
  const updates: Update[] = [];
  for (const update of batch) {
    const { edited_message: edited } = update;
    const index = updates.findIndex(
      ({ message }) => edited && message?.message_id === edited.message_id && message.chat.id === edited.chat.id,
    );
    if (index < 0) updates.push(update);
    else updates[index] = { update_id: update.update_id, message: edited };
  }
  return updates;
}

/** Confirms this update and those before it. */
export async function confirm(bot: Bot, { update_id }: Update, signal: AbortSignal): Promise<void> {
  await poll(bot, { timeout: 0, offset: update_id + 1 }, signal);
}

async function poll(bot: Bot, query: { timeout: number; offset?: number }, signal: AbortSignal): Promise<Update[]> {
  signal.throwIfAborted();
  const stop = new AbortController();
  const abort = () => stop.abort();
  // By the wall clock, since timers stand still while a laptop sleeps and its connection dies.
  const deadline = Date.now() + HUNG_AFTER;
  const watchdog = setInterval(() => Date.now() > deadline && abort(), 2 * SECOND);
  signal.addEventListener("abort", abort);
  try {
    return await bot.api.getUpdates(
      { ...query, allowed_updates: ["message", "edited_message", "callback_query"] },
      grammySignal(stop.signal),
    );
  } catch (error) {
    throw stop.signal.aborted ? new Failure("Telegram stopped answering") : toFailure(error);
  } finally {
    clearInterval(watchdog);
    signal.removeEventListener("abort", abort);
  }
}
