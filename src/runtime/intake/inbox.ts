import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Inbox } from "../../channels/channel.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Identity, Message } from "../../queue/message.ts";
import { dropPiece, hasPiece, loadPieces, savePiece } from "../../queue/pieces.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { seeOnce, wasSeen } from "../../queue/seen.ts";
import { describe, Failure } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import { SECOND } from "../../system/time.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { subscriptions } from "../jobs/subscriptions.ts";
import { queueNotice } from "../outbox/addresses.ts";
import { tellOnce } from "../outbox/notices.ts";
import type { Runtime } from "../service/runtime.ts";
import { admitMessage, awaitPossibleEcho, controllersFor, isFromOwner } from "./admit.ts";
import { commandIn } from "./commands.ts";

/** Where one connection of a channel's stream puts what it receives. */
export function openInbox(runtime: Runtime, channel: string, signal: AbortSignal, connected: () => void): Inbox {
  const { queue, clock, problems } = runtime;
  const progress =
    loadProgress(queue, "stream", channel) ??
    saveProgress(queue, "stream", channel, { since: clock.now(), cursor: "" });
  const commit = <Result>(write: () => Result) =>
    patiently(runtime, channel, signal, async () => queue.transaction(write));
  const hasSeen = (message: Identity) =>
    wasSeen(queue, channel, message, "stream") || hasPiece(queue, channel, message);
  return {
    ...progress,
    async admit(message, pieces = []) {
      await patiently(runtime, channel, signal, async () => {
        await awaitPossibleEcho(runtime, channel, [message]);
        const jobs = queue.transaction(() => admitStreamed(runtime, channel, message, pieces));
        reportAdmitted(runtime, jobs);
      });
      problems.clear("stream", `${channel} frame`);
      // A backlog arrives in large chunks, and must not keep harnesses and other streams waiting.
      await yieldToOthers();
    },
    async savePieces(pieces) {
      if (pieces.every(hasSeen)) return [];
      return commit(() => pieces.filter((piece) => !hasSeen(piece) && savePiece(queue, channel, piece)));
    },
    loadPieces: () => loadPieces(queue, channel),
    dropPieces: (pieces) =>
      commit(() => {
        for (const piece of pieces) dropPiece(queue, channel, piece);
      }),
    commandIn: (sender, text) =>
      controllersFor(runtime.config(), channel, { sender }).length > 0 ? commandIn({ text })?.command.name : undefined,
    connected,
    hasSeen,
    saveCursor: (cursor) => void saveProgress(queue, "stream", channel, { since: progress.since, cursor }),
    tellOwner(key, text) {
      noteInLog(runtime.brain.root, `channel.${channel}.stream`, text);
      tellOnce(runtime, `channel ${channel} ${key}`, text);
    },
    tellInPrivate: (sender, key, text) => tellInPrivate(runtime, channel, { conversation: sender, id: key }, text),
    reject: (reason) => problems.raise("stream", `${channel} frame`, `channel ${channel}: ${reason}`),
  };
}

/** Outwaits a full queue or disk. Meanwhile the provider is told nothing of what is not stored. */
async function patiently<Result>(runtime: Runtime, channel: string, signal: AbortSignal, write: () => Promise<Result>) {
  const subject = `admission ${channel}`;
  while (!signal.aborted) {
    try {
      const result = await write();
      runtime.problems.clear("pass", subject);
      return result;
    } catch (error) {
      runtime.problems.raise("pass", subject, `channel ${channel}: ${describe(error)}`);
      await runtime.clock.sleep(SECOND, signal);
    }
  }
  throw new Failure("stopped before the message was admitted");
}

function admitStreamed(runtime: Runtime, channel: string, message: Message, pieces: Identity[]): Job[] {
  const { queue, clock } = runtime;
  const isNew = seeOnce(queue, channel, message, "stream", clock.now());
  for (const piece of pieces) {
    seeOnce(queue, channel, piece, "stream", clock.now());
    dropPiece(queue, channel, piece);
  }
  if (!isNew) return [];
  const progress = loadProgress(queue, "stream", channel);
  if (progress && message.cursor) saveProgress(queue, "stream", channel, { ...progress, cursor: message.cursor });
  return admitMessage(runtime, channel, message, listenersOf(runtime, channel));
}

function listenersOf({ config }: Runtime, channel: string): string[] {
  const inputs = subscriptions(config(), "stream").filter((input) => input.channel === channel);
  return inputs.map((input) => input.assistant);
}

/** It answers something that the owner just did, so it needs no `control`. */
function tellInPrivate(runtime: Runtime, channel: string, notice: Identity, text: string): void {
  const { queue, clock } = runtime;
  const { conversation } = notice;
  const [speaker] = listenersOf(runtime, channel);
  if (!speaker || !isFromOwner(runtime.config(), channel, { sender: conversation })) return;
  queue.transaction(() => {
    const isUntold = seeOnce(queue, channel, notice, "command", clock.now());
    if (isUntold) queueNotice(runtime, speaker, { channel, conversation, reply_to: "" }, text);
  });
}
