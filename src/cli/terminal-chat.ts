import { wholeHistory } from "../queue/history.ts";
import { unfinishedIn } from "../queue/job-queries.ts";
import { type Job, LOCAL } from "../queue/jobs.ts";
import { needsPerson } from "../queue/states.ts";
import { isOwnersTerminal } from "../runtime/abilities/learning/lessons.ts";
import { assistantOf, typedMessage, whoAnswers, whyUnanswered } from "../runtime/intake/typed.ts";
import { newChatId } from "../runtime/jobs/local-message.ts";
import { runRow } from "../runtime/reports/rows.ts";
import { stopCancelled } from "../runtime/runs/attempt.ts";
import { Caller } from "../runtime/service/caller.ts";
import { cancel, retry } from "../runtime/service/resolve.ts";
import { describe, Failure } from "../system/failure.ts";
import { printable } from "../system/text.ts";
import { openForRun, runtimeOptions } from "./context.ts";
import { dim, MessageEditor } from "./message-editor.ts";
import type { GlobalOptions } from "./output.ts";

const HELP = `Enter    sends; end a line with \\ to go on in the next
Ctrl-C   stops the run, or clears what you typed
Ctrl-D   leaves, as /exit does
/new     starts another chat
/retry   tries a failed run again
/skip    gives it up`;
const REMEDY = "/retry tries again, and /skip gives up.";
const SHOWN_ON_RESUMING = 6;

type Options = GlobalOptions & { chat?: string; assistant?: string };

export async function chatOnTerminal(options: Options): Promise<void> {
  const caller = new Caller(runtimeOptions(options, openForRun), { isImpatient: true });
  await new TerminalChat(caller, options).run();
}

class TerminalChat {
  readonly #caller: Caller;
  readonly #assistant: string | undefined;
  readonly #editor: MessageEditor;
  #chatId: string;
  #runningJob: string | undefined;
  #wasAskedToLeave = false;

  readonly #commands = new Map<string, () => unknown>([
    ["/help", () => this.#note(HELP)],
    ["/new", () => this.#enter(newChatId())],
    ["/retry", () => this.#resolve(retry)],
    ["/skip", () => this.#resolve(cancel, "Skipped.")],
    ["/exit", () => this.#editor.close()],
  ]);

  constructor(caller: Caller, { chat = newChatId(), assistant }: Options) {
    this.#caller = caller;
    this.#chatId = chat;
    this.#assistant = assistant ?? assistantOf(caller.runtime, chat);
    whoAnswers(caller.runtime, this.#assistant);
    this.#editor = new MessageEditor(caller.runtime.stopping, () => this.#interrupt());
  }

  async run(): Promise<void> {
    this.#enter(this.#chatId);
    for await (const text of this.#editor.messages()) {
      this.#wasAskedToLeave = false;
      const command = this.#commands.get(text) ?? (() => this.#send(text));
      try {
        await command();
      } catch (error) {
        this.#note(describe(error));
      }
    }
    if (this.#history().length > 0) this.#note(`To go on later: bf chat ${this.#chatId}`);
  }

  #enter(chatId: string): void {
    this.#chatId = chatId;
    const history = this.#history();
    const partner = this.#assistant ? ` with ${this.#assistant}` : "";
    this.#note(`${history.length > 0 ? "Chat" : "New chat"} ${chatId}${partner}. /help lists the keys; Ctrl-D leaves.`);
    const recent = history
      .slice(-SHOWN_ON_RESUMING)
      .map(({ role, text }) => (role === "user" ? `> ${text}` : `${text}\n`));
    if (recent.length > 0) this.#editor.show(printable(recent.join("\n").trimEnd()));
    const stuck = this.#stuckJob();
    if (stuck) this.#showOutcome(stuck);
  }

  #interrupt(): void {
    if (this.#runningJob) return void this.#stop(this.#runningJob);
    if (this.#editor.discard()) return;
    // One Ctrl-C too many, meant for a run that had just ended, should not end the chat.
    if (this.#wasAskedToLeave) this.#editor.close();
    else this.#note("Ctrl-C again leaves.");
    this.#wasAskedToLeave = true;
  }

  async #stop(id: string): Promise<void> {
    const { runtime } = this.#caller;
    // It may have ended this very moment, and then its answer is shown.
    await cancel(runtime, id).catch(() => {});
    stopCancelled(runtime);
  }

  async #send(text: string): Promise<void> {
    const message = { text, chatId: this.#chatId, assistant: this.#assistant, isFromOwner: isOwnersTerminal() };
    const job = await this.#caller.submit(typedMessage(this.#caller.runtime, message));
    await this.#follow(job);
  }

  /** Decides about the run that failed, then answers the messages that waited behind it. */
  async #resolve(decide: typeof retry, confirmation?: string): Promise<void> {
    const stuck = this.#stuckJob();
    if (!stuck) throw new Failure("No run of this chat has failed.");
    await decide(this.#caller.runtime, stuck.id);
    if (confirmation) this.#note(confirmation);
    for (const job of this.#unfinished().filter(({ state }) => state === "queued")) await this.#follow(job);
  }

  async #follow({ id }: Job): Promise<void> {
    this.#runningJob = id;
    const job = await this.#editor.whileBusy(this.#caller.settled(id));
    this.#runningJob = undefined;
    this.#showOutcome(job);
  }

  #showOutcome(job: Job): void {
    const { runtime } = this.#caller;
    if (job.state === "done") this.#editor.show(printable(runRow(runtime.store, job.id).text ?? ""));
    else if (job.state === "cancelled") this.#note("Stopped.");
    else this.#note(`No answer: ${whyUnanswered(runtime, job)}\n${REMEDY}`);
  }

  #note(text: string): void {
    this.#editor.show(dim(text));
  }

  #history() {
    return wholeHistory(this.#caller.runtime.store, { channel: LOCAL, conversation: this.#chatId });
  }

  #unfinished(): Job[] {
    return unfinishedIn(this.#caller.runtime.store, { channel: LOCAL, conversation: this.#chatId });
  }

  /** The latest, since earlier ones that failed before their harness started hold nothing up. */
  #stuckJob(): Job | undefined {
    return this.#unfinished().findLast((job) => needsPerson(job) || job.due > 0);
  }
}
