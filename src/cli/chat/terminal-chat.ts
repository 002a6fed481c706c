import { setMaxListeners } from "node:events";
import { type Agent, CHAT } from "../../config/agent.ts";
import type { TurnEvent } from "../../harnesses/harness.ts";
import { wholeHistory } from "../../queue/history.ts";
import { unfinishedIn } from "../../queue/job-queries.ts";
import { type Job, LOCAL } from "../../queue/jobs.ts";
import { currentQuestion } from "../../queue/questions.ts";
import { needsPerson } from "../../queue/states.ts";
import { isOwnersTerminal } from "../../runtime/abilities/learning/lessons.ts";
import { asksQuestions } from "../../runtime/intake/question-commands.ts";
import { assistantOf, typedMessage, whoAnswers } from "../../runtime/intake/typed.ts";
import type { RuntimeEvent } from "../../runtime/jobs/events.ts";
import { chooseModel, liveAgentIn } from "../../runtime/jobs/live-chat.ts";
import { newChatId } from "../../runtime/jobs/local-message.ts";
import { stopCancelled } from "../../runtime/runs/attempt.ts";
import { Caller } from "../../runtime/service/caller.ts";
import { cancel, retry } from "../../runtime/service/resolve.ts";
import { typedCommand, typedCommands } from "../../runtime/service/typed-commands.ts";
import { describe, Failure } from "../../system/failure.ts";
import { printable } from "../../system/text.ts";
import { openForRun, runtimeOptions } from "../context.ts";
import { type GlobalOptions, isForPeople } from "../output.ts";
import { dim } from "../style.ts";
import { MessageEditor } from "./message-editor.ts";
import { QuestionPrompt } from "./question-prompt.ts";
import { RunDisplay } from "./run-display.ts";

const HELP = `Enter    sends; end a line with \\ to go on in the next
Ctrl-C   stops the run, or clears what you typed
Ctrl-D   leaves, as /exit does
/new     starts another chat
/retry   tries a failed run again
/skip    gives it up`;
const LIVE_HELP = `
/stop    stops the run, as Ctrl-C does
/model   shows this chat's model; /model NAME changes it, and /model default goes back`;
const QUESTION_HELP = `
/allow   allows the call that I ask about, as y does; /always is a, and /deny is n
/grants  lists what is always allowed; /grants revoke ID takes one back`;
const MODEL_COMMAND = /^\/model(?:[ \t]+(.+))?$/;
const LONE_COMMAND = /^\/\w+$/;
/** These wait for a live turn to end. */
const BETWEEN_RUNS = ["/new", "/retry", "/skip"];
const SHOWN_ON_RESUMING = 6;
const REVIEW_EVERY_MS = 200;

type Options = GlobalOptions & { chat?: string; assistant?: string };

export async function chatOnTerminal(options: Options): Promise<void> {
  await new TerminalChat(options).run();
}

class TerminalChat {
  readonly #caller: Caller;
  readonly #assistant: string | undefined;
  readonly #editor: MessageEditor;
  readonly #runs: RunDisplay;
  readonly #questions: QuestionPrompt;
  /** Parks a run whose question the person leaves open. */
  readonly #leaving = new AbortController();
  #chatId: string;
  #wasAskedToLeave = false;

  readonly #commands = new Map<string, () => unknown>([
    ["/help", () => this.#help()],
    ["/new", () => this.#enter(newChatId())],
    ["/retry", () => this.#resolve(retry)],
    ["/skip", () => this.#resolve(cancel, "Skipped.")],
    ["/exit", () => this.#editor.close()],
  ]);

  constructor(options: Options) {
    const { chat = newChatId(), assistant } = options;
    const canRedraw = isForPeople(options) && process.env.TERM !== "dumb";
    const showTurn = canRedraw ? (job: Job, event: TurnEvent) => this.#runs.showEvent(job, event) : undefined;
    const usual = runtimeOptions(options, openForRun);
    const report = (event: RuntimeEvent) => {
      if (event.event !== "question") usual.report(event);
      if (event.event === "job") this.#runs.showEnd(event.job);
    };
    const stopping = AbortSignal.any([usual.stopping, this.#leaving.signal]);
    setMaxListeners(0, stopping);
    const caller = new Caller({ ...usual, stopping, report, showTurn }, { isImpatient: true, isInteractive: true });
    this.#caller = caller;
    this.#chatId = chat;
    const answerer = whoAnswers(caller.runtime, assistant ?? assistantOf(caller.runtime, chat));
    this.#assistant = answerer === CHAT ? undefined : answerer;
    this.#editor = new MessageEditor(stopping, {
      onInterrupt: () => this.#interrupt(),
      takeAtOnce: (text) => this.#takeAtOnce(text),
    });
    this.#runs = new RunDisplay(caller.runtime, this.#editor);
    this.#questions = new QuestionPrompt(caller.runtime, this.#editor);
  }

  async run(): Promise<void> {
    this.#enter(this.#chatId);
    const reviewing = setInterval(() => this.#reviewQuestions(), REVIEW_EVERY_MS);
    for await (const text of this.#editor.messages()) {
      this.#wasAskedToLeave = false;
      await this.#attempt(() => this.#take(text));
    }
    await this.#runs.finished();
    clearInterval(reviewing);
    await this.#caller.runtime.harness.close();
    if (this.#history().length > 0) this.#note(`To go on later: bf chat ${this.#chatId}`);
  }

  #reviewQuestions(): void {
    try {
      this.#questions.review(this.#runs.current ? this.#unfinished() : []);
    } catch {
      // The caller reports a queue that cannot be read.
    }
    if (this.#editor.isClosed && this.#questions.shown) this.#leaving.abort();
  }

  /** A run that waits for an answer would never let a line have its turn. What was typed before it asked is no answer. */
  #takeAtOnce(text: string): boolean {
    const action = this.#actionOnQuestion(text);
    if (action) void this.#attempt(action);
    const question = this.#questions.shown;
    // A live agent's message denies the call in the commit that admits it.
    if (!action && question && !this.#liveAgent()) {
      void this.#attempt(() => this.#questions.answer(question.id, { kind: "deny" }));
    }
    return action !== undefined;
  }

  #actionOnQuestion(text: string): (() => unknown) | undefined {
    const command = this.#questions.commandIn(text);
    if (command || !this.#questions.shown) return command;
    if (BETWEEN_RUNS.includes(text)) return () => this.#note("Answer the question first, or stop its run with Ctrl-C.");
    if (text === "/stop") return () => this.#stop();
    const usual = this.#commandIn(text);
    if (usual) return usual;
    // A mistyped command, or one that only a channel has, is meant as neither a no nor an answer.
    if (LONE_COMMAND.test(text)) return () => this.#note(`There is no ${text} here, so the question is still open.`);
    return this.#questions.answerIn(text);
  }

  async #attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.#note(describe(error));
    }
  }

  #help(): void {
    const { runtime } = this.#caller;
    const ofAbilities = typedCommands(runtime, this.#chat()).map(
      ({ name, usage = name, help }) => `\n/${usage.padEnd(7)} ${help}`,
    );
    const parts = [HELP, this.#liveAgent() && LIVE_HELP, asksQuestions(runtime) && QUESTION_HELP, ...ofAbilities];
    this.#note(parts.filter(Boolean).join(""));
  }

  /** Where a live agent answers, a line is taken at once, so that it steers the turn. */
  async #take(text: string): Promise<void> {
    if (!this.#liveAgent() || BETWEEN_RUNS.includes(text)) await this.#runs.finished();
    const command = this.#commandIn(text);
    await (command ? command() : this.#send(text));
  }

  #commandIn(text: string): (() => unknown) | undefined {
    const liveAgent = this.#liveAgent();
    return this.#commands.get(text) ?? (liveAgent && this.#liveCommand(text, liveAgent)) ?? this.#abilityCommand(text);
  }

  #abilityCommand(text: string): (() => unknown) | undefined {
    const obey = typedCommand(this.#caller.runtime, { ...this.#chat(), text });
    return obey && (async () => this.#editor.show(printable((await obey()).reply)));
  }

  #liveCommand(text: string, agent: Agent): (() => unknown) | undefined {
    if (text === "/stop") return () => this.#stop();
    const [isModel, words = ""] = MODEL_COMMAND.exec(text) ?? [];
    return isModel ? () => this.#chooseModel(agent, words) : undefined;
  }

  async #chooseModel(agent: Agent, words: string): Promise<void> {
    const { store } = this.#caller.runtime;
    const reply = store.commit((tx) => chooseModel(tx, agent, this.#place(), words));
    await store.durable();
    this.#note(reply);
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
    const unfinished = this.#unfinished();
    const standsAtQuestion = unfinished.some(({ id }) => currentQuestion(this.#caller.runtime.store, id));
    if (standsAtQuestion) for (const job of unfinished) this.#follow(job);
    else if (stuck) this.#runs.showOutcome(stuck);
  }

  #interrupt(): void {
    if (this.#runs.current) return void this.#stop();
    if (this.#editor.discard()) return;
    // One Ctrl-C too many, meant for a run that had just ended, should not end the chat.
    if (this.#wasAskedToLeave) this.#editor.close();
    else this.#note("Ctrl-C again leaves.");
    this.#wasAskedToLeave = true;
  }

  async #stop(): Promise<void> {
    const { runtime } = this.#caller;
    const id = this.#runs.current;
    if (!id) throw new Failure("Nothing is running here.");
    // It may have ended this very moment, and then its answer is shown.
    await cancel(runtime, id).catch(() => {});
    stopCancelled(runtime);
  }

  async #send(text: string): Promise<void> {
    const job = await this.#caller.submit(typedMessage(this.#caller.runtime, { ...this.#chat(), text }));
    this.#follow(job);
  }

  /** Decides about the run that failed, then answers the messages that waited behind it. */
  async #resolve(decide: typeof retry, confirmation?: string): Promise<void> {
    const stuck = this.#stuckJob();
    if (!stuck) throw new Failure("No run of this chat has failed.");
    await decide(this.#caller.runtime, stuck.id);
    if (confirmation) this.#note(confirmation);
    for (const job of this.#unfinished().filter(({ state }) => state === "queued")) this.#follow(job);
  }

  #follow({ id }: Job): void {
    this.#runs.add(id, this.#caller.settled(id));
  }

  #note(text: string): void {
    this.#editor.show(dim(text));
  }

  #chat() {
    return { chatId: this.#chatId, assistant: this.#assistant, isFromOwner: isOwnersTerminal() };
  }

  #place() {
    return { channel: LOCAL, conversation: this.#chatId };
  }

  #liveAgent(): Agent | undefined {
    return liveAgentIn(this.#caller.runtime, [this.#assistant ?? CHAT], this.#place());
  }

  #history() {
    return wholeHistory(this.#caller.runtime.store, this.#place());
  }

  #unfinished(): Job[] {
    return unfinishedIn(this.#caller.runtime.store, this.#place());
  }

  /** The latest, since earlier ones that failed before their harness started hold nothing up. */
  #stuckJob(): Job | undefined {
    return this.#unfinished().findLast((job) => needsPerson(job) || job.due > 0);
  }
}
