import type { Message } from "../queue/message.ts";
import { formatTime } from "../system/time.ts";
import type { Inbox } from "./channel.ts";

const ANSWERS = ["allow", "always", "deny", "answer"];

/** A press of a button. Its text comes from the presser's app, and need not be that of any button. */
export type Press = Pick<Message, "id" | "sender" | "conversation" | "text" | "group">;

/** Admits a press at once if it is an owner's answer to a question, and says whether it was. No other reaches an agent. */
export async function admitPress(inbox: Inbox, press: Press): Promise<boolean> {
  if (!ANSWERS.includes(inbox.commandIn(press) ?? "")) return false;
  await inbox.admit({ ...press, time: formatTime(Date.now()) });
  return true;
}
