import PostalMime, { addressParser, type Email } from "postal-mime";
import { sha256 } from "../../system/ids.ts";
import { titleLine } from "../text.ts";
import type { Settings } from "./account.ts";
import { isAuthenticated } from "./authentication.ts";

/** What a mail's headers say. Addresses are in lowercase. */
export interface Heading {
  id: string;
  /** Empty unless there is exactly one. */
  sender: string;
  recipients: string[];
  subject: string;
  written?: number;
  /** The ids of the mails before it, oldest first. */
  ancestors: string[];
  isAutomatic: boolean;
  /** Its Authentication-Results, from the top. */
  reports: string[];
}

const MESSAGE_ID = /<[!-;=?-~]{1,500}>/g;

/** Those of bounces, auto-replies and lists, with the values that mark one. */
const AUTOMATIC: Record<string, RegExp> = {
  "auto-submitted": /^(?!no\b)/i,
  precedence: /bulk|junk|list|auto.reply/i,
  "return-path": /^<\s*>$/,
  "content-type": /^multipart\/report/i,
  "list-id": /^/,
  "list-post": /^/,
  "list-unsubscribe": /^/,
  "x-autoreply": /^/,
  "x-autorespond": /^/,
  "x-failed-recipients": /^/,
};

export function messageIdsIn(text = ""): string[] {
  return text.match(MESSAGE_ID) ?? [];
}

/** Headers beyond the parser's limits read as those of a mail from nobody. */
export async function readHeading(raw: Buffer): Promise<Heading> {
  const mail: Partial<Email> = await PostalMime.parse(raw).catch(() => ({}));
  const values = (name: string) => (mail.headers ?? []).filter(({ key }) => key === name).map(({ value }) => value);
  const senders = values("from").flatMap((value) => addressParser(value));
  const recipients = [...(mail.to ?? []), ...(mail.cc ?? [])].flatMap((one) => one.group ?? [one]);
  const parent = messageIdsIn(mail.inReplyTo).slice(0, 1);
  return {
    id: messageIdsIn(mail.messageId)[0] ?? `<${sha256(raw).slice(0, 32)}@unnamed.invalid>`,
    sender: senders.length === 1 ? (senders[0]?.address ?? "").toLowerCase() : "",
    recipients: recipients.map(({ address = "" }) => address.toLowerCase()),
    subject: titleLine(mail.subject ?? ""),
    written: Date.parse(mail.date ?? "") || undefined,
    ancestors: [...new Set([...messageIdsIn(mail.references), ...parent])],
    isAutomatic: Object.entries(AUTOMATIC).some(([name, mark]) => values(name).some((value) => mark.test(value))),
    reports: values("authentication-results"),
  };
}

/** Whether it claims to be written by a person whom we answer. */
export function claimsAllowedSender({ sender, isAutomatic }: Heading, { address, allow }: Settings): boolean {
  return !isAutomatic && sender !== address && allow.includes(sender);
}

/** Why that claim is not believed, if it is not. */
export function whyDoubted({ sender, reports, recipients }: Heading, settings: Settings): string | undefined {
  if (!isAuthenticated(sender, reports, settings.authserv_id)) {
    return `${settings.authserv_id} did not vouch for its sender; if the mail is genuine, check authserv_id in bf.yaml, and that the sender's server signs mail with DKIM`;
  }
  // A signature still holds when someone passes on a mail that the owner wrote to them.
  const isToUs = recipients.map(withoutTag).includes(withoutTag(settings.address));
  return isToUs ? undefined : `it was written to someone else; put ${settings.address} in To or Cc`;
}

function withoutTag(address: string): string {
  return address.replace(/^([^+@]*)\+[^@]*@/, "$1@");
}
