import { findChatById, listChats } from "../../queue/chats.ts";
import { wholeHistory } from "../../queue/history.ts";
import { LOCAL } from "../../queue/jobs.ts";
import { isOwnersTerminal } from "../../runtime/abilities/learning/lessons.ts";
import { typedMessage, whyUnanswered } from "../../runtime/intake/typed.ts";
import { newChatId } from "../../runtime/jobs/local-message.ts";
import { runRow } from "../../runtime/reports/rows.ts";
import { Caller } from "../../runtime/service/caller.ts";
import { typedCommand } from "../../runtime/service/typed-commands.ts";
import { Failure, UsageFailure } from "../../system/failure.ts";
import { openForRun, openRuntime, runtimeOptions } from "../context.ts";
import { fail, type GlobalOptions, localTime, paragraphs, print, table } from "../output.ts";
import { readStdin } from "../stdin.ts";

interface ChatOptions extends GlobalOptions {
  chat?: string;
  assistant?: string;
  stdin?: boolean;
  list?: boolean;
  limit: number;
}

export async function chat(id: string | undefined, given: ChatOptions) {
  const options = { ...given, chat: id ?? given.chat };
  if (options.list) return options.chat === undefined ? showChats(options) : showChat(options.chat, options);
  if (options.stdin) return sendOne(options);
  if (!process.stdin.isTTY) throw new UsageFailure("there is no terminal to chat on; add --stdin to send one message");
  await (await import("../chat/terminal-chat.ts")).chatOnTerminal(options);
}

async function sendOne(options: ChatOptions): Promise<void> {
  const text = (await readStdin()).replace(/\r?\n$/, "");
  const caller = new Caller(runtimeOptions(options, openForRun), { isImpatient: true });
  const { runtime } = caller;
  const { chat: chatId = newChatId(), assistant } = options;
  const message = { text, chatId, assistant, isFromOwner: isOwnersTerminal() };
  const obey = typedCommand(runtime, message);
  if (obey) return showCommandReply(options, chatId, (await obey()).reply);
  const job = await caller.settled((await caller.submit(typedMessage(runtime, message))).id);
  const error = job.state === "done" ? null : whyUnanswered(runtime, job);
  const { text: reply, question } = runRow(runtime.store, job.id);
  const result = {
    chat: job.request.message?.conversation,
    job: job.id,
    agent: job.agent,
    text: reply,
    state: job.state,
    error,
    question,
  };
  print(options, result, () => result.text ?? "");
  if (error) fail(`${error}${job.state === "queued" ? "; the message waits for bf watch or bf update" : ""}`);
}

function showCommandReply(options: ChatOptions, chat: string, text: string): void {
  print(options, { chat, job: null, agent: null, text, state: "done", error: null }, () => text);
}

function showChats(options: ChatOptions): void {
  const chats = listChats(openRuntime(options).store, options.limit);
  const rows = chats.map(({ chat, channel, agent, updated, title }) => [
    chat,
    channel === LOCAL ? "" : channel,
    agent ?? "",
    localTime(updated),
    title,
  ]);
  print(options, { chats }, () =>
    rows.length > 0 ? table([["CHAT", "CHANNEL", "AGENT", "UPDATED", ""], ...rows]) : "There is no chat yet.",
  );
}

function showChat(id: string, options: ChatOptions): void {
  const { store } = openRuntime(options);
  const found = findChatById(store, id);
  if (!found) throw new Failure(`there is no chat ${id}; bf chat --list shows them`);
  const messages = wholeHistory(store, { channel: found.channel, conversation: id });
  const entries = messages.map(({ sender, time, text }) => `${sender}, ${localTime(time)}:\n${text}`);
  print(options, { ...found, messages }, () => paragraphs(...entries));
}
