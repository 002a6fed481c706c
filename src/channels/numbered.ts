import type { Sending, SendResult } from "./channel.ts";

/** Sends the parts that no earlier attempt sent, each under a title that numbers it, since notifications pile up. */
export async function sendNumbered(
  { sent, notePart }: Sending,
  title: string,
  parts: string[],
  sendOne: (title: string, text: string) => Promise<SendResult>,
): Promise<SendResult> {
  let receipt = sent.at(-1);
  for (const [index, text] of [...parts.entries()].slice(sent.length)) {
    const result = await sendOne(parts.length > 1 ? `${title} (${index + 1}/${parts.length})` : title, text);
    if (!result.receipt) return result;
    receipt = result.receipt;
    await notePart(receipt);
  }
  return receipt ? { receipt } : { failure: { kind: "final", error: "the message is blank" } };
}
