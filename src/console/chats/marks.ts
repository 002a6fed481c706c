import { chatsWithFailedSends, chatsWithJobs } from "../../queue/chat-list.ts";
import { type Conversation, chatKey } from "../../queue/chats.ts";
import { findJob } from "../../queue/jobs.ts";
import { openQuestions } from "../../queue/questions.ts";
import type { Reader } from "../../queue/store.ts";

export type ChatMark = "waiting" | "working" | "failed" | "asking";

/** By `chatKey`. Of several marks, a chat has the one that most needs a person. */
export function chatMarks(store: Reader): Map<string, ChatMark> {
  const jobs = chatsWithJobs(store);
  const inState = (...states: string[]) => jobs.filter(({ state }) => states.includes(state));
  const marked = (mark: ChatMark, chats: Conversation[]) => chats.map((chat) => [chatKey(chat), mark] as const);
  const asking = openQuestions(store).flatMap(({ job }) => chatsWaitingFor(store, job));
  return new Map([
    ...marked("waiting", inState("queued")),
    ...marked("working", inState("running")),
    ...marked("failed", [...inState("failed", "uncertain"), ...chatsWithFailedSends(store)]),
    ...marked("asking", asking),
  ]);
}

/** Its own, and those of the runs that it is a sub-agent of. */
function chatsWaitingFor(store: Reader, id: string | null): Conversation[] {
  const job = findJob(store, id);
  if (!job) return [];
  const { channel, message, reportTo } = job.request;
  const own = channel && message ? { channel, conversation: message.conversation } : reportTo;
  return [...(own ? [own] : []), ...chatsWaitingFor(store, job.parent)];
}
