import type { Part, ProviderContext, Sender, Sending, SendResult } from "./channel.ts";

/** Sends the parts that no earlier attempt sent. The caller commits the last one's receipt, with the result. */
export async function sendParts<Settings>(
  sender: Sender<Settings>,
  context: ProviderContext<Settings>,
  { id, message, sent, notePart }: Sending,
  signal: AbortSignal,
): Promise<SendResult> {
  const texts = sender.split(message.text);
  let receipt = sent.at(-1);
  for (const [index, text] of [...texts.entries()].slice(sent.length)) {
    const part = { ...message, text, delivery: id, number: index + 1, count: texts.length };
    const result = await sender.sendPart(context, part, signal);
    if (!result.receipt) return result;
    receipt = result.receipt;
    if (part.number < part.count) await notePart(receipt);
  }
  return receipt ? { receipt } : { failure: { kind: "final", error: "the message is blank" } };
}

/** For notifications, which pile up in any order. */
export function numberedTitle(title: string, { number, count }: Part): string {
  return count > 1 ? `${title} (${number}/${count})` : title;
}

/** A post names no conversation, and goes to `default` or else to the first allowed sender. */
export function destinationOf(conversation: string, settings: { default?: string; allow: string[] }): string {
  return conversation || settings.default || settings.allow[0] || "";
}
