import type { Outgoing, OutgoingFile, Receipt } from "../queue/message.ts";
import { noteInLog } from "../system/log.ts";
import { shorten } from "../system/text.ts";
import type { Part, ProviderContext, Sender, Sending, SendResult } from "./channel.ts";
import { asTextOnly, documentText, documentUpload } from "./document.ts";
import { notAttached, textWithNames, uploadOf } from "./files.ts";
import { paragraphs } from "./text.ts";

/** Marks the receipt of a document, so that a later attempt knows that its text did not go in its place. */
const ATTACHED = "attached:";
/** Up to this, a caption fits in one message with the note that stands for a refused file. */
const LONGEST_CAPTION = 500;
const LONGEST_REFUSAL = 200;

/** Shows one message. */
type Step = (key: string) => Promise<SendResult>;

/** One attempt at a delivery through a provider. */
interface Attempt<Settings> extends Sending {
  sender: Sender<Settings>;
  context: ProviderContext<Settings>;
  signal: AbortSignal;
}

/** Sends the parts that no earlier attempt sent. The caller commits the last one's receipt, with the result. */
export async function sendParts<Settings>(
  sender: Sender<Settings>,
  context: ProviderContext<Settings>,
  sending: Sending,
  signal: AbortSignal,
): Promise<SendResult> {
  const attempt = { ...sending, sender, context, signal };
  const { message, sent, notePart } = sending;
  const sendRest = (rest: Outgoing, shown: Receipt[]) => takeSteps(stepsOf(attempt, rest), shown, sending);
  if (sender.attachesToPart) return sendAsOne(attempt);
  const { document, ...withoutDocument } = message;
  if (!sender.sendFile || (document && sender.dropsFiles))
    return sendRest(asTextOnly(context.brain.stateDir, message), sent);
  if (!document) return sendRest(message, sent);

  // The document goes first, so that nobody is asked about what they have not been shown.
  if (sent[0]?.id.startsWith(ATTACHED)) return sendRest(withoutDocument, sent.slice(1));
  if (sent.length === 0) {
    const key = `${sending.id} document`;
    const result = await sender.sendFile(context, message.conversation, documentUpload(document), signal, key);
    if (result.receipt) {
      await notePart({ ...result.receipt, id: ATTACHED + result.receipt.id });
      return sendRest(withoutDocument, []);
    }
    if (result.failure.kind !== "final") return result;
    noteInLog(context.brain.root, `channel.${context.name}.send`, `a file went as text: ${result.failure.error}`);
  }
  return sendRest({ ...withoutDocument, text: `${documentText(document)}\n\n${message.text}` }, sent);
}

async function takeSteps(steps: Step[], sent: Receipt[], { id, notePart }: Sending): Promise<SendResult> {
  let receipt = sent.at(-1);
  for (const step of steps.slice(sent.length)) {
    const result = await step(`${id} ${steps.indexOf(step)}`);
    if (!result.receipt) return result;
    receipt = result.receipt;
    if (step !== steps.at(-1)) await notePart(receipt);
  }
  return receipt ? { receipt } : { failure: { kind: "final", error: "the message is blank" } };
}

/** The same on every attempt: the text, and then each file. */
function stepsOf<Settings>(attempt: Attempt<Settings>, { text, files = [] }: Outgoing): Step[] {
  return [...textSteps(attempt, text), ...files.flatMap((file) => fileSteps(attempt, file))];
}

function textSteps<Settings>(attempt: Attempt<Settings>, whole: string): Step[] {
  const texts = attempt.sender.split(whole);
  return texts.map((text, index) => (key) => sendText(attempt, { text, key, number: index + 1, count: texts.length }));
}

/** A caption that cannot stand with its file follows it. */
function fileSteps<Settings>(attempt: Attempt<Settings>, file: OutgoingFile): Step[] {
  const { caption, ...bare } = file;
  const isTogether = !caption || (attempt.sender.takesCaptions && caption.length <= LONGEST_CAPTION);
  if (isTogether) return [(key) => sendFile(attempt, file, key)];
  return [(key) => sendFile(attempt, bare, key), ...textSteps(attempt, caption)];
}

/** Where the provider refuses it, the chat is told why, and where the file is. */
async function sendFile<Settings>(attempt: Attempt<Settings>, file: OutgoingFile, key: string): Promise<SendResult> {
  const { sender, context, message, signal } = attempt;
  const { stateDir } = context.brain;
  const upload = uploadOf(stateDir, file);
  const captioned = upload && { ...upload, caption: file.caption };
  const result = captioned && (await sender.sendFile?.(context, message.conversation, captioned, signal, key));
  if (result && (result.receipt || result.failure.kind !== "final")) return result;
  const why = shorten(result?.failure.error ?? "", LONGEST_REFUSAL);
  return sendText(attempt, { text: notAttached(stateDir, file, why), key });
}

/** One message with all of it attached. If that is refused, the text goes without the files. */
async function sendAsOne<Settings>(attempt: Attempt<Settings>): Promise<SendResult> {
  const { text, document, files = [] } = attempt.message;
  const { stateDir } = attempt.context.brain;
  if (files.length === 0) return sendText(attempt, { text, uploads: document && [documentUpload(document)] });
  const uploads = files.flatMap((file) => uploadOf(stateDir, file) ?? []);
  const isWhole = uploads.length === files.length;
  const result = isWhole ? await sendText(attempt, { text: textWithNames(attempt.message), uploads }) : undefined;
  if (result && (result.receipt || result.failure.kind !== "final")) return result;
  const why = result?.failure.error ?? "another file of this answer is missing";
  return sendText(attempt, { text: paragraphs([text, ...files.map((file) => notAttached(stateDir, file, why))]) });
}

function sendText<Settings>(
  { sender, context, id, message, signal }: Attempt<Settings>,
  { key = id, number = 1, count = 1, ...content }: Pick<Part, "text"> & Partial<Part>,
): Promise<SendResult> {
  const { conversation, reply_to } = message;
  const isQuestion = message.buttons !== undefined;
  const buttons = number === count ? message.buttons : undefined;
  const part = { ...content, conversation, reply_to, buttons, isQuestion, delivery: id, key, number, count };
  return sender.sendPart(context, part, signal);
}

/** For notifications, which pile up in any order. */
export function numberedTitle(title: string, { number, count }: Part): string {
  return count > 1 ? `${title} (${number}/${count})` : title;
}

/** A post names no conversation, and goes to `default` or else to the first allowed sender. */
export function destinationOf(conversation: string, settings: { default?: string; allow: string[] }): string {
  return conversation || settings.default || settings.allow[0] || "";
}
