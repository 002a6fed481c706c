import { GatewayDispatchEvents, type GatewayDispatchPayload, GatewayIntentBits } from "@discordjs/core/http-only";
import { systemClock as clock } from "../../system/clock.ts";
import { SECOND } from "../../system/time.ts";
import type { Inbox } from "../channel.ts";
import { bounded, type Context, configuredBot } from "./bot.ts";
import { receivePress } from "./buttons.ts";
import { catchUp } from "./catch-up.ts";
import { Cursor } from "./cursor.ts";
import { toFailure } from "./errors.ts";
import { listen, type Receiver } from "./gateway.ts";
import { Intake } from "./intake.ts";
import { BASIC_INTENTS, mayReadContent, NO_CONTENT_INTENT } from "./intents.ts";
import type { Listener } from "./listener.ts";

/** How long new messages let missed ones go first. */
const HEAD_START = 5 * SECOND;

/** Lasts as long as one connection. */
export async function stream(context: Context, inbox: Inbox, stopping: AbortSignal): Promise<void> {
  const ending = new AbortController();
  const signal = AbortSignal.any([stopping, ending.signal]);
  let failure: unknown;
  function fail(error: unknown): void {
    if (!signal.aborted) failure = error;
    ending.abort();
  }
  async function connect(): Promise<void> {
    const bot = configuredBot(context);
    const { id: self } = await bot.api.users.getCurrent(bounded(signal));
    const listener = { context, bot, self, inbox, signal };
    const intents = await intentsOf(listener);
    const { ended, ...receiver } = openReceiver(listener, fail);
    await listen(bot, { ...receiver, intents }, signal).catch(fail);
    ending.abort();
    await ended();
  }
  await connect().catch(fail);
  if (failure) throw toFailure(failure);
}

/** To ask for an intent that is not granted would end the connection, and the direct messages with it. */
async function intentsOf({ context, bot, inbox, signal }: Listener): Promise<GatewayIntentBits> {
  if (context.settings.groups.length === 0) return BASIC_INTENTS;
  const application = await bot.api.applications.getCurrent(bounded(signal));
  if (mayReadContent(application)) return BASIC_INTENTS | GatewayIntentBits.MessageContent;
  inbox.tellOwner(
    "intent",
    `On a Discord server I can read only the messages that mention me, because ${NO_CONTENT_INTENT}, and restart bf watch.`,
  );
  return BASIC_INTENTS;
}

/** Stores what was missed, and then each event in its order. What a lost connection leaves, the next one reads. */
function openReceiver(listener: Listener, fail: (error: unknown) => void) {
  const { context, inbox, signal } = listener;
  const intake = new Intake(listener, fail);
  const cursor = new Cursor(inbox, context.settings);
  let begin = () => {};
  const ready = new Promise<void>((resolve) => {
    begin = resolve;
    signal.addEventListener("abort", () => resolve());
  });
  const caughtUp = ready.then(() => catchUp(listener, intake, cursor));
  const headStart = ready.then(() => Promise.race([caughtUp, clock.sleep(HEAD_START, signal)]));
  let stored = headStart.then(() => intake.resume());
  let noted = caughtUp;
  for (const work of [stored, noted]) work.catch(fail);

  const receiver: Omit<Receiver, "intents"> = {
    onReady() {
      inbox.connected();
      begin();
    },
    onContact(event) {
      const time = clock.now();
      // A press must be acknowledged within three seconds.
      if (event?.t === GatewayDispatchEvents.InteractionCreate) receivePress(listener, event.d).catch(fail);
      // After a failure both chains stay rejected, so the cursor never passes what was not stored.
      stored = stored.then(() => store(intake, event));
      noted = Promise.all([noted, stored]).then(() => cursor.advance(time));
      for (const work of [stored, noted]) work.catch(fail);
    },
  };
  async function ended(): Promise<void> {
    await Promise.allSettled([stored, noted, caughtUp]);
    await intake.ended();
    cursor.save();
  }
  return { ...receiver, ended };
}

async function store(intake: Intake, event: GatewayDispatchPayload | undefined): Promise<void> {
  if (event?.t === GatewayDispatchEvents.MessageCreate) await intake.takeNew(event.d);
  if (event?.t === GatewayDispatchEvents.MessageUpdate) await intake.takeEdit(event.d);
}
