import { isDeepStrictEqual } from "node:util";
import { ASK_OWNER, START_PROGRAM } from "../../config/own-tools.ts";
import type { Consent, Owner, Turn } from "../../harnesses/harness.ts";
import { OWN_PREFIX } from "../../harnesses/permissions.ts";
import { followersOf } from "../../queue/followers.ts";
import { hasGrant } from "../../queue/grants.ts";
import { unfinishedChildren } from "../../queue/job-queries.ts";
import { getJob, type Job } from "../../queue/jobs.ts";
import {
  addQuestion,
  currentQuestion,
  findQuestion,
  leaveQuestion,
  openQuestionOf,
  type Question,
  type Request,
  type ToolUse,
} from "../../queue/questions.ts";
import type { Tx } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { MIB, oneLine, shorten } from "../../system/text.ts";
import { MINUTE, SECOND } from "../../system/time.ts";
import type { Needs } from "../jobs/context.ts";
import { spaceOfJob } from "../jobs/view.ts";
import { callText, essenceOf } from "../questions/call-text.ts";
import { denialOf, resumeNote } from "../questions/for-model.ts";
import { scopeOf } from "../questions/scopes.ts";
import { announce, isAskedOnScreen, sendQuestion, tellAbout } from "../questions/sending.ts";
import type { CallRecord } from "./call-record.ts";
import type { RunHooks } from "./hooks.ts";
import { screenAnswer, screenQuestion } from "./question-guards.ts";
import type { TurnSession } from "./turn-session.ts";

type Dependencies = Needs<
  "brain" | "config" | "store" | "commitWithRetry" | "clock" | "report" | "dispatch" | "queueListeners"
>;

const PARK_AFTER = MINUTE;
/** Its parent waits in a tool call that cannot be resumed, so a sub-agent does not park. */
const SUB_AGENT_WAIT = 5 * MINUTE;

/** These pass the gate before they ask, and so have done nothing by then. */
const ASKING_TOOLS = [ASK_OWNER, START_PROGRAM].map((name) => OWN_PREFIX + name);

const TOO_LONG = "This call is over 1 MiB, which is too long to show to the owner. Make it in smaller steps.";
const STILL_AWAY = "The owner has left a question unanswered, so this is denied unasked. Say what is left undone.";

/** The turn whose calls it judges. */
interface CurrentTurn {
  turn: Turn;
  number: number;
  session?: TurnSession;
}

interface Run {
  job: Job;
  hooks: RunHooks;
  calls: CallRecord;
}

/** Puts one attempt's questions to the owner, and holds back its other calls meanwhile. */
export class RunOwner implements Owner {
  readonly #runtime: Dependencies;
  readonly #job: Job;
  readonly #hooks: RunHooks;
  readonly #record: CallRecord;
  readonly #calls: string[];
  /** A host is asked about once, since one command opens many connections. */
  readonly #hosts: Map<string, Consent>;
  /** A closed question whose outcome no call has taken. A yes in it lets one such call through. */
  #untaken: Question | undefined;
  #current: CurrentTurn | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  #isWaiting = false;
  #isParking = false;
  #isAway: boolean;
  #isUnheard = false;

  /** `resumed` is the closed question that the job stands at. */
  constructor(runtime: Dependencies, { job, hooks, calls }: Run, resumed: Question | undefined) {
    this.#runtime = runtime;
    this.#job = job;
    this.#hooks = hooks;
    this.#record = calls;
    this.#calls = [...(resumed?.earlierCalls ?? [])];
    this.#hosts = hostsDecidedBy(resumed);
    this.#untaken = resumed?.state === "allowed" || resumed?.state === "answered" ? resumed : undefined;
    this.#isAway = resumed?.state === "expired";
  }

  /** The model has not had the answer to this attempt's latest question, so a turn that ends now is to be resumed. */
  get isUnheard(): boolean {
    return this.#isUnheard;
  }

  /** Gives what the prompt must add while the job stands at a question. */
  async resumption(isRemembered: boolean): Promise<string> {
    const question = currentQuestion(this.#runtime.store, this.#job.id);
    if (!question) return "";
    return resumeNote({ ...question, answer: await screenAnswer(this.#hooks, question) }, isRemembered);
  }

  beginTurn(current: CurrentTurn): void {
    this.#current = current;
  }

  /** With an answer, the job no longer stands at any question. */
  saveAnswered(tx: Tx): void {
    const question = currentQuestion(tx, this.#job.id);
    if (question?.state === "open") this.#withdraw(tx, question, "the run ended without it");
    else if (question) leaveQuestion(tx, this.#job.id);
    this.#isUnheard = this.#isParking = false;
  }

  readonly isWaiting = (): boolean => {
    const { store } = this.#runtime;
    const asks = (child: Job) => openQuestionOf(store, child) !== undefined;
    try {
      return this.#isWaiting || unfinishedChildren(store, this.#job).some(asks);
    } catch {
      // A timer calls this, and the rest of the run reports a queue that cannot be read.
      return false;
    }
  };

  unusedYes(): Request | undefined {
    return this.#untaken?.state === "allowed" ? this.#untaken.request : undefined;
  }

  pass(call: ToolUse, gone: AbortSignal): Promise<Consent> {
    return this.#inTurn(gone, () => this.#letThrough({ kind: "call", call }));
  }

  ask(request: Request, gone: AbortSignal): Promise<Consent> {
    return this.#inTurn(gone, async (ended) => {
      const known = request.kind === "host" ? this.#hosts.get(request.host) : undefined;
      const consent = known ?? (await this.#decide(request, ended));
      if (request.kind === "host") this.#hosts.set(request.host, consent);
      return consent;
    });
  }

  /** `ended` aborts when the asker or its turn has gone. */
  #inTurn(gone: AbortSignal, work: (ended: AbortSignal) => Promise<Consent>): Promise<Consent> {
    const over = new AbortController();
    void (this.#current?.turn.result ?? Promise.resolve()).then(() => over.abort());
    const ended = AbortSignal.any([gone, over.signal]);
    const result = this.#latest.then(async () => {
      if (this.#isParking) return this.#untilEnded(ended);
      ended.throwIfAborted();
      return work(ended);
    });
    this.#latest = result.catch(() => {});
    return result;
  }

  /** Any answer, even a denial, would have the model go on in a turn that is being ended. */
  async #untilEnded(ended: AbortSignal): Promise<never> {
    while (!ended.aborted) await this.#runtime.clock.sleep(MINUTE, ended);
    throw new Failure("the run is paused until the owner answers");
  }

  async #decide(request: Request, ended: AbortSignal): Promise<Consent> {
    const scope = scopeOf(request);
    const covered = { agent: this.#job.agent, space: spaceOfJob(this.#runtime, this.#job) };
    if (this.#untaken && isSame(this.#untaken.request, request)) return this.#take(this.#untaken);
    if (scope && hasGrant(this.#runtime.store, { ...covered, scope })) return this.#useGrant(request);
    if (this.#isAway) return { denial: STILL_AWAY };
    if (JSON.stringify(request).length > MIB) return { denial: TOO_LONG };

    const { id } = this.#open(await screenQuestion(this.#hooks, request));
    this.#record.noteRequest(request, { outcome: "asked", by: "owner", question: id });
    const question = await this.#awaitAnswer(id, ended);
    if (question.state !== "open") return this.#take({ ...question, request });
    if (this.#job.request.spawned) return this.#giveUp(question);
    this.#isParking = !ended.aborted;
    if (this.#isParking) this.#current?.turn.interrupt();
    return this.#untilEnded(ended);
  }

  async #useGrant(request: Request): Promise<Consent> {
    await this.#letThrough(request);
    this.#record.noteRequest(request, { outcome: "ran", by: "grant" });
    return { by: "grant" };
  }

  #open(request: Request): Question {
    const { store, config } = this.#runtime;
    const { turn, number = 1, session } = this.#current ?? {};
    const question = store.commit((tx) => {
      const job = getJob(tx, this.#job.id);
      if (job.state !== "running") throw new Failure("the run has been stopped");
      const state = turn?.session?.();
      const followers = followersOf(tx, job).length;
      const soFar = { earlierCalls: this.#calls, hosts: [...this.#hosts], turn: number, followers };
      const space = spaceOfJob(this.#runtime, job) || undefined;
      const added = addQuestion(tx, { job: job.id, agent: job.agent, space, request, ...soFar });
      const sent = isAskedOnScreen(job) ? added : sendQuestion(tx, config(), added);
      if (state) session?.saveAtQuestion(tx, state);
      return sent;
    });
    this.#isUnheard = true;
    announce(this.#runtime, question);
    return question;
  }

  /** Gives the question as it stands once it is closed, or has been waited for long enough. */
  async #awaitAnswer(id: string, ended: AbortSignal): Promise<Question> {
    const { store, clock } = this.#runtime;
    const longestWait = this.#job.request.spawned ? SUB_AGENT_WAIT : PARK_AFTER;
    this.#isWaiting = true;
    try {
      for (;;) {
        ended.throwIfAborted();
        const question = findQuestion(store, id);
        if (!question) throw new Error(`question ${id} is no longer in the queue`);
        if (question.state !== "open" || Math.abs(clock.now() - question.created) >= longestWait) return question;
        await this.#nextChange(ended);
      }
    } finally {
      this.#isWaiting = false;
    }
  }

  async #nextChange(ended: AbortSignal): Promise<void> {
    const { clock, queueListeners } = this.#runtime;
    const changed = new AbortController();
    const listener = () => changed.abort();
    queueListeners.add(listener);
    await clock.sleep(SECOND, AbortSignal.any([ended, changed.signal]));
    queueListeners.delete(listener);
  }

  async #take(question: Question): Promise<Consent> {
    if (question === this.#untaken) this.#untaken = undefined;
    const answer = await screenAnswer(this.#hooks, question);
    const source = { by: "owner", question: question.id } as const;
    if (question.state === "allowed") return this.#letThrough(question.request).then(() => source);
    this.#isUnheard = false;
    return answer === undefined ? { denial: denialOf(question), ...source } : { answer };
  }

  /** That the job has left its question is on disk first. A power cut could otherwise bring a used yes back. */
  async #letThrough(request: Request): Promise<Consent> {
    const { store } = this.#runtime;
    const question = currentQuestion(store, this.#job.id);
    if (question) {
      store.commit((tx) => leaveQuestion(tx, this.#job.id));
      this.#isUnheard = false;
      await store.durable();
    }
    if (request.kind === "call" && (request.install || !ASKING_TOOLS.includes(request.call.name)))
      this.#calls.push(shorten(oneLine(`${request.call.name} ${callText(request.call)}`), 160));
    return {};
  }

  async #giveUp(question: Question): Promise<Consent> {
    this.#isAway = true;
    this.#isUnheard = false;
    const closed = await this.#runtime.commitWithRetry((tx) => {
      const current = findQuestion(tx, question.id) ?? question;
      if (current.state === "open") this.#withdraw(tx, current, "a sub-agent can wait only five minutes");
      return findQuestion(tx, question.id) ?? current;
    });
    announce(this.#runtime, closed);
    return this.#take(closed);
  }

  #withdraw(tx: Tx, question: Question, reason: string): void {
    leaveQuestion(tx, this.#job.id);
    tellAbout(tx, this.#runtime.config(), question, `Question ${question.id} needs no answer any more: ${reason}.`);
  }
}

/** Without these, a command that needs two hosts would park at each in turn, for ever. */
function hostsDecidedBy(question: Question | undefined): Map<string, Consent> {
  const hosts = new Map<string, Consent>(question?.hosts);
  if (question?.request.kind !== "host") return hosts;
  return hosts.set(question.request.host, question.state === "allowed" ? {} : { denial: denialOf(question) });
}

function isSame(allowed: Request, asked: Request): boolean {
  const essence = (request: Request) =>
    request.kind === "call" ? (request.install ?? essenceOf(request.call)) : request;
  return isDeepStrictEqual(essence(allowed), essence(asked));
}
