import type { Conversation } from "../../../../queue/chats.ts";

export type Place = Conversation;

/** The channel of the console's own chats. */
export const LOCAL = "@local";
