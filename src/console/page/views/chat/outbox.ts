import type { Sent } from "../../../routes/chat.ts";
import { refresh } from "../../data/replies.ts";
import { request, Unreachable, WrongToken } from "../../data/request.ts";
import { sharedValue } from "../../data/shared-value.ts";
import { randomHex } from "../../random.ts";
import { messageOf } from "../../words.ts";
import { asUpload, putBack, type SentFile } from "../files/draft-files.ts";

// A message stays here from Enter until its chat shows it. Its id makes it count once, however often it is sent.

export interface Message {
  chat: string;
  assistant?: string;
  text: string;
  files: SentFile[];
}

export interface Outgoing extends Message {
  id: string;
  /** An `answered` one is a command, whose reply only this tab has. */
  state: "sending" | "waiting" | "refused" | "accepted" | "answered";
  /** The reply, or the reason for the refusal. */
  words?: string;
}

const STORED_AS = "outbox";
const TRY_AGAIN = 1000;

export const outbox = sharedValue<Outgoing[]>(JSON.parse(sessionStorage.getItem(STORED_AS) ?? "[]"));

function save(messages: Outgoing[]): void {
  outbox.set(messages);
  sessionStorage.setItem(STORED_AS, JSON.stringify(messages));
}

const amend = (id: string, changes: Partial<Outgoing>) =>
  save(outbox.get().map((one) => (one.id === id ? { ...one, ...changes } : one)));

export const discard = (id: string) => save(outbox.get().filter((one) => one.id !== id));

/** The name under which what is typed in a chat is kept. */
export const draftOf = (chat: string) => `chat ${chat}`;

const isUnsent = ({ state }: Outgoing) => state === "sending" || state === "waiting";

export function send(message: Message): void {
  const others = outbox.get().filter(({ chat, state }) => chat !== message.chat || state !== "answered");
  save([...others, { ...message, id: randomHex(32), state: "sending" }]);
  sendInOrder();
}

let sending = Promise.resolve();
let retry: ReturnType<typeof setTimeout> | undefined;

function sendInOrder(): void {
  sending = sending.then(async () => {
    for (const message of outbox.get().filter(isUnsent)) if (!(await deliver(message))) return;
  });
}

/** False when watch cannot be reached. */
async function deliver({ state: _state, words: _words, files, ...message }: Outgoing): Promise<boolean> {
  try {
    const { job, reply } = await request<Sent>("chat", { ...message, files: files.map(asUpload) });
    // A command takes no files.
    if (job === null) putBack(draftOf(message.chat), files);
    const state = reply === undefined ? "accepted" : "answered";
    amend(message.id, { state, words: reply, files: job === null ? [] : files });
    void refresh().then(() => reply === undefined && discard(message.id));
  } catch (error) {
    if (error instanceof Unreachable || error instanceof WrongToken) {
      save(outbox.get().map((one) => (isUnsent(one) ? { ...one, state: "waiting" } : one)));
      clearTimeout(retry);
      retry = setTimeout(sendInOrder, TRY_AGAIN);
      return false;
    }
    amend(message.id, { state: "refused", words: messageOf(error) });
  }
  return true;
}

save(outbox.get().filter(({ state }) => state !== "accepted"));
sendInOrder();
addEventListener("beforeunload", (event) => {
  if (outbox.get().some((one) => isUnsent(one) || one.state === "refused")) event.preventDefault();
});
