import { MAX_TEXT, type Message } from "../../queue/message.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import { fetchFiles } from "./files.ts";
import { conversationOf, filesOf, isDirect, type Post, repliedTo } from "./post.ts";
import type { Session } from "./session.ts";
import { isCommand, textOf } from "./text.ts";
import { quoteThread } from "./thread.ts";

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
      const line = isCommand(post, session.bot) ? "commands" : post.channel;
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
  const text = textOf(post, session.bot);
  const thread = await quoteThread(session, post, MAX_TEXT - text.length);
  const files = [...filesOf(post), ...thread.files];
  const message: Message = {
    ...identity,
    sender: post.user,
    time: formatTime(Number(post.ts) * SECOND),
    text: [text, thread.text].filter(Boolean).join("\n\n"),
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
