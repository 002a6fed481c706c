import { MAIN_SPACE } from "../../config/people.ts";
import { lastChangedIn } from "../../queue/changes.ts";
import type { Conversation } from "../../queue/chats.ts";
import { newestEntry, rememberMessage, rememberNote } from "../../queue/history.ts";
import { LOCAL } from "../../queue/jobs.ts";
import type { Message } from "../../queue/message.ts";
import { seeOnce } from "../../queue/seen.ts";
import type { Tx } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { formatTime } from "../../system/time.ts";
import { undoLastAnswer } from "../abilities/changes/commit.ts";
import type { Command } from "../intake/command.ts";
import { commandIn, commandsAt, replyToCommand } from "../intake/commands.ts";
import { assistantOf, type ChatMessage, whoAnswers } from "../intake/typed.ts";
import { commitDecision } from "./resolve.ts";
import type { Runtime } from "./runtime.ts";

// Commands, where an owner types them. The console has all of a channel's, and the terminal those of abilities.

type Typed = ChatMessage & { chatId: string; isConsole?: boolean };

const ALREADY_OBEYED = "That command had already arrived, and was obeyed once.";

function placeOf(runtime: Runtime, { id = newId(), text, chatId, assistant, isConsole }: Typed) {
  const answerer = whoAnswers(runtime, assistant ?? assistantOf(runtime, chatId));
  const time = formatTime(runtime.clock.now());
  const message = { id, sender: "owner", conversation: chatId, time, text };
  return { runtime, channel: LOCAL, message, controllers: [answerer], isConsole };
}

export function typedCommands(runtime: Runtime, chat: Omit<Typed, "text">): Command[] {
  return commandsAt(placeOf(runtime, { ...chat, text: "" }));
}

/** If the text is a command, gives what obeys it. In the console, an ability's command and its reply join the history. */
export function typedCommand(runtime: Runtime, typed: Typed) {
  if (!typed.isFromOwner || !typed.text.trimStart().startsWith("/")) return undefined;
  const place = placeOf(runtime, typed);
  const invocation = commandIn(place);
  if (!invocation) return undefined;
  const isKept = Boolean(typed.isConsole && invocation.command.needsAbility);
  const run = (tx: Tx) => replyToCommand({ ...place, tx, space: MAIN_SPACE, isOwner: true }, invocation);
  function obey(tx: Tx): string {
    if (typed.id && !seeOnce(tx, LOCAL, place.message, "command")) return ALREADY_OBEYED;
    return isKept ? obeyInHistory(tx, place.message, run) : run(tx);
  }
  return async (): Promise<{ reply: string; isKept: boolean }> => {
    const reply = await commitDecision(runtime, obey);
    await runtime.pendingWrites.apply();
    runtime.report({ event: "command", channel: LOCAL, command: invocation.command.name });
    return { reply, isKept };
  };
}

/** Takes back what this job's answer changed, as `/undo` would, unless another answer has come since. */
export async function undoAnswer(runtime: Runtime, where: Conversation, job: string): Promise<string> {
  const reply = await commitDecision(runtime, (tx) => {
    if (lastChangedIn(tx, where) !== job)
      throw new Failure("only the last answer's changes can be undone, and only once");
    return undoLastAnswer(tx, runtime, where);
  });
  await runtime.pendingWrites.apply();
  return reply;
}

function obeyInHistory(tx: Tx, message: Message, obey: (tx: Tx) => string): string {
  const position = rememberMessage(tx, LOCAL, message);
  const text = obey(tx);
  // `/undo` adds its own reply.
  if (newestEntry(tx) === position) rememberNote(tx, { ...message, channel: LOCAL }, text, { position });
  return text;
}
