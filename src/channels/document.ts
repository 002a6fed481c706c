import type { Outgoing } from "../queue/message.ts";

export type Document = NonNullable<Outgoing["document"]>;

/** A document as Markdown, for where it cannot be attached. Nothing in it can close its fence. */
export function documentText({ name, text }: Document): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${name} cannot be attached here, so this is all of it:\n\n${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** The message for a channel that shows nothing but text. */
export function asTextOnly({ buttons: _buttons, document, ...message }: Outgoing): Outgoing {
  return document ? { ...message, text: `${message.text}\n\n${documentText(document)}` } : message;
}
