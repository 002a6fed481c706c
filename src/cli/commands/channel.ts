import { claimBrain } from "../../config/state-folder.ts";
import { deliverySummary } from "../../queue/listing.ts";
import { outgoingSchema } from "../../queue/message.ts";
import { readChannel } from "../../runtime/intake/reads.ts";
import { deliverNow, queueSend } from "../../runtime/outbox/deliver.ts";
import { recover } from "../../runtime/service/recover.ts";
import { Failure, UsageFailure } from "../../system/failure.ts";
import { parseObject } from "../../system/json.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { checkShape } from "../../system/shape.ts";
import { oneLine } from "../../system/text.ts";
import { openRuntime } from "../context.ts";
import { fail, type GlobalOptions, localTime, print, table } from "../output.ts";
import { readStdin } from "../stdin.ts";
import { undelivered } from "../undelivered.ts";

export async function send(name: string, options: GlobalOptions) {
  const { id, ...message } = parseOutgoing(await readStdin());
  if (message.text.trim() === "") throw new Failure("the message is empty; give its text on standard input");
  const runtime = openRuntime(options, claimBrain);
  const queued = queueSend(runtime, name, message, id);
  await recover(runtime);
  const delivery = await deliverNow(runtime, queued);
  signalQueueChange(runtime.brain.stateDir);
  const problem = undelivered(delivery);
  print(options, { ...deliverySummary(delivery), receipt: delivery.receipt }, () => (problem ? "" : "Delivered."));
  if (problem) fail(problem);
}

/** A JSON object with `text` is an envelope. Anything else is the text itself. */
function parseOutgoing(input: string) {
  const object = parseObject(input);
  const outgoing = checkShape(outgoingSchema, object && "text" in object ? object : { text: input });
  if (outgoing.fault === undefined) return outgoing.value;
  throw new Failure(`the message is ${outgoing.fault}; its members are text, conversation, reply_to and id`);
}

export async function read(name: string, options: GlobalOptions & { since: number; until?: number }) {
  const { since: start, until: end = Date.now() } = options;
  if (start > end) throw new UsageFailure("--since must not be after --until");
  const messages = await readChannel(openRuntime(options), name, { start, end });
  const rows = messages.map(({ time, conversation, sender, text }) => [
    localTime(time),
    conversation,
    sender,
    oneLine(text),
  ]);
  print(options, { messages }, () => table(rows) || "No messages.");
}
