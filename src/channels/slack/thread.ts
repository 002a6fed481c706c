import { systemClock as clock } from "../../system/clock.ts";
import { plural } from "../../system/text.ts";
import { MINUTE } from "../../system/time.ts";
import { quoted } from "../text.ts";
import { allPages, classifyError } from "./api.ts";
import {
  conversationOf,
  filesOf,
  type Post,
  repliedTo,
  type SlackFile,
  type ThreadMessage,
  threadMessagesIn,
} from "./post.ts";
import type { Session } from "./session.ts";
import { isCommand, ROOM_FOR_NOTES, shortenQuote, wholeText } from "./text.ts";

const LONGEST_MESSAGE = 4000;
const LONGEST_THREAD = 12_000;
const LONGEST_WAIT = MINUTE;
const PAGE = 200;

interface Quotation {
  text: string;
  files: SlackFile[];
}

/** What was written in a post's thread that its conversation has not been shown, in at most `room` characters. */
export async function quoteThread(session: Session, post: Post, room: number): Promise<Quotation> {
  const ts = repliedTo(post);
  if (!ts || isCommand(post, session.bot)) return { text: "", files: [] };
  try {
    const messages = unseen(session, post, await readThread(session, post, ts));
    return quote(messages, ts, Math.min(room - ROOM_FOR_NOTES, LONGEST_THREAD));
  } catch (thrown) {
    session.signal.throwIfAborted();
    session.withoutThread = new Set(session.withoutThread).add(post.ts);
    const { error } = classifyError(thrown, session.settings.bot_token);
    return { text: quoted(`(The earlier messages of this thread could not be read: ${error}.)`), files: [] };
  }
}

/** Oldest first, up to the post. */
async function readThread(session: Session, post: Post, ts: string): Promise<ThreadMessage[]> {
  const request = { channel: post.channel, ts, latest: post.ts, limit: PAGE };
  const read = (cursor?: string) => session.web.conversations.replies({ ...request, cursor });
  const pages = await allPages((cursor) => retriedOnce(session, () => read(cursor)));
  // Every page may begin with the thread's first message.
  const messages = new Map(pages.flatMap((page) => threadMessagesIn(page.messages)).map((one) => [one.ts, one]));
  const earlier = [...messages.values()].filter((message) => Number(message.ts) < Number(post.ts));
  return earlier.sort((a, b) => Number(a.ts) - Number(b.ts));
}

async function retriedOnce<Result>({ settings, signal }: Session, call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (thrown) {
    const { kind, after = 0 } = classifyError(thrown, settings.bot_token);
    if (kind === "final" || after > LONGEST_WAIT) throw thrown;
    await clock.sleep(after, signal);
    return call();
  }
}

/** The last message that was answered brought all before it, and our own since then are in the history. */
function unseen({ inbox, bot, withoutThread }: Session, post: Post, messages: ThreadMessage[]): ThreadMessage[] {
  const isAnswered = (message: ThreadMessage) =>
    message.user !== bot &&
    !withoutThread?.has(message.ts) &&
    inbox.hasSeen({ id: message.ts, conversation: conversationOf(post) }) &&
    !isCommand(message, bot);
  const last = messages.findLastIndex(isAnswered);
  return last < 0 ? messages : messages.slice(last + 1).filter(({ user }) => !bot || user !== bot);
}

/** The thread's first message, and as many of the newest as fit. */
function quote(messages: ThreadMessage[], ts: string, room: number): Quotation {
  const opening = messages.filter((message) => message.ts === ts);
  const replies = messages.slice(opening.length);
  const quoteOne = (message: ThreadMessage) => {
    const author = replies.length > 0 ? `${authorOf(message)}: ` : "";
    return shortenQuote(quoted(author + wholeText(message)), Math.min(room, LONGEST_MESSAGE));
  };
  const head = opening.map(quoteOne);
  const kept: ThreadMessage[] = [];
  let left = room - head.join().length;
  for (const reply of replies.toReversed()) {
    left -= quoteOne(reply).length + 1;
    if (left < 0) break;
    kept.unshift(reply);
  }
  const lines = [...head, leftOut(replies.length - kept.length), ...kept.map(quoteOne)];
  return { text: lines.filter(Boolean).join("\n"), files: [...opening, ...kept.toReversed()].flatMap(filesOf) };
}

function leftOut(count: number): string {
  const replies = plural(count, "earlier reply is", "earlier replies are");
  return count > 0 ? quoted(`(${replies} left out, since the thread is too long.)`) : "";
}

function authorOf({ user, username, bot_profile }: ThreadMessage): string {
  return username || bot_profile?.name || (user ? `@${user}` : "An app");
}
