import PostalMime, { type Address, type Email } from "postal-mime";
import { bodyOf } from "../../channels/email/body.ts";
import { titleLine } from "../../channels/text.ts";
import type { BrainRecord } from "../../records/store.ts";
import { sha256 } from "../../system/ids.ts";
import { longerThan, plural, shorten } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import type { Mail, TextPart } from "./folder.ts";
import { nameOf, type Part } from "./structure.ts";

const MAX_CHARACTERS = 100_000;
const MOST_LISTED = 50;
const CUT = "(The rest is left out, since the mail is too long.)";
const UNREADABLE = "(A part of this mail could not be decoded.)";
const NO_TEXT = "(This mail has no text that could be read.)";

const parse = (source: Buffer) => PostalMime.parse(source).catch(() => undefined);

/** Any bytes yield a record. `mayBeCopy` is for a folder whose dates of arrival may be those of a move. */
export async function recordOf(mail: Mail, folder: string, mayBeCopy: boolean): Promise<BrainRecord> {
  const heading: Partial<Email> = (await parse(mail.headers)) ?? {};
  const [from] = addressesIn(heading.from && [heading.from]) ?? [];
  const sent = Date.parse(heading.date ?? "") || undefined;
  return {
    id: idOf(heading, mail.headers),
    // A list of records shows only their titles.
    title: `${from ?? "Unknown sender"}: ${titleLine(heading.subject ?? "") || "(no subject)"}`,
    time: formatTime(Math.min(mail.arrived, Date.now(), (mayBeCopy && sent) || Number.POSITIVE_INFINITY)),
    text: await textOf(mail),
    attributes: {
      from,
      to: addressesIn(heading.to),
      cc: addressesIn(heading.cc),
      sent: sent && formatTime(sent),
      folder,
      attachments: listed(mail.files.map(describeFile)),
    },
  };
}

/** The same in any folder and under any UID. A Message-ID alone would let one mail replace another's record. */
function idOf({ messageId, from, date, subject }: Partial<Email>, headers: Buffer): string {
  return sha256(messageId ? JSON.stringify([messageId, from?.address, date, subject]) : headers).slice(0, 16);
}

async function textOf({ pieces, hasMorePieces, files }: Mail): Promise<string> {
  const texts = await Promise.all(pieces.map(pieceText));
  const text = texts.filter(Boolean).join("\n\n");
  // It may be empty, or so damaged that the server finds none of its parts.
  if (text === "" && files.length === 0 && !hasMorePieces) return NO_TEXT;
  const isCut = hasMorePieces || pieces.flat().some((form) => form.isCut) || longerThan(text, MAX_CHARACTERS);
  return isCut ? `${shorten(text, MAX_CHARACTERS)}\n\n${CUT}` : text;
}

async function pieceText(forms: TextPart[]): Promise<string> {
  const parsed = await Promise.all(forms.map(({ source }) => parse(source)));
  const joined = (form: "text" | "html") => parsed.flatMap((one) => one?.[form] ?? []).join("\n");
  const text = bodyOf({ text: joined("text"), html: joined("html") });
  return text.replace(/\r\n?/g, "\n").trim() || (parsed.includes(undefined) ? UNREADABLE : "");
}

function addressesIn(list: Address[] = []): string[] | undefined {
  const people = list.flatMap((one) => one.group ?? [one]);
  // A long name must not push the address out of sight.
  const named = people.map(({ name, address }) =>
    name && address ? `${shorten(name, 80)} <${address}>` : address || name,
  );
  return listed(named.map((one) => titleLine(one)).filter(Boolean));
}

function describeFile(part: Part): string {
  return titleLine(`${shorten(nameOf(part) ?? "unnamed", 150)} (${part.type})`);
}

function listed(all: string[]): string[] | undefined {
  if (all.length > MOST_LISTED) return [...all.slice(0, MOST_LISTED), plural(all.length - MOST_LISTED, "other")];
  return all.length > 0 ? all : undefined;
}
