import type { Outgoing, Receipt } from "../queue/message.ts";
import { noteInLog } from "../system/log.ts";
import type { Part, ProviderContext, Sender, Sending, SendResult } from "./channel.ts";
import { asTextOnly, documentText } from "./document.ts";

/** Marks the receipt of a document, so that a later attempt knows that its text did not go in its place. */
const ATTACHED = "attached:";

/** Sends the parts that no earlier attempt sent. The caller commits the last one's receipt, with the result. */
export async function sendParts<Settings>(
  sender: Sender<Settings>,
  context: ProviderContext<Settings>,
  sending: Sending,
  signal: AbortSignal,
): Promise<SendResult> {
  const { message, sent, notePart } = sending;
  const sendText = (text: Outgoing, shown: Receipt[]) =>
    sendRest(sender, context, { ...sending, message: text, sent: shown }, signal);
  const { document, ...withoutDocument } = message;
  if (!document || sender.attachesToPart) return sendText(message, sent);
  if (!sender.sendDocument) return sendText(asTextOnly(message), sent);

  // The document goes first, so that nobody is asked about what they have not been shown.
  if (sent[0]?.id.startsWith(ATTACHED)) return sendText(withoutDocument, sent.slice(1));
  if (sent.length === 0) {
    const result = await sender.sendDocument(context, message.conversation, document, signal);
    if (result.receipt) {
      await notePart({ ...result.receipt, id: ATTACHED + result.receipt.id });
      return sendText(withoutDocument, []);
    }
    if (result.failure.kind !== "final") return result;
    noteInLog(context.brain.root, `channel.${context.name}.send`, `a file went as text: ${result.failure.error}`);
  }
  return sendText({ ...withoutDocument, text: `${documentText(document)}\n\n${message.text}` }, sent);
}

async function sendRest<Settings>(
  sender: Sender<Settings>,
  context: ProviderContext<Settings>,
  { id, message, sent, notePart }: Sending,
  signal: AbortSignal,
): Promise<SendResult> {
  const texts = sender.split(message.text);
  const isQuestion = message.buttons !== undefined;
  let receipt = sent.at(-1);
  for (const [index, text] of [...texts.entries()].slice(sent.length)) {
    const isLast = index === texts.length - 1;
    const buttons = isLast ? message.buttons : undefined;
    const part = { ...message, text, buttons, isQuestion, delivery: id, number: index + 1, count: texts.length };
    const result = await sender.sendPart(context, part, signal);
    if (!result.receipt) return result;
    receipt = result.receipt;
    if (!isLast) await notePart(receipt);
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
