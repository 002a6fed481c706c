import * as z from "zod";
import {
  chatNames,
  chatsAfter,
  type ListedChat,
  lastEntries,
  listedChat,
  type NumberedEntry,
  nameChat,
  nameOfChat,
} from "../../queue/chat-list.ts";
import { type Conversation, chatKey } from "../../queue/chats.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { excerptWithMatches, matchesAll, type Phrase, phrasesOf } from "../../search/word-match.ts";
import { Failure } from "../../system/failure.ts";
import { longerThan, oneLine } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { timeSliced } from "../../system/time-sliced.ts";
import { chatMarks } from "../chats/marks.ts";
import { MessageIndex } from "../chats/message-index.ts";
import { titleOfChat } from "../chats/titles.ts";
import { plainText, previewOf } from "../chats/topic.ts";
import { fileNamesOf } from "../files/of-entry.ts";
import { bodyOf, count, limited, queryOf, type Router } from "./router.ts";

export type ChatList = ReturnType<typeof chats>;
export type ChatSearch = Awaited<ReturnType<typeof search>>;

type Dependencies = Needs<"config" | "store">;

const HITS = 30;
const END = Number.MAX_SAFE_INTEGER;

const listQuery = limited.extend({
  kind: z.enum(["people", "background"]).optional(),
  cursor: z
    .string()
    .regex(/^\d+\.\d+$/)
    .default(`${END}.0`),
});
const searchQuery = z.object({ q: z.string(), cursor: count(END, END) });
const renaming = z.strictObject({
  channel: z.string(),
  chat: z.string(),
  name: z.string(),
  was: z.string().optional(),
});

export function chatListRoutes(router: Router, runtime: Runtime): void {
  const index = new MessageIndex(runtime);
  router.get("/chats", (context) => chats(runtime, queryOf(context, listQuery)));
  router.get("/chats/search", (context) => search(runtime, index, queryOf(context, searchQuery)));
  router.post("/chats/name", async (context) => rename(runtime, await bodyOf(context, renaming)));
}

function chats(runtime: Dependencies, { limit, kind, cursor }: z.output<typeof listQuery>) {
  const { store } = runtime;
  const [updated = END, row = 0] = cursor.split(".").map(Number);
  const found = chatsAfter(store, { updated, row }, limit + 1, kind);
  const last = found.length > limit ? found[limit - 1] : undefined;
  const marks = chatMarks(store);
  return {
    chats: found.slice(0, limit).map((chat) => ({
      ...summaryOf(runtime, chat),
      last: lastEntries(store, chat, 1).map(({ entry }) => previewOf(entry))[0] ?? "",
      mark: marks.get(chatKey(chat)) ?? null,
    })),
    hasMore: found.length > limit,
    next: last ? `${last.updated}.${last.row}` : null,
  };
}

function summaryOf(runtime: Dependencies, chat: ListedChat) {
  const { channel, conversation, agent, parent, messages, updated, isBackground } = chat;
  const title = titleOfChat(runtime, chat);
  return {
    channel,
    chat: conversation,
    title,
    agent,
    parent,
    messages,
    updated: formatTime(updated),
    isBackground: isBackground === 1,
  };
}

/** Messages, newest first. Before the first of them come the chats that a person has named with these words. */
async function search(runtime: Dependencies, index: MessageIndex, { q, cursor }: z.output<typeof searchQuery>) {
  const phrases = phrasesOf(q);
  const found = await index.find(phrases, cursor, HITS + 1);
  const isFirstPage = cursor === END && phrases.length > 0;
  const named = isFirstPage ? chatNames(runtime.store).filter(({ name }) => matchesAll(name, phrases)) : [];
  const hits = named.flatMap((chat) => hitIn(runtime, chat, phrases));
  for await (const message of timeSliced(found.slice(0, HITS))) hits.push(...hitIn(runtime, message, phrases, message));
  return { hits, next: found.length > HITS ? String(found[HITS - 1]?.seq) : null };
}

function hitIn(runtime: Dependencies, where: Conversation, phrases: Phrase[], message?: NumberedEntry) {
  const chat = listedChat(runtime.store, where);
  const shown = message ?? lastEntries(runtime.store, where, 1)[0];
  if (!chat || !shown) return [];
  const { entry, created } = shown;
  const excerpt = excerptWithMatches([plainText(entry), ...fileNamesOf(entry)].filter(Boolean).join(" · "), phrases);
  return [{ ...summaryOf(runtime, chat), at: message?.seq ?? null, time: formatTime(created), excerpt }];
}

/** `was` is the title that the page showed. An empty name brings back the title that bf works out. */
async function rename(
  runtime: Dependencies,
  { channel, chat: conversation, name: typed, was }: z.output<typeof renaming>,
) {
  const name = oneLine(typed.replace(/\p{Cc}/gu, " "));
  if (longerThan(name, 100)) throw new Failure("the name is over the limit of 100 characters; shorten it");
  const renamed = runtime.store.commit((tx) => {
    const chat = listedChat(tx, { channel, conversation });
    if (!chat) throw new Failure("there is no such chat");
    const current = nameOfChat(tx, chat);
    if (was !== undefined && current !== undefined && current !== was && current !== name)
      throw new Failure(`this chat has been renamed meanwhile, to “${current}”; save again to replace that`);
    nameChat(tx, { channel, conversation, name });
    return chat;
  });
  await runtime.store.durable();
  return summaryOf(runtime, renamed);
}
