import * as z from "zod";
import { admitPress } from "../press.ts";
import { conversationOf, isDirect } from "./post.ts";
import type { Session } from "./session.ts";

/** The buttons of a question, and the hint below them. */
const CONTROLS = ["actions", "context"];

const word = z.string().regex(/^[\w.]{1,64}$/);

const blockActions = z.object({
  user: z.object({ id: word }),
  channel: z.object({ id: word }),
  message: z.object({
    ts: word,
    thread_ts: word.optional(),
    blocks: z.array(z.looseObject({ type: z.string() })).catch([]),
  }),
  actions: z.tuple([z.object({ value: z.string(), action_ts: word })]),
});

/** Resolves once the press is on disk, or is known to be no answer. Taking the buttons off is best effort. */
export async function receivePress({ settings, inbox, web }: Session, payload: unknown): Promise<void> {
  const { data } = blockActions.safeParse(payload);
  if (!data || !settings.allow.includes(data.user.id)) return;
  const { user, channel, message, actions } = data;
  const place = { ...message, channel: channel.id };
  const isGroup = !isDirect(place);
  if (isGroup && !settings.groups.includes(channel.id)) return;
  const [{ value, action_ts }] = actions;
  const press = { id: `${action_ts}:${user.id}`, sender: user.id, conversation: conversationOf(place), text: value };
  const isAdmitted = await admitPress(inbox, { ...press, ...(isGroup && { group: true }) });
  // A press in a group answers nothing.
  if (!isAdmitted || isGroup) return;
  const blocks = message.blocks.filter(({ type }) => !CONTROLS.includes(type));
  // An edit cannot turn previews off, so the text that stands in for the blocks holds no address.
  web.chat.update({ channel: channel.id, ts: message.ts, text: "A question", blocks, parse: "none" }).catch(() => {});
}
