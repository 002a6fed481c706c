import type { RunKind } from "../../config/schema.ts";
import { requirePromptFits } from "../../prompts/compose.ts";
import { rememberMessage } from "../../queue/history.ts";
import { requireRoom } from "../../queue/items.ts";
import { addJob, type Job, type JobRequest, LOCAL } from "../../queue/jobs.ts";
import { messageSchema } from "../../queue/message.ts";
import type { Snapshot } from "../../queue/snapshots.ts";
import { Failure } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { ownDepth } from "../../system/nesting.ts";
import { checkShape } from "../../system/shape.ts";
import { formatTime } from "../../system/time.ts";
import type { Runtime } from "../service/runtime.ts";

/** A message that comes by no channel: from the terminal, the console, a program's call or a parent agent. */
export interface LocalMessage {
  kind: RunKind;
  snapshot: Snapshot;
  text: string;
  sender: string;
  chatId?: string;
  id?: string;
  lane?: string;
  parent?: string;
  request?: Pick<JobRequest, "isFromOwner" | "schema" | "spawned">;
}

export function newChatId(): string {
  return newId().slice(0, 12);
}

/** Makes the message's job. Call it in a transaction. */
export function admitLocally({ queue, clock }: Runtime, local: LocalMessage): Job {
  const { kind, snapshot, text, sender, chatId = newChatId(), id = newId(), lane, parent } = local;
  const now = clock.now();
  const checked = checkShape(messageSchema, { id, sender, conversation: chatId, time: formatTime(now), text });
  if (checked.fault !== undefined || chatId === "")
    throw new Failure(`the message is ${checked.fault ?? "in a chat with an empty id"}`);
  requirePromptFits(text);
  requireRoom(queue);
  const message = checked.value;
  const position = rememberMessage(queue, LOCAL, message, now);
  const request = {
    start: now,
    end: now,
    channel: LOCAL,
    message,
    position,
    depth: ownDepth() || undefined,
    ...local.request,
  };
  return addJob(queue, { id, kind, request, snapshot, lane, parent, line: JSON.stringify([LOCAL, chatId]) }, now);
}
