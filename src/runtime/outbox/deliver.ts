import type { Channel, Sending, SendResult } from "../../channels/channel.ts";
import { textWithNames } from "../../channels/files.ts";
import { routeOf } from "../../channels/open.ts";
import { placeLastChanged } from "../../queue/changes.ts";
import {
  addDelivery,
  beingSent,
  claimDelivery,
  type Delivery,
  findDelivery,
  getDelivery,
  moveDelivery,
  nextDeliveryInOrder,
  savePart,
  saveReceipt,
} from "../../queue/deliveries.ts";
import { queueFault } from "../../queue/faults.ts";
import { rememberAnswer } from "../../queue/history.ts";
import { moveAfterFailure, releaseDue, requireRoom } from "../../queue/items.ts";
import type { Outgoing, Receipt } from "../../queue/message.ts";
import { saveProgress } from "../../queue/progress.ts";
import { seeOnce } from "../../queue/seen.ts";
import type { Tx } from "../../queue/store.ts";
import { describe, Failure } from "../../system/failure.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { deliveryEvent } from "../jobs/events.ts";
import { withGrace } from "./grace.ts";
import { wordingOf } from "./wording.ts";

type Dependencies = Needs<
  "config" | "store" | "commitWithRetry" | "clock" | "processes" | "channel" | "report" | "stopping"
>;

/** Makes one attempt at a claimed delivery. */
export async function deliver(runtime: Dependencies, delivery: Delivery): Promise<void> {
  const send = senderOf(runtime, delivery);
  if (!send) {
    const error = queueFault("route-changed", "its channel's destination changed after it was queued").message;
    return settleDelivery(runtime, delivery, { failure: { kind: "final", error } });
  }
  const result = await withGrace(runtime.stopping, (cutOff) => sendOnceDurable(runtime, send, delivery, cutOff));
  return settleDelivery(runtime, delivery, result);
}

/** Unless the claim is on disk, a power cut would forget that the send began, and it would be made again. */
async function sendOnceDurable(
  runtime: Needs<"store" | "commitWithRetry" | "clock">,
  send: NonNullable<Channel["send"]>,
  delivery: Delivery,
  cutOff: AbortSignal,
): Promise<SendResult> {
  const refusal = await runtime.store.durable().then(() => undefined, describe);
  if (refusal) return { failure: { kind: "waiting", error: refusal } };
  if (cutOff.aborted) return { failure: { kind: "waiting", error: "stopped before the send started", after: 0 } };
  return send
    .deliver(sendingOf(runtime, delivery), cutOff)
    .catch((error) => ({ failure: { kind: "doubtful", error: describe(error) } }));
}

function sendingOf(
  { store, clock, commitWithRetry }: Needs<"store" | "commitWithRetry" | "clock">,
  delivery: Delivery,
): Sending {
  async function notePart(part: Receipt) {
    await commitWithRetry((tx) => {
      savePart(tx, delivery, part);
      seeOnce(tx, delivery.channel, part, "receipt");
    });
    await store.durable();
  }
  return { id: delivery.id, message: wordingOf(delivery, clock.now()), sent: delivery.parts, notePart };
}

/** The channel's send, if it is still the one that the delivery was made for. */
function senderOf(runtime: Needs<"config" | "channel">, { channel, route }: Delivery) {
  const isUnchanged = route !== "" && route === routeOf(runtime.config().channels.get(channel));
  return isUnchanged ? runtime.channel(channel).send : undefined;
}

/** Nothing waits for a receipt to be flushed. A power cut before that leaves the delivery `uncertain`, and never repeats it. */
export async function settleDelivery(runtime: Dependencies, attempted: Delivery, result: SendResult): Promise<void> {
  const settled = await runtime.commitWithRetry((tx) => {
    const delivery = getDelivery(tx, attempted.id);
    if (delivery.owner !== attempted.owner) return delivery;
    if (result.receipt) return acceptReceipt(tx, delivery, result.receipt);
    const idempotent = senderOf(runtime, delivery)?.idempotent ?? false;
    const move = moveAfterFailure(delivery, result.failure, { again: "pending", idempotent, now: tx.now });
    return moveDelivery(tx, delivery, move);
  });
  runtime.report(deliveryEvent(settled));
}

function acceptReceipt(tx: Tx, delivery: Delivery, receipt: Receipt): Delivery {
  const { channel, agent } = delivery;
  const message = wordingOf(delivery, tx.now);
  saveReceipt(tx, delivery, receipt);
  seeOnce(tx, channel, receipt, "receipt");
  if (message.conversation === "") {
    saveProgress(tx, "posted", channel, { route: delivery.route, conversation: receipt.conversation });
  }
  const isReply = delivery.job !== null && message.reply_to !== "";
  if (!isReply && delivery.kind !== "notice") {
    const text = textWithNames(message);
    const copies = message.files?.map(({ copy }) => copy);
    const entry = { role: "assistant", sender: agent ?? "bf", time: formatTime(tx.now), text, copies } as const;
    rememberAnswer(tx, { channel, conversation: receipt.conversation }, entry, { job: delivery.job });
    if (message.conversation === "")
      placeLastChanged(tx, { channel, conversation: receipt.conversation }, delivery.job);
  }
  return moveDelivery(tx, delivery, { state: "delivered", owner: null, error: null });
}

/** Saves a send that no job asked for. An `id` that was used before gives back that delivery. */
export function queueSend(
  runtime: Needs<"config" | "store" | "channel">,
  channel: string,
  message: Outgoing,
  id?: string,
): Delivery {
  const { store } = runtime;
  if (!runtime.channel(channel).send)
    throw new Failure(`channel ${channel} cannot send; give it a send command in bf.yaml`);
  return store.commit((tx) => {
    const earlier = id === undefined ? undefined : findDelivery(tx, id);
    if (earlier && !isSameSend(earlier, channel, message)) {
      throw new Failure("that id belongs to an earlier, different send; use a new id");
    }
    if (earlier) return earlier;
    requireRoom(tx);
    const route = routeOf(runtime.config().channels.get(channel));
    return addDelivery(tx, { id, channel, route, message });
  });
}

function isSameSend(earlier: Delivery, channel: string, message: Outgoing): boolean {
  const members = ["text", "conversation", "reply_to"] as const;
  return earlier.channel === channel && members.every((member) => earlier.message[member] === message[member]);
}

/** Gives a delivery one attempt now, after those ahead of it, or waits while another process sends on its channel. */
export async function deliverNow(runtime: Dependencies, delivery: Delivery): Promise<Delivery> {
  const { store, clock, processes, stopping } = runtime;
  const deadline = clock.now() + ((senderOf(runtime, delivery)?.timeout ?? 0) + 10) * SECOND;
  releaseDue(store, clock.now());
  while (!stopping.aborted && clock.now() < deadline && awaitsAttempt(getDelivery(store, delivery.id))) {
    const { claimed, rival } = store.commit((tx) => {
      const next = nextDeliveryInOrder(tx, delivery.orderKey);
      if (next) return { claimed: claimDelivery(tx, next, processes.self) };
      return { rival: beingSent(tx, delivery.channel)?.owner };
    });
    if (claimed) await deliver(runtime, claimed);
    else if (rival && processes.isAlive(rival)) await clock.sleep(25, stopping);
    else break;
  }
  await store.durable();
  return getDelivery(store, delivery.id);
}

function awaitsAttempt({ state, due }: Delivery): boolean {
  return state === "sending" || (state === "pending" && due === 0);
}
