import { activityText } from "../../channels/activity.ts";
import { mayAsk } from "../../config/agent.ts";
import type { TurnEvent } from "../../harnesses/harness.ts";
import { saySoFar } from "../../harnesses/partial-reply.ts";
import { blockerOf } from "../../queue/job-queries.ts";
import { getJob, type Job } from "../../queue/jobs.ts";
import { openQuestionOf } from "../../queue/questions.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import { needsPerson } from "../../queue/states.ts";
import { whyUnanswered } from "../../runtime/intake/typed.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { modelHint } from "../../runtime/jobs/live-chat.ts";
import { describeCall } from "../../runtime/outbox/tool-wording.ts";
import { runRow } from "../../runtime/reports/rows.ts";
import { describe } from "../../system/failure.ts";
import { printable } from "../../system/text.ts";
import { dim } from "../style.ts";
import type { MessageEditor } from "./message-editor.ts";

const REMEDY = "/retry tries again, and /skip gives up.";
const WHILE_WAITING = "A running bf watch tries again by itself. /retry tries now, and /skip gives up.";

/** Shows the runs of a terminal chat: what they are doing, and then how each ended, in the order of their messages. */
export class RunDisplay {
  readonly #runtime: Needs<"brain" | "store">;
  readonly #editor: MessageEditor;
  readonly #awaited: string[] = [];
  /** The jobs that were said to wait. A later message may set them going. */
  readonly #waiting = new Set<string>();
  #shown: Promise<void> = Promise.resolve();
  #lastOutcome = "";
  /** A call that may yet be refused. It gets its line once the model has gone on. */
  #pendingCall = "";

  constructor(runtime: Needs<"brain" | "store">, editor: MessageEditor) {
    this.#runtime = runtime;
    this.#editor = editor;
  }

  /** The id of the oldest job whose outcome is yet to be shown. */
  get current(): string | undefined {
    return this.#awaited[0];
  }

  /** Resolves once there is none. Never rejects. */
  finished(): Promise<void> {
    return this.#shown;
  }

  add(id: string, settled: Promise<Job>): void {
    this.#waiting.delete(id);
    const isFollowUp = this.#awaited.push(id) > 1;
    const show = async () => {
      const job = await this.#editor.whileBusy(settled);
      this.#awaited.shift();
      this.showOutcome(job, isFollowUp);
    };
    this.#shown = this.#shown.then(show).catch((error) => this.#editor.show(dim(describe(error))));
  }

  showEvent(job: Job, event: TurnEvent): void {
    if (event.type === "refusal") this.#pendingCall = "";
    this.#showPendingCall();
    this.#editor.preview(event.type === "reply" ? saySoFar(event.json) : "");
    if (event.type !== "tool") return;
    const { store, brain } = this.#runtime;
    this.#pendingCall = activityText(describeCall(event, brain.root));
    if (mayAsk(loadSnapshot(store, job.snapshot).agent)) this.#editor.preview(this.#pendingCall);
    else this.#showPendingCall();
  }

  #showPendingCall(): void {
    if (this.#pendingCall) this.#editor.showLine(dim(this.#pendingCall));
    this.#pendingCall = "";
  }

  /** A try at a job has ended, in this process. */
  showEnd(id: string): void {
    this.#editor.preview("");
    const job = getJob(this.#runtime.store, id);
    if (job.state === "done") this.#showPendingCall();
    this.#pendingCall = "";
    if (!this.#waiting.has(id)) return;
    if (job.state === "done" || needsPerson(job)) this.showOutcome(job);
  }

  /** A follow-up that steered a turn has no answer of its own, and shares that turn's failure. */
  showOutcome(job: Job, isFollowUp = false): void {
    if (job.state === "queued") this.#waiting.add(job.id);
    else this.#waiting.delete(job.id);
    const outcome = this.#outcomeOf(job);
    const isShared = isFollowUp && (job.state === "done" ? outcome === "" : outcome === this.#lastOutcome);
    if (!isShared) this.#editor.show(outcome);
    this.#lastOutcome = outcome;
  }

  #outcomeOf(job: Job): string {
    const { store } = this.#runtime;
    if (job.state === "done") return printable(runRow(store, job.id).text ?? "");
    if (job.state === "cancelled") return dim("Stopped.");
    const question = openQuestionOf(store, blockerOf(store, job) ?? job);
    if (question)
      return dim(`Question ${question.id} stays open. Answer it in this chat, or with bf queue ${question.id}.`);
    const wait = job.state === "queued" && this.#waitOf(job);
    if (wait) return dim(`${wait}\n${WHILE_WAITING}${modelHint(store, job)}`);
    return dim(`No answer: ${whyUnanswered({ store }, job)}\n${REMEDY}${modelHint(store, job)}`);
  }

  /** Undefined unless it will be tried again without a person. */
  #waitOf(job: Job): string | undefined {
    const blocker = blockerOf(this.#runtime.store, job);
    const first = blocker ?? job;
    if (needsPerson(first) || !first.error) return undefined;
    return `${blocker ? "Waiting behind an earlier message" : "Waiting"}: ${first.error}`;
  }
}
