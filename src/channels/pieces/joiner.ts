import type { Message } from "../../queue/message.ts";
import type { Inbox } from "../channel.ts";
import { withinLimit } from "../long-text.ts";
import { continues, isSameWriter, type Piece, sharesAlbum, waitForRest } from "./rule.ts";

/** `/new` must not overtake a download, or a message from before it would land in the fresh history. */
const NEVER_PASSES = "new";

interface JoinerOptions<Content> {
  root: string;
  inbox: Inbox;
  /** Ends the work. What is not admitted by then stays stored, for the next joiner. */
  signal: AbortSignal;
  /** How long to wait for more, when nothing shows that more is coming. */
  waitAfter(piece: Piece<Content>): number;
  /** Makes one message of a send, files included, or none if it is not meant for us. */
  compose(pieces: Pieces<Content>): Promise<Message | undefined>;
  /** Gets what kept a send from being admitted, and must abort `signal`. */
  fail(error: unknown): void;
}

export type Pieces<Content> = [Piece<Content>, ...Piece<Content>[]];

type Stored<Content> = Piece<Content> & { order: number };

interface Send<Content> {
  pieces: Pieces<Content>;
  /** Takes no more pieces. */
  isClosed: boolean;
  timer?: NodeJS.Timeout;
  /** Once it is being admitted. */
  admission?: Promise<void>;
}

/** Stores a provider's messages, joins those of one send, and admits the sends in each chat's order. */
export class Joiner<Content> {
  readonly #options: JoinerOptions<Content>;
  /** By chat, the sends that are not admitted yet, oldest first. */
  readonly #chats = new Map<string, Send<Content>[]>();
  readonly #open = new Set<Send<Content>>();
  #order = 0;
  #saved: Promise<unknown> = Promise.resolve();

  constructor(options: JoinerOptions<Content>) {
    this.#options = options;
    const stored = options.inbox.loadPieces<Stored<Content>>().sort((a, b) => a.order - b.order);
    this.#order = stored.at(-1)?.order ?? 0;
    for (const piece of stored) this.#assign(piece);
  }

  /**
   * Resolves once the pieces are on disk, when the provider may be told. Repeats are passed over.
   * No send's wait begins before the first call, or while the provider `hasMore` ready.
   */
  async add(pieces: Piece<Content>[], { hasMore = false } = {}): Promise<void> {
    const numbered = pieces.map((piece) => ({ ...piece, order: ++this.#order }));
    // In turn, so that those which outwait a full disk keep their order.
    const saving = this.#saved.then(() => this.#options.inbox.savePieces(numbered));
    this.#saved = saving;
    for (const piece of await saving) this.#assign(piece);
    if (!hasMore) for (const send of this.#open) this.#startWait(send);
    for (const chat of this.#chats.keys()) this.#advance(chat);
  }

  /** Call it once the signal has aborted. */
  async ended(): Promise<void> {
    for (const send of this.#open) clearTimeout(send.timer);
    await Promise.all([...this.#chats.values()].flat().map(({ admission }) => admission));
  }

  #assign(piece: Piece<Content>): void {
    const theirs = [...this.#open].filter(({ pieces }) => isSameWriter(pieces[0], piece));
    const latest = theirs.at(-1);
    const send =
      theirs.find(({ pieces }) => sharesAlbum(pieces, piece)) ??
      (latest && continues(latest.pieces, piece) ? latest : undefined);
    if (send) {
      send.pieces.push(piece);
      clearTimeout(send.timer);
      send.timer = undefined;
      return;
    }
    // An album's files upload one by one, and another message can slip in between.
    for (const earlier of theirs) if (!earlier.pieces.at(-1)?.album) this.#close(earlier);
    this.#begin(piece);
  }

  #begin(piece: Piece<Content>): void {
    const send: Send<Content> = { pieces: [piece], isClosed: piece.command !== undefined };
    if (!send.isClosed) this.#open.add(send);
    const sends = this.#chats.get(piece.chat) ?? [];
    sends.push(send);
    this.#chats.set(piece.chat, sends);
  }

  #startWait(send: Send<Content>): void {
    if (send.timer || this.#options.signal.aborted) return;
    const last = send.pieces.at(-1) ?? send.pieces[0];
    const wait = waitForRest(send.pieces) ?? this.#options.waitAfter(last);
    const finish = () => {
      this.#close(send);
      this.#advance(last.chat);
    };
    if (wait <= 0) return void finish();
    // A piece that came in time may still be on its way to a slow disk.
    const timer = setTimeout(async () => {
      await Promise.allSettled([this.#saved]);
      if (send.timer === timer) finish();
    }, wait);
    send.timer = timer;
  }

  #close(send: Send<Content>): void {
    clearTimeout(send.timer);
    send.isClosed = true;
    this.#open.delete(send);
  }

  /** Starts the chat's oldest send, and a command that need not wait for it. */
  #advance(chat: string): void {
    const sends = this.#chats.get(chat) ?? [];
    const [oldest] = sends;
    if (!oldest) return void this.#chats.delete(chat);
    const urgent = sends.find(({ pieces: [first] }) => mayPass(first, oldest.pieces));
    for (const send of [oldest, urgent]) {
      if (!send?.isClosed || this.#options.signal.aborted) continue;
      send.admission ??= this.#admit(send).then(() => {
        sends.splice(sends.indexOf(send), 1);
        this.#advance(chat);
      }, this.#options.fail);
    }
  }

  async #admit({ pieces }: Send<Content>): Promise<void> {
    const { root, inbox, compose } = this.#options;
    const message = await compose(pieces);
    await (message ? inbox.admit(withinLimit(root, message), pieces) : inbox.dropPieces(pieces));
  }
}

/** A command such as /stop waits only for what it may be about, and never for a download. */
function mayPass({ command, conversation }: Piece, ahead: Piece[]): boolean {
  if (!command || command === NEVER_PASSES) return false;
  return ahead.some((piece) => piece.hasDownloads || piece.conversation !== conversation);
}
