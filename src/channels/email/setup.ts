import { getDomain } from "tldts";
import { providers } from "../../config/providers.ts";
import { Failure } from "../../system/failure.ts";
import type { Answers, Owner, Setup } from "../setup.ts";
import { imapHostOf, type Login, loginTo } from "./account.ts";
import { isAuthenticated, namesNoServer, reportingServer } from "./authentication.ts";
import type { Heading } from "./headers.ts";
import { type Mailbox, withMailbox } from "./mailbox.ts";
import { submit } from "./smtp.ts";

const accountSchema = providers.email.pick({ address: true, user: true, imap: true, smtp: true });

/** It does not listen on 465. */
const ICLOUD_SMTP = { host: "smtp.mail.me.com", port: "587" };
const MICROSOFT =
  /(?:^|[@.])(?:(?:outlook|hotmail|live)\.(?:com|(?:com?\.)?\w\w)|(?:msn|office365|onmicrosoft)\.com)$/i;
const NO_MICROSOFT =
  "a Microsoft mailbox cannot be used, since it does not let bf tell a real sender from a forged one; give the assistant a mailbox elsewhere";

export const setup: Setup = {
  guide:
    "Give the assistant a mailbox of its own, with IMAP turned on. Most providers want an app password, made in the account's security settings.",
  questions: [
    { key: "address", label: "the assistant's own address" },
    { key: "password", label: "its password", secret: true },
    { key: "imap_host", label: "the IMAP server", suggest: ({ address }) => address && imapHostOf(address) },
    { key: "smtp_host", label: "the SMTP server", suggest: ({ imap_host }) => imap_host?.replace(/^imap\./, "smtp.") },
    { key: "user", label: "the login name, if it is not the address", optional: true },
    { key: "imap_port", label: "the IMAP port, if it is not 993", optional: true },
    { key: "smtp_port", label: "the SMTP port, if it is not 465", optional: true },
    { key: "imap_tls", label: "implicit, starttls or none", optional: true },
    { key: "smtp_tls", label: "implicit, starttls or none", optional: true },
    { key: "authserv_id", label: "the server's name in Authentication-Results, which pairing learns", optional: true },
  ],

  async check(answers, signal) {
    const { address = "", imap_host = "", authserv_id } = answers;
    if (!authserv_id && (MICROSOFT.test(address) || MICROSOFT.test(imap_host))) throw new Failure(NO_MICROSOFT);
    await withMailbox(loginOf("imap", answers), signal, async () => {});
    const failure = await submit(loginOf("smtp", answers), signal);
    if (failure) throw new Failure(failure.error);
    return `Reached the mailbox of ${answers.address} over IMAP and SMTP.`;
  },

  pair: (answers, { code, show }, signal) =>
    withMailbox(loginOf("imap", answers), signal, async (mailbox) => {
      show(`From your own address, send a mail to ${answers.address} with the subject ${code}`);
      return ownerOf(await mailWith(code, mailbox), answers);
    }),

  senderOf: (typed) => typed.toLowerCase(),

  settings(answers, owner) {
    const server = answers.authserv_id ?? owner?.learned?.authserv_id;
    if (!server) throw new Failure("without pairing, the mail server's name is not known; give it with --authserv-id");
    return { ...accountOf(answers), authserv_id: server };
  },
};

function accountOf(answers: Answers) {
  const server = (protocol: string) => {
    const host = answers[`${protocol}_host`];
    const port = answers[`${protocol}_port`] ?? (host === ICLOUD_SMTP.host ? ICLOUD_SMTP.port : undefined);
    return { host, port: port && Number(port), tls: answers[`${protocol}_tls`] };
  };
  const { address, user } = answers;
  const { data, error } = accountSchema.safeParse({ address, user, imap: server("imap"), smtp: server("smtp") });
  if (data) return data;
  throw new Failure(`--${error.issues[0]?.path.join("-")}: ${error.issues[0]?.message}`);
}

function loginOf(protocol: "imap" | "smtp", answers: Answers): Login {
  return loginTo(protocol, accountOf(answers), answers.password ?? "");
}

async function mailWith(code: string, mailbox: Mailbox): Promise<Heading> {
  let last = mailbox.lastUid;
  for (;;) {
    for (const uid of await mailbox.uidsAfter(last)) {
      const heading = await mailbox.heading(uid);
      if (heading?.sender && !heading.isAutomatic && heading.subject.split(/\D+/).includes(code)) return heading;
      last = uid;
    }
    await mailbox.change();
  }
}

function ownerOf({ sender, reports }: Heading, answers: Answers): Owner {
  if (sender === accountOf(answers).address) {
    throw new Failure("the code came from the assistant's own address; give the assistant a mailbox of its own");
  }
  if (namesNoServer(reports)) throw new Failure(NO_MICROSOFT);
  const server = answers.authserv_id?.toLowerCase() ?? reportingOrganisation(reports);
  if (server && isAuthenticated(sender, reports, server)) return { id: sender, learned: { authserv_id: server } };
  throw new Failure(
    "the code came, but the mail server did not vouch for its sender, so anyone could pose as you; write from an address with DKIM, to a server that checks it",
  );
}

/** A provider's hosts differ from mail to mail, and from check to check. Its domain does not. */
export function reportingOrganisation(reports: string[]): string | undefined {
  const server = reportingServer(reports);
  // The customers of a hosting service, who share its domain, are organisations of their own.
  return server && (getDomain(server, { allowPrivateDomains: true }) ?? server);
}
