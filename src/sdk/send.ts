import * as z from "zod";
import { block } from "../config/fields.ts";
import type { Delivery } from "../programs/api.ts";
import { findDelivery } from "../queue/deliveries.ts";
import { outgoingSchema } from "../queue/message.ts";
import { deliverNow, queueSend } from "../runtime/outbox/deliver.ts";
import { recover } from "../runtime/service/recover.ts";
import { signalQueueChange } from "../system/queue-signal.ts";
import { checked, idFor, label, requireText } from "./arguments.ts";
import { session } from "./session.ts";

const sendOptions = block({
  conversation: label.or(z.literal("")).optional(),
  replyTo: label.optional(),
  key: label.optional(),
});

export async function sendAs(program: string, channel: string, text: string, options: unknown): Promise<Delivery> {
  requireText("send", text);
  const { conversation, replyTo, key } = checked("send", sendOptions, options);
  const message = checked("send", outgoingSchema, { text, conversation, reply_to: replyTo });
  const { runtime } = session();
  const id = idFor(key, program, channel);
  const delivery = runtime.store.commit((tx) => findDelivery(tx, id) ?? queueSend(runtime, channel, message, id));
  // A send that a killed process left in flight would hold up the channel.
  await recover(runtime);
  const { state, error } = await deliverNow(runtime, delivery);
  signalQueueChange(runtime.brain.stateDir);
  return { id, state, error };
}
