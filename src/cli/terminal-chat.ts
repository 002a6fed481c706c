import { createInterface, type Interface } from "node:readline";
import { styleText } from "node:util";
import { selectChats } from "../queue/chats.ts";
import { wholeHistory } from "../queue/history.ts";
import { type Job, LOCAL, selectJobs } from "../queue/jobs.ts";
import { needsPerson } from "../queue/states.ts";
import { stopCancelled } from "../runtime/attempt.ts";
import { Caller } from "../runtime/caller.ts";
import { typedMessage, whoAnswers, whyUnanswered } from "../runtime/chat.ts";
import { isOwnersTerminal } from "../runtime/learning.ts";
import { newChatId } from "../runtime/local-chat.ts";
import { cancel, retry } from "../runtime/resolve.ts";
import { runRow } from "../runtime/rows.ts";
import { describe, Failure } from "../system/failure.ts";
import { printable } from "../system/text.ts";
import { runtimeOptions } from "./context.ts";
import { type GlobalOptions, say } from "./output.ts";

const HELP = "Ctrl-C stops a run, and Ctrl-D leaves. /new starts over; /retry and /skip resolve a run that failed.";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\x1b[2K";
const SHOWN_ON_RESUMING = 6;
// Pasted lines arrive together, and are one message.
const PASTE_GAP = 20;

type Options = GlobalOptions & { chat?: string; assistant?: string };

const dim = (text: string) => (process.env.NO_COLOR ? printable(text) : styleText("dim", printable(text)));
const note = (text: string) => process.stdout.write(`${dim(text)}\n\n`);

export async function chatOnTerminal(options: Options): Promise<void> {
  const caller = new Caller(runtimeOptions(options), { isImpatient: true });
  await new TerminalChat(caller, options).run();
}

class TerminalChat {
  readonly #caller: Caller;
  readonly #assistant: string | undefined;
  #chatId: string;
  #current: string | undefined;

  constructor(caller: Caller, { chat, assistant }: Options) {
    const [known] = selectChats(caller.runtime.queue, "WHERE channel = ? AND conversation = ?", LOCAL, chat ?? "");
    const earlier = known?.agent && caller.runtime.config().assistants.has(known.agent) ? known.agent : undefined;
    this.#caller = caller;
    this.#chatId = chat ?? newChatId();
    this.#assistant = assistant ?? earlier;
    whoAnswers(caller.runtime, this.#assistant);
  }

  async run(): Promise<void> {
    const { queue, stopping } = this.#caller.runtime;
    note(`Chat ${this.#chatId}. ${HELP}`);
    for (const { role, text } of wholeHistory(queue, { channel: LOCAL, conversation: this.#chatId }).slice(
      -SHOWN_ON_RESUMING,
    )) {
      say(role === "user" ? `> ${text}` : `${text}\n`);
    }
    const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: "> ", signal: stopping });
    terminal.on("SIGINT", () => this.#interrupt(terminal));
    for await (const text of messagesTypedIn(terminal)) {
      await this.#obey(text).catch((error) => note(describe(error)));
    }
    note(`\nTo go on later: bf chat ${this.#chatId}`);
  }

  #interrupt(terminal: Interface): void {
    const { runtime } = this.#caller;
    if (this.#current)
      void cancel(runtime, this.#current).then(
        () => stopCancelled(runtime),
        () => {},
      );
    else if (terminal.line) for (const name of ["e", "u"]) terminal.write(null, { ctrl: true, name });
    else terminal.close();
  }

  async #obey(text: string): Promise<void> {
    const { runtime } = this.#caller;
    if (text === "/help") return void note(HELP);
    if (text === "/new") {
      this.#chatId = newChatId();
      return void note(`Chat ${this.#chatId}.`);
    }
    if (text === "/retry" || text === "/skip") await (text === "/retry" ? retry : cancel)(runtime, this.#stuckJob().id);
    else {
      const message = { text, chatId: this.#chatId, assistant: this.#assistant, isFromOwner: isOwnersTerminal() };
      return this.#follow((await this.#caller.submit(typedMessage(runtime, message))).id);
    }
    for (const { id } of this.#unfinished().filter(({ state }) => state === "queued")) await this.#follow(id);
  }

  #unfinished(): Job[] {
    const clause =
      "WHERE finished IS NULL AND request ->> 'channel' = ? AND request ->> '$.message.conversation' = ? ORDER BY seq";
    return selectJobs(this.#caller.runtime.queue, clause, LOCAL, this.#chatId);
  }

  #stuckJob(): Job {
    const job = this.#unfinished().find((one) => needsPerson(one) || one.due > 0);
    if (!job) throw new Failure("No run of this chat has failed.");
    return job;
  }

  async #follow(id: string): Promise<void> {
    const { runtime } = this.#caller;
    this.#current = id;
    const job = await whileSpinning(this.#caller.settled(id));
    this.#current = undefined;
    if (job.state === "done") say(`${runRow(runtime.queue, id).text}\n`);
    else
      note(
        job.state === "cancelled"
          ? "Stopped."
          : `No answer: ${whyUnanswered(runtime, job)}\n/retry tries again, and /skip gives up.`,
      );
  }
}

async function* messagesTypedIn(terminal: Interface): AsyncGenerator<string> {
  const lines: string[] = [];
  let isClosed = false;
  let wake = () => {};
  terminal.on("line", (line) => {
    lines.push(line);
    setTimeout(() => wake(), PASTE_GAP);
  });
  terminal.on("close", () => {
    isClosed = true;
    wake();
  });
  while (!isClosed) {
    if (lines.length === 0) {
      terminal.prompt(true);
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    const text = lines.splice(0).join("\n").trim();
    if (text) yield text;
  }
}

async function whileSpinning<T>(work: Promise<T>): Promise<T> {
  const start = performance.now();
  const draw = () => {
    const ms = performance.now() - start;
    process.stdout.write(
      ERASE_LINE + dim(`${SPINNER[Math.floor(ms / 100) % SPINNER.length]} working, ${Math.floor(ms / 1000)} s`),
    );
  };
  const timer = setInterval(draw, 100);
  return work.finally(() => {
    clearInterval(timer);
    process.stdout.write(ERASE_LINE);
  });
}
