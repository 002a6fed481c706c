import type { Identity } from "../../queue/message.ts";
import { SECOND } from "../../system/time.ts";

// A chat app can hand over one send as several messages: an album, a long text, or a comment with what it is about.
// They are joined only on such evidence, so two ordinary messages stay two, however quickly they come.

/** A provider's message, as it is stored until it is admitted. `Content` is the provider's own, and plain JSON. */
export interface Piece<Content = unknown> extends Identity {
  /** The messages of one chat are admitted in order. */
  chat: string;
  /** Pieces of two threads of a chat are never joined. */
  thread?: string;
  sender: string;
  /** When it was sent, by the provider's clock. */
  time: number;
  /** A `file` has no words of its own, and may also be a place or a contact. */
  kind: "words" | "file" | "captioned" | "forward";
  /** The name of the chat command that it is. */
  command?: string;
  album?: string;
  /** Its words are so long that the sender's app may have cut them off: at a space, or wherever the limit fell. */
  cut?: "space" | "limit";
  hasDownloads: boolean;
  content: Content;
}

/** Some providers tell the time in whole seconds. */
const FURTHEST_APART = 2 * SECOND;
const FULL_ALBUM = 10;
const MOST_PIECES = 200;
const WAIT_IN_ALBUM = 2 * SECOND;
const WAIT_IN_SERIES = SECOND;

const QUOTED = "> ";

/** An app cuts a text at its limit, or at the best break after half of that. */
export function cutOf(text: string, limit: number): Piece["cut"] {
  if (text.length < limit / 2) return undefined;
  return [text.length, [...text].length].includes(limit) ? "limit" : "space";
}

export function isSameWriter(one: Piece, other: Piece): boolean {
  return one.chat === other.chat && one.thread === other.thread && one.sender === other.sender;
}

export function sharesAlbum(pieces: Piece[], { album }: Piece): boolean {
  return album !== undefined && pieces.some((piece) => piece.album === album);
}

/** Whether a writer's next message belongs to their last send, albums aside. */
export function continues(pieces: Piece[], next: Piece): boolean {
  const last = pieces.at(-1);
  if (!last || next.command || pieces.length >= MOST_PIECES) return false;
  if (Math.abs(next.time - last.time) > FURTHEST_APART) return false;
  // More files than an album holds are sent as several.
  if (next.album && last.album && pieces.filter(({ album }) => album === last.album).length === FULL_ALBUM) return true;
  const has = (kind: Piece["kind"]) => pieces.some((piece) => piece.kind === kind);
  if (next.kind === "words") return last.cut !== undefined || !(has("words") || has("captioned"));
  return next.kind === "forward" || (next.kind === "file" && has("words"));
}

/** How long to wait for more of a send that is known to come in pieces. Undefined while nothing shows that. */
export function waitForRest(pieces: Piece[]): number | undefined {
  const last = pieces.at(-1);
  if (last?.album) return WAIT_IN_ALBUM;
  const looksComplete = last?.kind === "words" && !last.cut;
  return pieces.length > 1 && !looksComplete ? WAIT_IN_SERIES : undefined;
}

/** The sender's own words, then what they forwarded. `wordsOf` gives a forward's as quoted lines. */
export function joinWords<One extends Piece>(pieces: One[], wordsOf: (piece: One) => string): string {
  const forwards = pieces.filter(({ kind }) => kind === "forward");
  const ordered = [...pieces.filter((piece) => !forwards.includes(piece)), ...forwards];
  let text = "";
  let previous: One | undefined;
  for (const piece of ordered.filter(wordsOf)) {
    if (previous) text += separator(previous, wordsOf(previous), piece, wordsOf(piece));
    text += wordsOf(piece);
    previous = piece;
  }
  return text;
}

function separator({ cut }: Piece, before: string, { kind }: Piece, after: string): string {
  if (!cut || kind !== "words") return "\n\n";
  // A quote is one only at the start of a line, and must not swallow what follows it.
  const touchesQuote = before.slice(before.lastIndexOf("\n") + 1).startsWith(QUOTED) || after.startsWith(QUOTED);
  return cut === "limit" && !touchesQuote ? "" : "\n";
}
