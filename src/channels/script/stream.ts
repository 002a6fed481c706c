import { join } from "node:path";
import type { ChannelSettings } from "../../config/schema.ts";
import { type Message, messageSchema } from "../../queue/message.ts";
import type { Child } from "../../system/child.ts";
import { systemClock } from "../../system/clock.ts";
import { describe, errorCode, Failure } from "../../system/failure.ts";
import type { Parsed } from "../../system/json.ts";
import { appendBounded, logPath, noteInLog } from "../../system/log.ts";
import { parseShape } from "../../system/shape.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { startDeadline } from "../../system/timeout.ts";
import type { ChannelContext, Inbox } from "../channel.ts";
import { adapterCommand } from "./adapter.ts";
import { type Frame, splitFrames } from "./frames.ts";

type Settings = NonNullable<ChannelSettings["stream"]>;

const CLOSED = "closed its output";
// Time for an adapter that has finished printing to read its last ACK and exit.
const EXIT_GRACE = 500;
const MOST_MALFORMED = 100;

/** Runs a stream adapter: a message a line on its stdout, and our `resume` and `ack` frames on its stdin. */
export async function runStream(adapter: ChannelContext, settings: Settings, inbox: Inbox, signal: AbortSignal) {
  const command = adapterCommand(adapter, "stream", settings.command, { start: inbox.since, end: Date.now() });
  const child = await adapter.processes.start(command).catch((error) => {
    throw new Failure(`stream ${describe(error)}`);
  });
  const stop = () => child.stop("was stopped");
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  try {
    await exchangeFrames(adapter, settings, child, inbox);
    await waitForExit(child, EXIT_GRACE);
  } finally {
    child.stop(CLOSED);
    child.stdout.destroy();
    await child.ended;
    signal.removeEventListener("abort", stop);
  }
  if (signal.aborted) return;
  const ending = await child.ended;
  const reason = ending && ending.code !== "stopped" ? `${CLOSED} and ${ending.reason}` : (ending?.reason ?? CLOSED);
  noteInLog(adapter.brain.root, command.log, `the stream ${reason}`);
  throw new Failure(`stream ${reason}; see ${logPath(command.log)}`);
}

async function exchangeFrames(adapter: ChannelContext, settings: Settings, child: Child, inbox: Inbox): Promise<void> {
  const tell = (frame: object) => writeFrame(child, frame, settings.timeout);
  await tell({ type: "resume", since: formatTime(inbox.since), cursor: inbox.cursor });
  let rejectedInARow = 0;
  let acknowledged: Promise<unknown> = Promise.resolve();
  for await (const frame of splitFrames(untilClosed(child), settings.max_bytes)) {
    const message = readFrame(frame, settings.max_bytes);
    if (!message) continue;
    if (message.fault === undefined) {
      rejectedInARow = 0;
      await inbox.accept(message.value);
      // The next message need not wait for this one's flush, so a backlog shares a few.
      const ack = { type: "ack", id: message.value.id, cursor: message.value.cursor ?? "" };
      acknowledged = Promise.all([acknowledged, inbox.durable()]).then(() => tell(ack));
      acknowledged.catch((error) => child.stop(`was stopped: ${describe(error)}`));
    } else {
      inbox.reject(`the stream printed a line that is ${message.fault}; it is kept in ${keepRejected(adapter, frame)}`);
      if (++rejectedInARow === MOST_MALFORMED) return child.stop(`printed ${MOST_MALFORMED} malformed lines in a row`);
    }
  }
  await acknowledged;
}

/** Undefined for a blank line. */
function readFrame({ bytes, oversized }: Frame, limit: number): Parsed<Message> | undefined {
  if (oversized) return { fault: `larger than max_bytes (${limit})` };
  return bytes.toString().trim() === "" ? undefined : parseShape(messageSchema, bytes);
}

async function* untilClosed({ stdout }: Child): AsyncGenerator<Buffer> {
  try {
    yield* stdout;
  } catch (error) {
    if (errorCode(error) !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  }
}

async function writeFrame(child: Child, frame: object, timeout: number): Promise<void> {
  const giveUp = () => child.stop(`did not read its acknowledgements for ${timeout} s`);
  const cancelDeadline = startDeadline(timeout * SECOND, giveUp);
  await new Promise((resolve) => child.stdin.write(`${JSON.stringify(frame)}\n`, resolve));
  cancelDeadline();
}

function waitForExit(child: Child, ms: number): Promise<void> {
  const gone = new AbortController();
  void child.ended.then(() => gone.abort());
  return systemClock.sleep(ms, gone.signal);
}

/** A bad frame may hold a private message, so it goes to the state folder and not to a log. */
function keepRejected({ brain, name }: ChannelContext, { bytes }: Frame): string {
  const file = join(brain.stateDir, "rejected", `${name}.jsonl`);
  appendBounded(file, Buffer.concat([bytes, Buffer.from("\n")]));
  return file;
}
