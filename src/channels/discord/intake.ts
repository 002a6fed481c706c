import { type APIMessage, type GatewayMessageCreateDispatchData, MessageType } from "@discordjs/core/http-only";
import { DAY, HOUR, SECOND } from "../../system/time.ts";
import { offerGroup, tellOfEdit } from "../notices.ts";
import { Joiner } from "../pieces/joiner.ts";
import type { Piece } from "../pieces/rule.ts";
import { type Place, parentOf, timeOf } from "./address.ts";
import { bounded } from "./bot.ts";
import { isRefusal } from "./errors.ts";
import type { Listener } from "./listener.ts";
import { addresses, type Content, messageOf, pieceOf } from "./pieces.ts";

const WAIT_FOR_MORE = SECOND;
/** The other types report an event, such as a pin or a new thread. */
const WRITTEN = [MessageType.Default, MessageType.Reply];

type LiveMessage = GatewayMessageCreateDispatchData;

const editOf = ({ id, edited_timestamp }: APIMessage) => `${id} ${edited_timestamp}`;

/** Chooses the messages that are meant for us, and stores them. */
export class Intake {
  readonly #listener: Listener;
  readonly #joiner: Joiner<Content>;
  /** By channel, the channel that it is a thread of. */
  readonly #parents = new Map<string, string | undefined>();
  /** By server, the role that Discord made for the bot. It has the bot's name, so people mention it by mistake. */
  readonly #roles = new Map<string, string | undefined>();
  /** The edits that the history gave with their messages. Their events may still follow. */
  readonly #editsRead = new Set<string>();

  constructor(listener: Listener, fail: (error: unknown) => void) {
    this.#listener = listener;
    this.#joiner = new Joiner<Content>({
      root: listener.context.brain.root,
      inbox: listener.inbox,
      signal: listener.signal,
      // Files come in one message with their comment, and a forward comes before its own.
      waitAfter: ({ kind, cut }) => (kind === "file" || kind === "forward" || cut ? WAIT_FOR_MORE : 0),
      compose: (pieces) => messageOf(listener, pieces),
      fail,
    });
  }

  /** Goes on with what is stored. */
  resume(): Promise<void> {
    return this.#joiner.add([]);
  }

  ended(): Promise<void> {
    return this.#joiner.ended();
  }

  /** A page of a chat's history, oldest first. */
  async takeMissed(messages: APIMessage[], place: Place, server: string | undefined, hasMore: boolean): Promise<void> {
    const pieces: Piece<Content>[] = [];
    for (const message of messages) {
      const isCode = !place.group && (await this.#takeCode(message));
      if (isCode || !this.#isAllowed(message) || this.#listener.inbox.hasSeen({ ...place, id: message.id })) continue;
      if (message.edited_timestamp) this.#editsRead.add(editOf(message));
      pieces.push(await this.#pieceOf(message, place, server));
    }
    await this.#joiner.add(pieces, { hasMore });
  }

  async takeNew(message: LiveMessage): Promise<void> {
    if (!message.guild_id && (await this.#takeCode(message))) return;
    const piece = await this.#livePiece(message);
    if (piece) await this.#joiner.add([piece]);
  }

  /** An edit is not run, since the first wording may have been acted on. One that adds a forgotten mention is a first. */
  async takeEdit(message: LiveMessage): Promise<void> {
    const { inbox } = this.#listener;
    // A pin or a link's preview is reported as an update too.
    const isEdit = Date.now() - Date.parse(message.edited_timestamp ?? "") < HOUR;
    const piece = isEdit && !this.#editsRead.has(editOf(message)) ? await this.#livePiece(message) : undefined;
    if (!piece?.content.isAddressed) return;
    const isRecent = Date.now() - piece.time < DAY;
    if (piece.content.group && isRecent && !inbox.hasSeen(piece)) return this.#joiner.add([piece]);
    tellOfEdit(inbox, piece.sender, piece.id);
  }

  #isAllowed({ author, type }: APIMessage): boolean {
    const { context, self } = this.#listener;
    return WRITTEN.includes(type) && author.id !== self && context.settings.allow.includes(author.id);
  }

  async #takeCode({ id, author, content }: APIMessage): Promise<boolean> {
    if (author.bot) return false;
    return this.#listener.inbox.takeCode({ id, sender: author.id, conversation: author.id, text: content });
  }

  async #livePiece(message: LiveMessage): Promise<Piece<Content> | undefined> {
    if (!this.#isAllowed(message)) return undefined;
    const { guild_id: server, channel_id: channel, author } = message;
    if (!server) return this.#pieceOf(message, { conversation: author.id, group: false }, server);
    const { context, inbox } = this.#listener;
    const { groups } = context.settings;
    const parent = groups.includes(channel) ? undefined : await this.#parentOf(channel);
    const place = { conversation: parent ? `${parent}:${channel}` : channel, group: true };
    if (groups.includes(parent ?? channel)) return this.#pieceOf(message, place, server);
    if (addresses(message, await this.#namesIn(message, server))) {
      offerGroup(context, inbox, { sender: author.id, time: timeOf(message.id), group: parent ?? channel });
    }
    return undefined;
  }

  async #pieceOf(message: APIMessage, place: Place, server: string | undefined): Promise<Piece<Content>> {
    const piece = pieceOf(message, place, await this.#namesIn(message, server));
    const { isAddressed, words: text } = piece.content;
    return { ...piece, command: isAddressed ? this.#listener.inbox.commandIn({ ...piece, text }) : undefined };
  }

  async #parentOf(channel: string): Promise<string | undefined> {
    const { bot, signal } = this.#listener;
    return remembered(this.#parents, channel, () => bot.api.channels.get(channel, bounded(signal)).then(parentOf));
  }

  async #namesIn({ mention_roles }: APIMessage, server: string | undefined): Promise<string[]> {
    const { bot, self, signal } = this.#listener;
    if (!server || mention_roles.length === 0) return [self];
    const role = await remembered(this.#roles, server, async () => {
      const roles = await bot.api.guilds.getRoles(server, bounded(signal));
      return roles.find(({ tags }) => tags?.bot_id === self)?.id;
    });
    return role ? [self, role] : [self];
  }
}

/** Asks Discord once. What it refuses to tell, as of a channel that is gone, is undefined. */
async function remembered(
  known: Map<string, string | undefined>,
  id: string,
  ask: () => Promise<string | undefined>,
): Promise<string | undefined> {
  try {
    if (!known.has(id)) known.set(id, await ask());
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  return known.get(id);
}
