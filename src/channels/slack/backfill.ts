import { systemClock as clock } from "../../system/clock.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../system/time.ts";
import { tellOfLongGap } from "../notices.ts";
import { allPages, classifyError, type Page } from "./api.ts";
import { type Intake, takeCode } from "./intake.ts";
import { type Post, postIn } from "./post.ts";
import type { Session } from "./session.ts";

// Slack gives up on an event within minutes, so each new socket reads what was written since the last one opened.

/** Less than the time for which the queue knows a repeat. */
const REACH = 30 * DAY;
/** Allows for a clock that differs from Slack's. */
const OVERLAP = HOUR;
/** A history lists a thread where it began, however new its replies. */
const THREAD_LIFE = 7 * DAY;
const PAGE = 200;

export async function backfill(session: Session, intake: Intake): Promise<void> {
  const { inbox, web, settings } = session;
  const now = clock.now();
  const last = Number(inbox.cursor) || inbox.since;
  if (last < now - REACH) tellOfLongGap(inbox, "Slack", last);
  const from = Math.max(inbox.since, Math.min(last, now) - OVERLAP, now - REACH);
  session.bot ??= (await callWithRetry(session, () => web.auth.test()))?.user_id;

  const lists = await pages(session, (cursor) => web.conversations.list({ types: "im", limit: PAGE, cursor }));
  const chats = lists.flatMap((page) => page.channels ?? []).filter(({ user = "" }) => settings.allow.includes(user));
  for (const channel of [...chats.flatMap(({ id }) => id ?? []), ...settings.groups]) {
    const posts = await postsSince(session, channel, from);
    for (const post of await afterPairing(session, posts)) await intake.take(post);
  }
  inbox.saveCursor(String(now));
}

/** What someone wrote before they paired was a stranger's, and stays unanswered now that they are allowed. */
async function afterPairing(session: Session, posts: Post[]): Promise<Post[]> {
  let first = 0;
  for (const [index, post] of posts.entries()) if (await takeCode(session, post)) first = index + 1;
  return posts.slice(first);
}

/** Oldest first, replies included. */
async function postsSince(session: Session, channel: string, from: number): Promise<Post[]> {
  const { conversations } = session.web;
  const isNew = (ts = "0") => Number(ts) * SECOND >= from;
  const read = async (call: (cursor?: string) => ReturnType<typeof conversations.history>) =>
    (await pages(session, call)).flatMap((page) => page.messages ?? []);

  const oldest = ((from - THREAD_LIFE) / SECOND).toFixed(6);
  const history = await read((cursor) => conversations.history({ channel, oldest, limit: PAGE, cursor }));
  const messages: { ts?: string }[] = [...history];
  for (const { ts = "" } of history.filter((one) => isNew(one.latest_reply))) {
    const thread = await pages(session, (cursor) => conversations.replies({ channel, ts, limit: PAGE, cursor }));
    messages.push(...thread.flatMap((page) => page.messages ?? []));
  }
  return messages
    .filter(({ ts }) => isNew(ts))
    .flatMap((message) => postIn({ ...message, channel }) ?? [])
    .sort((a, b) => Number(a.ts) - Number(b.ts));
}

function pages<One extends Page>(session: Session, call: (cursor?: string) => Promise<One>): Promise<One[]> {
  return allPages((cursor) => callWithRetry(session, () => call(cursor)));
}

/** Outwaits a rate limit or an outage. Gives nothing where Slack refuses for good, and tells the owner. */
async function callWithRetry<Result>(session: Session, call: () => Promise<Result>): Promise<Result | undefined> {
  for (;;) {
    try {
      return await call();
    } catch (thrown) {
      const { kind, error, after, isWrongToken } = classifyError(thrown, session.settings.bot_token);
      if (isWrongToken || session.signal.aborted) throw thrown;
      if (kind === "final") {
        session.inbox.tellOwner(error, `I cannot read what was written in Slack while I was away: ${error}.`);
        return undefined;
      }
      await clock.sleep(after ?? MINUTE, session.signal);
    }
  }
}
