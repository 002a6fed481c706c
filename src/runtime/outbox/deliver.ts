import type { Sending, SendResult } from "../../channels/channel.ts";
import { routeOf } from "../../channels/open.ts";
import {
  addDelivery,
  beingSent,
  claimDelivery,
  type Delivery,
  getDelivery,
  moveDelivery,
  nextDeliveryInOrder,
  savePart,
  saveReceipt,
  selectDeliveries,
} from "../../queue/deliveries.ts";
import { rememberAnswer } from "../../queue/history.ts";
import { moveAfterFailure, releaseDue, requireRoom } from "../../queue/items.ts";
import type { Outgoing, Receipt } from "../../queue/message.ts";
import type { Queue } from "../../queue/open.ts";
import { seeOnce } from "../../queue/seen.ts";
import { Failure } from "../../system/failure.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { wordingOf } from "../abilities/reminders/reminders.ts";
import { deliveryEvent } from "../jobs/events.ts";
import { commitWithRetry, type Runtime } from "../service/runtime.ts";

// A send that is cut off is uncertain and needs a person, so one in flight gets a moment to finish.
const GRACE_WHEN_STOPPING = SECOND;

/** Makes one attempt at a claimed delivery. */
export async function deliver(runtime: Runtime, delivery: Delivery): Promise<void> {
  const send = senderOf(runtime, delivery);
  if (!send) {
    const error = "its channel's send changed after it was queued; retry it with bf queue to accept the new one";
    return settleDelivery(runtime, delivery, { failure: { kind: "final", error } });
  }
  const cutOff = new AbortController();
  const cutOffSoon = () => setTimeout(() => cutOff.abort(), GRACE_WHEN_STOPPING).unref();
  runtime.stopping.addEventListener("abort", cutOffSoon);
  const result = await send.deliver(sendingOf(runtime, delivery), cutOff.signal);
  runtime.stopping.removeEventListener("abort", cutOffSoon);
  return settleDelivery(runtime, delivery, result);
}

function sendingOf(runtime: Runtime, delivery: Delivery): Sending {
  const { queue, clock } = runtime;
  const notePart = (part: Receipt) =>
    commitWithRetry(runtime, (now) => {
      savePart(queue, delivery, part);
      seeOnce(queue, delivery.channel, part, "receipt", now);
    });
  return { id: delivery.id, message: wordingOf(delivery, clock.now()), sent: delivery.parts, notePart };
}

/** The channel's send, if it is still the one that the delivery was made for. */
function senderOf(runtime: Runtime, { channel, route }: Delivery) {
  const isUnchanged = route !== "" && route === routeOf(runtime.config().channels.get(channel));
  return isUnchanged ? runtime.channel(channel).send : undefined;
}

export async function settleDelivery(runtime: Runtime, attempted: Delivery, result: SendResult): Promise<void> {
  const { queue } = runtime;
  const settled = await commitWithRetry(runtime, (now) => {
    const delivery = getDelivery(queue, attempted.id);
    if (delivery.owner !== attempted.owner) return delivery;
    if (result.receipt) return acceptReceipt(queue, delivery, result.receipt, now);
    const idempotent = senderOf(runtime, delivery)?.idempotent ?? false;
    const move = moveAfterFailure(delivery, result.failure, { again: "pending", idempotent, now });
    return moveDelivery(queue, delivery, move, now);
  });
  runtime.report(deliveryEvent(settled));
}

function acceptReceipt(queue: Queue, delivery: Delivery, receipt: Receipt, now: number): Delivery {
  const { channel, agent } = delivery;
  const message = wordingOf(delivery, now);
  saveReceipt(queue, delivery, receipt);
  seeOnce(queue, channel, receipt, "receipt", now);
  const isReply = delivery.job !== null && message.reply_to !== "";
  if (!isReply && delivery.kind !== "notice") {
    const entry = { role: "assistant", sender: agent ?? "bf", time: formatTime(now), text: message.text } as const;
    rememberAnswer(queue, { channel, conversation: receipt.conversation }, entry, now, { job: delivery.job });
  }
  return moveDelivery(queue, delivery, { state: "delivered", owner: null, error: null }, now);
}

/** Saves a send that no job asked for. An `id` that was used before gives back that delivery. */
export function queueSend(runtime: Runtime, channel: string, message: Outgoing, id?: string): Delivery {
  const { queue, clock } = runtime;
  if (!runtime.channel(channel).send) throw new Failure(`channel ${channel} has no send; add one in bf.yaml`);
  return queue.transaction(() => {
    const [earlier] = id === undefined ? [] : selectDeliveries(queue, "WHERE id = ?", id);
    if (earlier && !isSameSend(earlier, channel, message)) {
      throw new Failure("that id belongs to an earlier, different send; use a new id");
    }
    if (earlier) return earlier;
    requireRoom(queue);
    const route = routeOf(runtime.config().channels.get(channel));
    return addDelivery(queue, { id, channel, route, message }, clock.now());
  });
}

function isSameSend(earlier: Delivery, channel: string, message: Outgoing): boolean {
  const members = ["text", "conversation", "reply_to"] as const;
  return earlier.channel === channel && members.every((member) => earlier.message[member] === message[member]);
}

/** Gives a delivery one attempt now, after those ahead of it, or waits while another process sends on its channel. */
export async function deliverNow(runtime: Runtime, delivery: Delivery): Promise<Delivery> {
  const { queue, clock, processes, stopping } = runtime;
  const deadline = clock.now() + ((senderOf(runtime, delivery)?.timeout ?? 0) + 10) * SECOND;
  releaseDue(queue, clock.now());
  while (!stopping.aborted && clock.now() < deadline && awaitsAttempt(getDelivery(queue, delivery.id))) {
    const { claimed, rival } = queue.transaction(() => {
      const next = nextDeliveryInOrder(queue, delivery.line);
      if (next) return { claimed: claimDelivery(queue, next, processes.self, clock.now()) };
      return { rival: beingSent(queue, delivery.channel)?.owner };
    });
    if (claimed) await deliver(runtime, claimed);
    else if (rival && processes.isAlive(rival)) await clock.sleep(25, stopping);
    else break;
  }
  return getDelivery(queue, delivery.id);
}

function awaitsAttempt({ state, due }: Delivery): boolean {
  return state === "sending" || (state === "pending" && due === 0);
}
