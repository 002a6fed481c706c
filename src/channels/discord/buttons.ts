import {
  type APIActionRowComponent,
  type APIButtonComponent,
  type APIInteraction,
  type APIMessageComponentInteraction,
  ButtonStyle,
  ComponentType,
  InteractionType,
  MessageFlags,
} from "@discordjs/core/http-only";
import type { Outgoing } from "../../queue/message.ts";
import { shorten } from "../../system/text.ts";
import { ONLY_OWNERS_ANSWER } from "../notices.ts";
import { admitPress } from "../press.ts";
import { bounded } from "./bot.ts";
import { QUIET } from "./create.ts";
import type { Listener } from "./listener.ts";

const IN_A_ROW = 5;
const MOST_ROWS = 5;
const LONGEST_LABEL = 80;

export function rowsOf(buttons: Outgoing["buttons"] = []): APIActionRowComponent<APIButtonComponent>[] {
  const all = buttons.map(
    ({ label, command }): APIButtonComponent => ({
      type: ComponentType.Button,
      style: ButtonStyle.Secondary,
      label: shorten(label, LONGEST_LABEL),
      custom_id: command,
    }),
  );
  return Array.from({ length: Math.min(Math.ceil(all.length / IN_A_ROW), MOST_ROWS) }, (_, row) => ({
    type: ComponentType.ActionRow,
    components: all.slice(row * IN_A_ROW, (row + 1) * IN_A_ROW),
  }));
}

/** Resolves once the press is on disk. What the presser then sees is best effort. */
export async function receivePress(listener: Listener, interaction: APIInteraction): Promise<void> {
  if (interaction.type !== InteractionType.MessageComponent) return;
  const { id, user, message, data } = interaction;
  // A press on a server names a member instead of a user. No question is asked there.
  const sender = user && listener.context.settings.allow.includes(user.id) ? user.id : undefined;
  const press = sender && { id: `${message.id}:${id}`, sender, conversation: sender, text: data.custom_id };
  const isAdmitted = press && (await admitPress(listener.inbox, press));
  (isAdmitted ? removeButtons : refuse)(listener, interaction).catch(() => {});
}

async function removeButtons({ bot, signal }: Listener, { id, token, message }: APIMessageComponentInteraction) {
  const change = { ...QUIET, components: [] };
  await bot.api.interactions
    .updateMessage(id, token, change, bounded(signal))
    // A press takes a response for only three seconds.
    .catch(() => bot.api.channels.editMessage(message.channel_id, message.id, change, bounded(signal)));
}

async function refuse({ bot, signal }: Listener, { id, token }: APIMessageComponentInteraction) {
  const reply = { ...QUIET, content: ONLY_OWNERS_ANSWER, flags: QUIET.flags | MessageFlags.Ephemeral };
  await bot.api.interactions.reply(id, token, reply, bounded(signal));
}
