import type { ChatPlace } from "../../queue/chats.ts";

type Query = Record<string, string | number | null | undefined>;

/** Adds to the query that `path` may have, leaving out what is null or undefined. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`;
}

export function linkTo(view: string, query: Query = {}): string {
  return withQuery(`#${view}`, query);
}

export function linkToPlace({ channel, conversation, position }: ChatPlace): string {
  return linkTo("chats", { channel, chat: conversation, at: position });
}
