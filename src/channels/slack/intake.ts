import type { Message } from "../../queue/message.ts";
import { shorten } from "../../system/text.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { fetchFiles } from "./files.ts";
import { conversationOf, forwardedIn, isDirect, type Post, plainText, quoted, repliedTo, textOf } from "./post.ts";
import type { Session } from "./session.ts";

const LONGEST_QUOTE = 4000;

export interface Intake {
  /** Resolves once the post is committed, or is known to be a repeat or not meant for us. */
  take(post: Post): Promise<void>;
  settled(): Promise<unknown>;
}

/** Takes a chat's posts one at a time: that keeps their order, and a repeat waits for its original's download. */
export function openIntake(session: Session): Intake {
  const lines = new Map<string, Promise<void>>();
  return {
    async take(post) {
      const { allow, groups } = session.settings;
      if (!allow.includes(post.user) || !(isDirect(post) || groups.includes(post.channel))) return;
      // A command such as /stop must not wait for a download.
      const line = textOf(post, session.bot).startsWith("/") ? "commands" : post.channel;
      const turn = Promise.resolve(lines.get(line)).then(() => admit(session, post));
      lines.set(line, turn);
      await turn;
    },
    settled: () => Promise.allSettled(lines.values()),
  };
}

async function admit(session: Session, post: Post): Promise<void> {
  const identity = { id: post.ts, conversation: conversationOf(post) };
  if (session.inbox.hasSeen(identity) || !isForUs(session, post)) return;
  const files = [post, ...forwardedIn(post)].flatMap((one) => one.files);
  const message: Message = {
    ...identity,
    sender: post.user,
    time: formatTime(Number(post.ts) * SECOND),
    text: [textOf(post, session.bot), await threadOpening(session, post)].filter(Boolean).join("\n\n"),
    reply_to: repliedTo(post),
    group: isDirect(post) ? undefined : true,
    attachments: files.length > 0 ? await fetchFiles(session, files) : undefined,
  };
  await session.inbox.admit(message);
}

function isForUs(session: Session, post: Post): boolean {
  if (isDirect(post) || beganWithMention(session, post)) return true;
  const { bot } = session;
  return bot !== undefined && (post.parent_user_id === bot || new RegExp(`<@${bot}[|>]`).test(post.text));
}

function beganWithMention({ inbox }: Session, post: Post): boolean {
  return inbox.hasSeen({ id: post.thread_ts ?? post.ts, conversation: conversationOf(post) });
}

/** A thread is a new conversation, so its first reply quotes what it answers. It goes without if Slack will not tell. */
async function threadOpening(session: Session, post: Post): Promise<string> {
  const ts = repliedTo(post);
  if (!ts || beganWithMention(session, post) || textOf(post, session.bot).startsWith("/")) return "";
  const thread = await session.web.conversations
    .replies({ channel: post.channel, ts, limit: 2 })
    .catch(() => undefined);
  const [opening, first] = thread?.messages ?? [];
  const isKnown = session.inbox.hasSeen({ id: first?.ts ?? "", conversation: conversationOf(post) });
  return opening?.text && !isKnown ? quoted(shorten(plainText(opening.text), LONGEST_QUOTE)) : "";
}
