import * as z from "zod";
import { systemClock as clock } from "../../system/clock.ts";
import { parseObject } from "../../system/json.ts";
import { DAY, HOUR, MINUTE } from "../../system/time.ts";
import type { Inbox } from "../channel.ts";
import { tellOfLongGap } from "../notices.ts";
import type { Settings } from "./bot.ts";

/** Less than the time for which the queue knows a repeat. */
const REACH = 30 * DAY;
/** Allows for a clock that differs from Discord's. */
const OVERLAP = HOUR;
const SAVE_EVERY = 10 * MINUTE;

const savedCursor = z.object({
  /** All that was written before this is stored. */
  until: z.number(),
  /** Since when each user and group has been listed. */
  listed: z.record(z.string(), z.number()),
});

/** How far the messages have been read, which tells a new connection where to catch up from. */
export class Cursor {
  readonly #inbox: Inbox;
  readonly #listed: Record<string, number>;
  readonly #from: number;
  #until?: number;
  #saved?: number;

  constructor(inbox: Inbox, { allow, groups }: Settings) {
    const now = clock.now();
    const { until, listed } = savedCursor.safeParse(parseObject(inbox.cursor)).data ?? {
      until: inbox.since,
      listed: {},
    };
    const last = Math.min(until, now);
    this.#inbox = inbox;
    this.#listed = Object.fromEntries([...allow, ...groups].map((id) => [id, Math.min(listed[id] ?? last, now)]));
    this.#from = Math.max(last - OVERLAP, now - REACH);
    if (last < now - REACH) tellOfLongGap(inbox, "Discord", last);
  }

  /** Where to read a user's or a group's messages from. What was passed over before they were listed stays so. */
  startOf(id: string): number {
    return Math.max(this.#from, this.#listed[id] ?? 0);
  }

  /** Notes that all before `time` is stored. */
  advance(time: number): void {
    this.#until = time;
    if (this.#saved === undefined || Math.abs(time - this.#saved) >= SAVE_EVERY) this.save();
  }

  save(): void {
    if (this.#until === this.#saved) return;
    this.#inbox.saveCursor(JSON.stringify({ until: this.#until, listed: this.#listed }));
    this.#saved = this.#until;
  }
}
