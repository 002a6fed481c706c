import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Inbox } from "../../channels/channel.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Identity, Message } from "../../queue/message.ts";
import { dropPiece, hasPiece, loadPieces, savePiece } from "../../queue/pieces.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { seeOnce, wasSeen } from "../../queue/seen.ts";
import type { Tx } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import { SECOND } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { ChannelFailure } from "../jobs/problems.ts";
import { subscriptions } from "../jobs/subscriptions.ts";
import { controllersOn, isFromKnownPerson, isFromOwner, queueNotice } from "../outbox/addresses.ts";
import { tellOnce } from "../outbox/notices.ts";
import { admitMessage, awaitPossibleEcho } from "./admit.ts";
import { commandIn } from "./commands.ts";
import { mayBeCode, takeCode } from "./pairing.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report" | "problems" | "stopping">;

/** Where one connection of a channel's stream puts what it receives. */
export async function openInbox(
  runtime: Dependencies,
  channel: string,
  signal: AbortSignal,
  connected: () => void,
): Promise<Inbox> {
  const { store, problems } = runtime;
  const commit = <Result>(write: (tx: Tx) => Result) =>
    retrying(runtime, channel, signal, async () => store.commit(write));
  const progress =
    loadProgress(store, "stream", channel) ??
    store.commit((tx) => saveProgress(tx, "stream", channel, { since: tx.now, cursor: "" }));
  await store.durable();
  const hasSeen = (message: Identity) =>
    wasSeen(store, channel, message, "stream") || hasPiece(store, channel, message);

  async function accept(message: Message, pieces: Identity[] = []): Promise<void> {
    const jobs = await retrying(runtime, channel, signal, async () => {
      await awaitPossibleEcho(runtime, channel, [message]);
      return store.commit((tx) => admitStreamed(tx, runtime, channel, message, pieces));
    });
    reportAdmitted(runtime, jobs);
    problems.clear("stream", `${channel} frame`);
    // A backlog arrives in large chunks, and must not keep harnesses and other streams waiting.
    await yieldToOthers();
  }

  return {
    ...progress,
    accept,
    durable: () => store.durable(),
    admit: (message, pieces) => accept(message, pieces).then(() => store.durable()),
    async savePieces(pieces) {
      const save = (tx: Tx) => pieces.filter((piece) => !hasSeen(piece) && savePiece(tx, channel, piece));
      const saved = pieces.every(hasSeen) ? [] : await commit(save);
      // Repeats too: a killed process may have committed them, and not flushed.
      await store.durable();
      return saved;
    },
    loadPieces: () => loadPieces(store, channel),
    dropPieces: (pieces) =>
      commit((tx) => {
        for (const piece of pieces) dropPiece(tx, channel, piece);
      }),
    commandIn(message) {
      if (!isFromKnownPerson(runtime.config(), channel, message)) return undefined;
      const controllers = controllersOn(runtime.config(), channel);
      return commandIn({ runtime, channel, message, controllers })?.command.name;
    },
    async takeCode(message) {
      if (!mayBeCode(message)) return false;
      const isTaken = await commit((tx) => takeCode(tx, runtime.config(), channel, message));
      await store.durable();
      return isTaken;
    },
    connected,
    hasSeen,
    saveCursor: (cursor) =>
      void store.commit((tx) => saveProgress(tx, "stream", channel, { since: progress.since, cursor })),
    tellOwner(key, text) {
      noteInLog(runtime.brain.root, `channel.${channel}.stream`, text);
      tellOnce(runtime, `channel ${channel} ${key}`, text);
    },
    tellInPrivate: (sender, key, text) => tellInPrivate(runtime, channel, { conversation: sender, id: key }, text),
    reject: (reason) => problems.raise("stream", `${channel} frame`, new ChannelFailure(channel, reason)),
  };
}

/** Tries until a full queue or disk has room. Meanwhile the provider is told nothing of what is not stored. */
async function retrying<Result>(
  runtime: Needs<"clock" | "problems">,
  channel: string,
  signal: AbortSignal,
  write: () => Promise<Result>,
) {
  const subject = `admission ${channel}`;
  while (!signal.aborted) {
    try {
      const result = await write();
      runtime.problems.clear("pass", subject);
      return result;
    } catch (error) {
      runtime.problems.raise("pass", subject, new ChannelFailure(channel, error));
      await runtime.clock.sleep(SECOND, signal);
    }
  }
  throw new Failure("stopped before the message was saved");
}

function admitStreamed(tx: Tx, runtime: Dependencies, channel: string, message: Message, pieces: Identity[]): Job[] {
  const isNew = seeOnce(tx, channel, message, "stream");
  for (const piece of pieces) {
    seeOnce(tx, channel, piece, "stream");
    dropPiece(tx, channel, piece);
  }
  if (!isNew) return [];
  const progress = loadProgress(tx, "stream", channel);
  if (progress && message.cursor) saveProgress(tx, "stream", channel, { ...progress, cursor: message.cursor });
  return admitMessage(tx, runtime, channel, message, listenersOf(runtime, channel));
}

function listenersOf({ config }: Needs<"config">, channel: string): string[] {
  const inputs = subscriptions(config(), "stream").filter((input) => input.channel === channel);
  return inputs.map((input) => input.assistant);
}

/** It answers something that the owner just did, so it needs no `control`. */
function tellInPrivate(runtime: Needs<"config" | "store">, channel: string, notice: Identity, text: string): void {
  const { store } = runtime;
  const { conversation } = notice;
  const [speaker] = listenersOf(runtime, channel);
  if (!speaker || !isFromOwner(runtime.config(), channel, { sender: conversation })) return;
  store.commit((tx) => {
    const isUntold = seeOnce(tx, channel, notice, "command");
    if (isUntold) queueNotice(tx, runtime.config(), speaker, { channel, conversation, reply_to: "" }, text);
  });
}
