import { CHAT } from "../../config/agent.ts";
import { personOf } from "../../config/people.ts";
import { firstEntries, type ListedChat, lastEntries, type NumberedEntry, nameOfChat } from "../../queue/chat-list.ts";
import { historyStart, storedTitleOf } from "../../queue/chats.ts";
import type { HistoryEntry } from "../../queue/history.ts";
import { findJob, LOCAL } from "../../queue/jobs.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { shorten } from "../../system/text.ts";
import { HOUR } from "../../system/time.ts";
import { capitalised } from "../sentences.ts";
import { filesInWords, topicOf } from "./topic.ts";

// A title is worked out when it is shown, so it needs nothing stored, and follows a conversation that moves on.

const ENTRIES_READ = 24;
const END = Number.MAX_SAFE_INTEGER;
/** After such a silence, a message starts a new subject. */
const PAUSE = HOUR;
/** What Telegram, Slack and Discord call a sender. */
const OPAQUE_ID = /^(\d+|[A-Z][\dA-Z]{4,})$/;

type Titled = Pick<ListedChat, "channel" | "conversation" | "title" | "agent">;

/** The name that a person gave it, or else what it is about. */
export function titleOfChat(runtime: Needs<"config" | "store">, chat: Titled): string {
  const name = nameOfChat(runtime.store, chat);
  return name ?? (chat.channel === LOCAL ? localTitle(runtime, chat) : channelTitle(runtime, chat));
}

/** A chat in the console or at the terminal is usually begun for one subject. */
function localTitle({ store }: Needs<"store">, chat: Titled): string {
  const entries = firstEntries(store, chat, ENTRIES_READ);
  // The stored title outlasts the pruning of the first message.
  const isPruned = storedTitleOf(entries[0]?.entry.text ?? "") !== chat.title;
  const original = isPruned ? topicOf({ role: "user", text: chat.title }) : "";
  return original || firstTopic(entries) || (chat.agent ? `Chat with ${nameOfAnswerer(chat.agent)}` : "New chat");
}

export function nameOfAnswerer(agent: string): string {
  return agent === CHAT ? "the chat program" : agent;
}

/** A chat on a channel goes on for months, so its latest subject names it. A mail thread has only one subject. */
function channelTitle(runtime: Needs<"config" | "store">, chat: Titled): string {
  const isMail = runtime.config().channels.get(chat.channel)?.email !== undefined;
  const entries = (isMail ? firstEntries : lastEntries)(runtime.store, chat, ENTRIES_READ);
  const topic = isMail ? firstTopic(entries) : latestTopic(entries, historyStart(runtime.store, chat, END));
  const written = entries.map(({ entry }) => entry).filter(({ role }) => role === "user");
  const names = written.flatMap((entry) => nameForTitle(runtime, chat.channel, entry) || []);
  const people = shorten([...new Set(names)].join(", "), 40);
  const who = isGroup(runtime, entries) ? groupName(chat.channel, people) : people || capitalised(chat.channel);
  return topic ? `${who}: ${topic}` : who;
}

/** Only a message's job knows, so a group that has been silent for as long as jobs are kept passes for private. */
function isGroup({ store }: Needs<"store">, entries: NumberedEntry[]): boolean {
  const answered = entries.findLast(({ job }) => job !== null);
  return Boolean(findJob(store, answered?.job ?? null)?.request.message?.group);
}

function groupName(channel: string, people: string): string {
  return people ? `Group with ${people}` : `${capitalised(channel)} group`;
}

/** Undefined when all that is known is a provider's id, which would mean nothing to the reader. */
function nameForTitle({ config }: Needs<"config">, channel: string, entry: HistoryEntry): string | undefined {
  const person = personOf(config(), channel, entry.sender) ?? entry.person;
  if (person) return capitalised(person);
  return OPAQUE_ID.test(entry.sender) ? undefined : entry.sender;
}

/** What people wrote comes first, then their files. An assistant's words count only where it spoke first. */
function firstTopic(entries: NumberedEntry[]): string {
  const all = entries.map(({ entry }) => entry);
  const written = all.filter(({ role }) => role === "user");
  for (const entry of written.length > 0 ? written : all) {
    const topic = topicOf(entry);
    if (topic) return topic;
  }
  return shorten(written.map(filesInWords).find(Boolean) ?? "", 60);
}

/** The topic of the latest exchange that has one. `afresh` is the last entry before a `/new`. */
function latestTopic(entries: NumberedEntry[], afresh: number): string {
  const written = entries.filter(({ entry }) => entry.role === "user");
  if (written.length === 0) return firstTopic(entries.slice(-1));
  const starts = written.flatMap(({ seq, created }, index) => {
    const before = written[index - 1];
    const isStart = !before || created - before.created > PAUSE || (before.seq <= afresh && seq > afresh);
    return isStart ? index : [];
  });
  for (const start of starts.reverse()) {
    const topic = firstTopic(written.slice(start));
    if (topic) return topic;
  }
  return "";
}
