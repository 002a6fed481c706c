import * as z from "zod";
import type { ChannelSettings } from "../../config/schema.ts";
import { messageSchema, type Outgoing, receiptSchema } from "../../queue/message.ts";
import { Failure } from "../../system/failure.ts";
import { logPath } from "../../system/log.ts";
import { parseShape } from "../../system/shape.ts";
import type { Window } from "../../system/time.ts";
import { type Channel, type ChannelContext, MAX_BATCH, type SendResult, WindowTooFull } from "../channel.ts";
import { asTextOnly } from "../document.ts";
import { pathOf } from "../files.ts";
import { adapterCommand } from "./adapter.ts";
import { runStream } from "./stream.ts";

type Finite = NonNullable<ChannelSettings["read"]>;

// Strict, because a member such as `next_page` means that the batch is not whole.
const batchSchema = z.strictObject({ messages: z.array(messageSchema) });

export function scriptChannel(adapter: ChannelContext, { send, read, stream }: ChannelSettings): Channel {
  return {
    send: send && {
      idempotent: send.idempotent,
      timeout: send.timeout,
      deliver: ({ id, message }, signal) =>
        sendOne(adapter, send, { id, ...requestOf(adapter, send, message) }, signal),
    },
    read: read && ((window, signal) => readBatch(adapter, read, window, signal)),
    stream: stream && ((inbox, signal) => runStream(adapter, stream, inbox, signal)),
  };
}

/** A script that does not declare `files` is told where they are in the text. */
function requestOf({ brain: { stateDir } }: ChannelContext, send: ChannelSettings["send"], message: Outgoing) {
  const { files, ...rest } = message;
  if (!files || !send?.files) return asTextOnly(stateDir, message);
  const listed = files.map((file) => ({
    path: pathOf(stateDir, file),
    name: file.name,
    size: file.size,
    caption: file.caption ?? "",
  }));
  return { ...asTextOnly(stateDir, rest), files: listed };
}

async function sendOne(
  adapter: ChannelContext,
  { command, timeout, max_bytes }: Finite,
  request: object,
  signal: AbortSignal,
): Promise<SendResult> {
  const now = Date.now();
  const launch = adapterCommand(adapter, "send", command, { start: now, end: now });
  const stdin = `${JSON.stringify(request)}\n`;
  const exit = await adapter.processes.run({ ...launch, stdin, timeout, maxBytes: max_bytes }, signal);
  if (exit.isShortage) return { failure: { kind: "waiting", error: `send ${exit.error}` } };
  if (exit.error) return { failure: { kind: exit.started ? "doubtful" : "harmless", error: `send ${exit.error}` } };
  const receipt = parseShape(receiptSchema, exit.stdout);
  if (receipt.fault === undefined) return { receipt: receipt.value };
  return { failure: { kind: "doubtful", error: `the send's receipt is ${receipt.fault}; see ${logPath(launch.log)}` } };
}

async function readBatch(adapter: ChannelContext, settings: Finite, window: Window, signal: AbortSignal) {
  const { command, timeout, max_bytes } = settings;
  const launch = adapterCommand(adapter, "read", command, window);
  const exit = await adapter.processes.run({ ...launch, timeout, maxBytes: max_bytes }, signal);
  if (exit.error) throw new Failure(exit.error);
  const batch = parseShape(batchSchema, exit.stdout);
  if (batch.fault !== undefined) throw new Failure(`its output is ${batch.fault}; see ${logPath(launch.log)}`);
  if (batch.value.messages.length > MAX_BATCH) {
    throw new WindowTooFull(
      "there are more than 1,000 messages in that time; read a shorter span of time, or use a stream",
    );
  }
  return batch.value.messages;
}
