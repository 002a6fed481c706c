import * as z from "zod";

// A message as Slack gives it, in an event or in a history.

const id = z.string().regex(/^\w{1,64}$/);
const timestamp = z.string().regex(/^\d{1,11}\.\d{1,9}$/);
/** An odd detail must not cost the whole message. */
const lenient = <Shape extends z.ZodType>(shape: Shape) => shape.optional().catch(undefined);
const words = lenient(z.string());

const file = z.object({ name: words, mimetype: words, size: lenient(z.number()), url_private: words }).catch({});
const files = z.array(file).catch([]);
const shared = z.object({ is_share: lenient(z.boolean()), is_msg_unfurl: lenient(z.boolean()), text: words, files });

const postSchema = z.object({
  channel: id,
  user: id,
  ts: timestamp,
  thread_ts: lenient(timestamp),
  parent_user_id: words,
  // The other subtypes are edits, deletions, joins and the like.
  subtype: z.enum(["file_share", "thread_broadcast", "me_message"]).optional(),
  bot_id: z.null().optional(),
  text: z.string().catch(""),
  files,
  attachments: z.array(shared).catch([]),
});

export type Post = z.output<typeof postSchema>;
export type SlackFile = z.output<typeof file>;

/** What a person wrote, or nothing for any other event. */
export function postIn(event: unknown): Post | undefined {
  return postSchema.safeParse(event).data;
}

export const isDirect = ({ channel }: Post) => channel.startsWith("D");

/** `CHANNEL`, or `CHANNEL:THREAD`. In a group, a message starts a thread. */
export function conversationOf(post: Post): string {
  const thread = isDirect(post) ? repliedTo(post) : (post.thread_ts ?? post.ts);
  return thread ? `${post.channel}:${thread}` : post.channel;
}

/** The first message of the thread that it continues. In a history, that one names itself as its thread too. */
export function repliedTo({ ts, thread_ts }: Post): string | undefined {
  return thread_ts === ts ? undefined : thread_ts;
}

export function forwardedIn({ attachments }: Post) {
  return attachments.filter((one) => one.is_share || one.is_msg_unfurl);
}

/** The sender's words without the mention of `bot`, then what they forwarded, as a quotation. */
export function textOf(post: Post, bot: string | undefined): string {
  const own = plainText(post.text.replace(/<@(\w+)(?:\|[^<>]*)?>/g, (mention, user) => (user === bot ? "" : mention)));
  const forwarded = forwardedIn(post).map(({ text }) => quoted(plainText(text || "(a forwarded message)")));
  const expanded = own.replace(/^>>> ?([\s\S]*)/m, (_all, rest) => quoted(rest));
  return [expanded.trim(), ...forwarded].filter(Boolean).join("\n\n");
}

export function plainText(mrkdwn: string): string {
  return mrkdwn
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_all, target, label) => spelledOut(target, label))
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

function spelledOut(target: string, label: string | undefined): string {
  if (target.startsWith("!")) return label || `@${target.slice(1)}`;
  if (/^[@#]/.test(target)) return label ? `${target[0]}${label}` : target;
  if (!label) return target;
  // Slack links a bare domain or mail address by itself.
  return target.replace(/^\w+:(\/\/)?/, "") === label || target === label ? label : `[${label}](${target})`;
}

export function quoted(text: string): string {
  return text.replace(/^/gm, "> ");
}
