import * as z from "zod";
import { isoTime, optional } from "../system/shape.ts";
import { longerThan } from "../system/text.ts";

export const MAX_TEXT = 32_768;

const label = z
  .string()
  .refine((text) => !longerThan(text, 4096), "is longer than 4,096 characters")
  .refine((text) => !/\p{Cc}/u.test(text), "contains a control character");

/** One that could not be saved has an empty `path`, and a `note` that says why. */
export const attachmentSchema = z.object({
  path: label,
  name: label,
  type: label,
  note: optional(label),
  /** It belongs to the message that this one replies to. */
  quoted: optional(z.boolean()),
  /** It holds speech: a voice note that the sender recorded, or anything that may be someone else's. */
  speaker: optional(z.enum(["sender", "other"])).catch(undefined),
  /** Whether its words are in the message's text. Absent until that has been tried. */
  transcribed: optional(z.boolean()).catch(undefined),
});

export type Attachment = z.output<typeof attachmentSchema>;

export const messageSchema = z.object({
  id: label.min(1),
  sender: label.min(1),
  conversation: label,
  time: isoTime.max(4096),
  text: z.string(),
  reply_to: optional(label),
  cursor: optional(label),
  own: optional(z.boolean()),
  /** Others than the sender will read the answer. */
  group: optional(z.boolean()),
  attachments: optional(z.array(attachmentSchema)),
});

/** What a channel hands in. Its text may be over the limit: admission deals with that. */
export type Message = z.output<typeof messageSchema>;

/** What a message is known by, within its channel. */
export type Identity = Pick<Message, "conversation" | "id">;

export const outgoingSchema = z.strictObject({
  id: label.min(1).optional(),
  text: z.string(),
  conversation: label.default(""),
  reply_to: label.default(""),
});

/** A file that goes with an answer. */
export interface OutgoingFile {
  /** Where it is kept, from the state folder. */
  copy: string;
  /** It is safe in a header and in a code span. */
  name: string;
  size: number;
  /** Markdown, as the answer is. */
  caption?: string;
}

/** What a channel is asked to show. An empty conversation is its default destination. */
export type Outgoing = Omit<z.output<typeof outgoingSchema>, "id"> & {
  /** Shown where the channel can. A press is its sender's message with that command, which the text names too. */
  buttons?: { label: string; command: string }[];
  /** Plain text that belongs with it: attached where the channel can, and else sent whole. */
  document?: { name: string; text: string };
  /** Sent after the text, which may then be empty. */
  files?: OutgoingFile[];
};

export type Content = Pick<Outgoing, "text" | "files">;

export const receiptSchema = z.object({ id: label.min(1), conversation: label });

export type Receipt = z.output<typeof receiptSchema>;
