import { createChat } from "./chat.js";
import { until } from "./wait.js";

export const OWNERS = ["chat:owner"];
export const HOUR = 3600;

/** Lets a test talk through a provider: `ask` writes a message, and gives the text of the first reply to it. */
export function conversing(provider) {
  const repliesTo = ({ id }) => provider.sent().filter(({ reply_to }) => reply_to === id);
  const replyTo = async (message, count = 1) => (await until(() => repliesTo(message)[count - 1])).text;
  return { repliesTo, replyTo, ask: (text, fields) => replyTo(provider.say(text, fields)) };
}

/** A chat whose assistant has `control`, and whose owner is `owner`. Its clock starts at noon UTC on a Monday. */
export function createControlled({ assistant, ...rest } = {}) {
  const chat = createChat({ owners: OWNERS, assistant: { control: true, ...assistant }, ...rest });
  chat.brain.setClock("2027-03-01T12:00:00Z");
  return { ...chat, ...conversing(chat.provider) };
}

/** The same with `reminders`, and a harness that keeps its prompt, counts its starts and prints what `replies` set. */
export function createReminding({ assistant, ...rest } = {}) {
  const command = ["sh", "-c", "cat >prompt.txt; echo 1 >>starts.jsonl; cat reply.json"];
  const chat = createControlled({
    assistant: { reminders: true, command, reply: { path: "" }, ...assistant },
    ...rest,
  });
  const { brain } = chat;
  return {
    ...chat,
    replies: (members) =>
      brain.write("reply.json", JSON.stringify({ say: "Will do.", wake: null, remind: [], unremind: [], ...members })),
    starts: () => brain.lines("starts.jsonl").length,
    context: () => JSON.parse(/\{.*\}/s.exec(brain.read("prompt.txt"))[0]),
    reminded: () => chat.provider.sent().filter(({ text }) => text.startsWith("Reminder")),
  };
}
