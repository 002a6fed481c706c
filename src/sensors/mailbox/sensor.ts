import { imapHostOf, serverOf, WrongPassword } from "../../channels/email/account.ts";
import { describe, Failure } from "../../system/failure.ts";
import { plural } from "../../system/text.ts";
import { formatTime, SECOND } from "../../system/time.ts";
import type { Collected, SensorSetup } from "../sensor.ts";
import { type Cursor, cursorsOf } from "./cursor.ts";
import { MailReader, type Run } from "./reader.ts";

/** In all folders together. Their UIDs are saved, and the state must stay small. */
const MOST_WAITING = 200_000;

export async function collect(run: Run): Promise<Collected> {
  const { imap, user, password } = run.settings;
  const reader = new MailReader(run, { ...serverOf("imap", imap), user, pass: run.secret(password) });
  const { cursors, dropped } = cursorsOf(run);
  const warnings = dropped.filter(({ waiting }) => waiting.length > 0).map(leftUnread);
  const failures: string[] = [];
  for (const cursor of cursors) {
    const named = (trouble: string) => `folder ${cursor.folder}: ${trouble}`;
    try {
      const unreadable = await reader.readFolder(cursor);
      warnings.push(...finishFolder(run, cursor, unreadable).map(named));
    } catch (error) {
      // Trying the other folders could get the account locked.
      if (error instanceof WrongPassword) throw error;
      failures.push(named(reader.isOutOfTime ? tooSlow(run) : describe(error)));
    }
  }
  if (failures.length === cursors.length && reader.records.length === 0) throw new Failure(failures[0]);
  return { records: reader.records, warnings: [...failures, ...warnings], state: cursors };
}

/** Readies the cursor for the next run, and says what is left. */
function finishFolder(run: Run, cursor: Cursor, unreadable: number[]): string[] {
  const troubles = unreadable.map((uid) => `the server could not send the mail with UID ${uid}; look at it there`);
  if (cursor.waiting.length > unreadable.length) {
    const sequel = run.isStateless ? "give a shorter window, or raise timeout and max_bytes" : "the next runs go on";
    troubles.push(`it has more mail than one run can read, so the oldest is missing; ${sequel}`);
  }
  const dropped = cursor.waiting.splice(Math.floor(MOST_WAITING / run.settings.folders.length));
  if (dropped.length > 0) {
    troubles.push(
      `too much mail is waiting, so bf skipped ${plural(dropped.length, "old mail")}; get them with bf collect --since`,
    );
  }
  if (cursor.waiting.length === 0) Object.assign(cursor, { since: run.now, isRenumbered: false });
  return troubles;
}

function leftUnread({ folder, waiting, since }: Cursor): string {
  const cause = `the settings changed with ${plural(waiting.length, "mail")} still to be read`;
  return `folder ${folder}: ${cause}; if you want them, run bf collect with --since ${formatTime(since)} on that folder`;
}

function tooSlow({ settings, timeout }: Run): string {
  return `${settings.imap.host} was too slow for the sensor's timeout of ${timeout / SECOND} s; check it, or raise that`;
}

export const setup: SensorSetup = {
  summary: "your own mail, over IMAP",
  guide:
    "Reads your own mailbox over IMAP, and never marks, moves or sends a mail. Most providers want an app password, made in the account's security settings. Outlook.com and Microsoft 365 take no password, so they cannot be read.",
  questions: [
    { key: "user", label: "your address, or your login name if that differs" },
    { key: "password", label: "the mailbox's password", secret: true },
    {
      key: "imap_host",
      label: "the IMAP server",
      suggest: ({ user }) => (user?.includes("@") ? imapHostOf(user) : undefined),
    },
    { key: "imap_port", label: "the IMAP port, if it is not 993", optional: true },
    { key: "imap_tls", label: "implicit, starttls or none", optional: true },
    { key: "folders", label: "the folders to read, with commas between, if not only INBOX", optional: true },
  ],
  refresh: "5m",
  settings({ user, password = "", imap_host, imap_port, imap_tls, folders }, store) {
    // Providers often give their server as host:port.
    const [, host = imap_host, port = imap_port] = /^([^:]+):(\d+)$/.exec(imap_host ?? "") ?? [];
    return {
      imap: { host, port: Number(port) || port, tls: imap_tls },
      user,
      password: store("password", password),
      folders: folders?.split(",").flatMap((folder) => folder.trim() || []),
    };
  },
};
