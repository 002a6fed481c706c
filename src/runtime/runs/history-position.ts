import type { Conversation } from "../../queue/chats.ts";
import type { Job } from "../../queue/jobs.ts";

/** Where a job's message stands in its conversation. */
export interface HistoryPosition {
  where: Conversation;
  position: number;
}

export function positionOf({ request }: Job): HistoryPosition | undefined {
  const { channel, message, position = Number.MAX_SAFE_INTEGER } = request;
  return channel !== undefined && message
    ? { where: { channel, conversation: message.conversation }, position }
    : undefined;
}
