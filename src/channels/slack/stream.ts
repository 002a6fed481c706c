import { once } from "node:events";
import { requireSecret } from "../../config/secrets.ts";
import { systemClock as clock } from "../../system/clock.ts";
import { SECOND } from "../../system/time.ts";
import { type Inbox, StreamPause } from "../channel.ts";
import { type Context, classifyError, webClient } from "./api.ts";
import { backfill } from "./backfill.ts";
import { openIntake } from "./intake.ts";
import { postIn } from "./post.ts";
import { receivePress } from "./press.ts";
import type { Session } from "./session.ts";
import { createSocket } from "./socket.ts";

/** How long new messages let missed ones go first. Slack wants its ACK within 3 seconds. */
const HEAD_START = 2 * SECOND;

/** Lasts as long as one socket. Slack closes it every few hours, which is no failure. */
export async function stream({ brain, settings }: Context, inbox: Inbox, stopping: AbortSignal): Promise<void> {
  const ending = new AbortController();
  const signal = AbortSignal.any([stopping, ending.signal]);
  const ended = once(signal, "abort");
  let failure: StreamPause | undefined;
  const failWith = (token: string) => (thrown: unknown) => {
    if (!signal.aborted) failure = pauseFor(thrown, token);
    ending.abort();
  };
  const fail = failWith(settings.bot_token);

  const web = webClient(requireSecret(brain, settings.bot_token), settings.api_url, signal);
  const session: Session = { root: brain.root, settings, web, inbox, signal };
  session.bot = await identify(session);
  const intake = openIntake(session, fail);
  const socket = await createSocket(requireSecret(brain, settings.app_token), settings.api_url, signal);

  const opened = socket.open().catch(failWith(settings.app_token));
  const caughtUp = opened.then(() => {
    if (signal.aborted) return;
    socket.onClose(() => ending.abort());
    inbox.connected();
    return backfill(session, intake).catch(fail);
  });
  const ready = opened.then(() => Promise.race([caughtUp, clock.sleep(HEAD_START, signal)]));
  ready.then(intake.resume).catch(fail);
  socket.onEnvelope(async (event, bot) => {
    session.bot ??= bot;
    await ready;
    signal.throwIfAborted();
    const post = postIn(event);
    if (post) await intake.take(post);
  }, fail);
  socket.onPress((payload) => receivePress(session, payload), fail);

  if (!signal.aborted) await ended;
  await Promise.all([socket.close(), caughtUp, intake.settled()]);
  if (failure) throw failure;
}

/** Checks the bot's token. Any other trouble is passed over, since events name the bot too. */
async function identify({ web, settings }: Session): Promise<string | undefined> {
  try {
    return (await web.auth.test()).user_id;
  } catch (thrown) {
    if (classifyError(thrown, settings.bot_token).isWrongToken) throw pauseFor(thrown, settings.bot_token);
    return undefined;
  }
}

function pauseFor(thrown: unknown, token: string): StreamPause {
  const { error, after = 0 } = classifyError(thrown, token);
  return new StreamPause(error, after);
}
