import { DAY, formatTime, HOUR, SECOND } from "../../system/time.ts";
import { type Inbox, StreamPause } from "../channel.ts";
import { AFTER_WRONG_PASSWORD, type Context, loginTo, passwordOf, type Settings, WrongPassword } from "./account.ts";
import { MAX_MAIL, readContent } from "./content.ts";
import { claimsAllowedSender, whyDoubted } from "./headers.ts";
import { type Arrival, type Mailbox, withMailbox } from "./mailbox.ts";
import { conversationOf, saveThread } from "./threads.ts";

// The cursor only saves work. What keeps a mail from being answered twice is its Message-ID.

/** Less than the time for which admitted messages are remembered. */
const OLDEST = 30 * DAY;
const PAIRING_CODE = /^\d{8}$/;

interface Session {
  context: Context;
  settings: Settings;
  inbox: Inbox;
  mailbox: Mailbox;
}

export async function stream(context: Context, inbox: Inbox, signal: AbortSignal): Promise<void> {
  const { settings } = context;
  const login = loginTo("imap", settings, passwordOf(context));
  try {
    await withMailbox(login, signal, (mailbox) => follow({ context, settings, inbox, mailbox }));
  } catch (error) {
    throw error instanceof WrongPassword ? new StreamPause(error.message, AFTER_WRONG_PASSWORD) : error;
  }
}

async function follow(session: Session): Promise<never> {
  const { settings, inbox, mailbox } = session;
  // Two mailboxes can have the same UIDVALIDITY.
  const numbering = `${settings.address} ${settings.imap.host} ${mailbox.validity}:`;
  const advance = (uid: number) => {
    inbox.saveCursor(`${numbering}${uid}`);
    return uid;
  };
  inbox.connected();
  const isKnown = inbox.cursor.startsWith(numbering);
  let last = isKnown ? Number(inbox.cursor.slice(numbering.length)) : advance(await startOver(session));
  for (;;) {
    const uids = await mailbox.uidsAfter(last);
    // A start that lies in the future was noted by a wrong clock, and would hide all new mail until then.
    const since = inbox.since > Date.now() ? 0 : inbox.since;
    for (const uid of uids) await receiveMail(session, uid, since, ({ arrived }) => arrived);
    if (uids.length > 0) last = advance(uids.at(-1) ?? last);
    await mailbox.change();
  }
}

/** For a mailbox that is new to us or was renumbered. Gives the UID up to which it has been read. */
async function startOver(session: Session): Promise<number> {
  const { inbox, mailbox } = session;
  const uids = await mailbox.uidsSince(Math.max(inbox.since, Date.now() - OLDEST));
  for (const uid of uids) await receiveMail(session, uid, inbox.since, earliestTime);
  return Math.max(mailbox.lastUid, uids.at(-1) ?? 0);
}

/** A move to another server can make old mail look new, and the pairing code may come in the second of the start. */
function earliestTime({ subject, arrived, written = arrived }: Arrival): number {
  return PAIRING_CODE.test(subject) ? 0 : Math.min(arrived, written + HOUR);
}

/** Only the headers are fetched of mail that will not be answered. */
async function receiveMail(
  session: Session,
  uid: number,
  since: number,
  timeOf: (heading: Arrival) => number,
): Promise<void> {
  const { settings, inbox, mailbox } = session;
  const heading = await mailbox.heading(uid);
  if (!heading || (await takeCode(session, heading)) || !claimsAllowedSender(heading, settings)) return;
  // A server tells the time in whole seconds.
  if (timeOf(heading) + SECOND <= since) return;
  const doubt = whyDoubted(heading, settings);
  if (doubt) return inbox.reject(`a mail from ${heading.sender} was skipped, since ${doubt}`);
  if (timeOf(heading) >= Date.now() - OLDEST) return admit(session, uid, heading);
  inbox.tellOwner(
    `old mail ${formatTime(Date.now()).slice(0, 10)}`,
    "I did not answer some mail because it is more than 30 days old. Send it again if it still matters.",
  );
}

/** The code is the subject of a mail, from someone whom the server vouches for. */
async function takeCode({ settings, inbox }: Session, heading: Arrival): Promise<boolean> {
  const { id, sender, subject, isAutomatic } = heading;
  if (isAutomatic || sender === settings.address || whyDoubted(heading, settings)) return false;
  return inbox.takeCode({ id, sender, conversation: conversationOf(sender, [id]), text: subject });
}

async function admit({ context, inbox, mailbox }: Session, uid: number, heading: Arrival): Promise<void> {
  const { id, sender, subject, ancestors, arrived } = heading;
  const references = [...ancestors, id];
  const conversation = conversationOf(sender, references);
  if (inbox.hasSeen({ id, conversation })) return;
  const source = await mailbox.source(uid, MAX_MAIL);
  if (!source) return;
  const { text, attachments } = await readContent(context.brain.root, heading, source);
  saveThread(context, conversation, { subject, references });
  await inbox.admit({
    id,
    sender,
    conversation,
    time: formatTime(arrived),
    text,
    reply_to: ancestors.at(-1),
    attachments: attachments.length > 0 ? attachments : undefined,
  });
}
