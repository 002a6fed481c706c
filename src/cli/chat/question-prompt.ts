import type { Job } from "../../queue/jobs.ts";
import { findQuestion, type Question } from "../../queue/questions.ts";
import { asksQuestions, grants } from "../../runtime/intake/question-commands.ts";
import type { Reply } from "../../runtime/questions/answers.ts";
import { extentOfYes } from "../../runtime/questions/wording.ts";
import { openQuestionsUnder, type QuestionDetail, questionDetail } from "../../runtime/reports/questions.ts";
import { answer } from "../../runtime/service/resolve.ts";
import type { Runtime } from "../../runtime/service/runtime.ts";
import { Failure } from "../../system/failure.ts";
import { printable } from "../../system/text.ts";
import { QUESTION_STATES, questionText } from "../question-text.ts";
import { dim } from "../style.ts";
import type { MessageEditor } from "./message-editor.ts";

const COMMAND = /^\/(allow|always|deny|answer|grants)(?:\s+(.*))?$/s;
/** Each takes Enter, since a question may appear while "and then…" is being typed. */
const KEYS = new Map<string, "allow" | "always" | "deny">([
  ["y", "allow"],
  ["yes", "allow"],
  ["a", "always"],
  ["always", "always"],
  ["n", "deny"],
  ["no", "deny"],
]);
const CONFIRMATIONS: Record<Reply["kind"], string> = {
  allow: "Allowed.",
  always: "Allowed from now on. To take that back, see /grants.",
  deny: "Denied.",
  answer: "Passed on.",
};

type Action = () => Promise<void>;

/** Shows the questions of a terminal chat, one at a time, and takes their answers. */
export class QuestionPrompt {
  readonly #runtime: Runtime;
  readonly #editor: MessageEditor;
  #shown: Question | undefined;
  #isAnswering = false;

  constructor(runtime: Runtime, editor: MessageEditor) {
    this.#runtime = runtime;
    this.#editor = editor;
  }

  /** The open question on the screen. */
  get shown(): Question | undefined {
    return this.#shown;
  }

  /** Catches up with the queue, in which another process may have asked or answered. */
  review(jobs: Job[]): void {
    if (this.#isAnswering) return;
    const { store } = this.#runtime;
    const before = this.#shown && findQuestion(store, this.#shown.id);
    if (before?.state === "open") return;
    [this.#shown] = openQuestionsUnder(store, jobs);
    this.#editor.waitFor(this.#shown && "waiting for your answer");
    if (before) this.#note(`Question ${before.id} ${QUESTION_STATES[before.state]}.`);
    if (this.#shown) this.#show(questionDetail(store, this.#shown));
  }

  /** What a line does, if it is a command for questions. */
  commandIn(text: string): Action | undefined {
    const [, name, words = ""] = COMMAND.exec(text) ?? [];
    if (!name || !asksQuestions(this.#runtime)) return undefined;
    return name === "grants" ? () => this.#grants(words) : () => this.#obey(name as Reply["kind"], words);
  }

  /** What any other line does, if it answers the question on the screen. */
  answerIn(text: string): Action | undefined {
    if (!this.#shown) return undefined;
    const { id, request } = this.#shown;
    if (request.kind === "choice") return () => this.answer(id, { kind: "answer", text });
    const kind = KEYS.get(text.trim().toLowerCase());
    return kind && (() => this.answer(id, { kind }));
  }

  async answer(id: string, reply: Reply): Promise<void> {
    this.#isAnswering = true;
    try {
      const answered = await answer(this.#runtime, id, reply);
      if (answered.id === this.#shown?.id) this.#shown = undefined;
      this.#editor.waitFor(undefined);
      this.#note(CONFIRMATIONS[reply.kind]);
    } finally {
      this.#isAnswering = false;
    }
  }

  /** Without an id, a command is about the question on the screen. */
  async #obey(kind: Reply["kind"], words: string): Promise<void> {
    const [, id = this.#shown?.id, text = ""] = /^(\S+)\s*(.*)$/s.exec(words) ?? [];
    if (!id) throw new Failure("No question is open here.");
    if (text && kind !== "answer") throw new Failure(`/${kind} takes only the id, so the question is still open.`);
    await this.answer(id, { kind, text });
  }

  async #grants(words: string): Promise<void> {
    const { store } = this.#runtime;
    const reply = store.commit((tx) => grants({ tx }, words));
    await store.durable();
    this.#note(reply);
  }

  #show(question: QuestionDetail): void {
    const { id, kind, always, choices = [] } = question;
    const hint =
      kind === "choice"
        ? `Type your answer${choices.length > 0 ? " or its number" : ""}, or /deny to give none.`
        : `y allows it ${extentOfYes(kind)}, a from now on (${always}), and n denies it; then press Enter.\nAny other message denies it, and goes to the agent.`;
    this.#editor.show(`${printable(questionText(question))}\n${dim(`${hint} This is question ${id}.`)}`);
  }

  #note(text: string): void {
    this.#editor.show(dim(text));
  }
}
