import type { Usage } from "../../queue/bodies.ts";
import type { SessionState } from "../../queue/sessions.ts";
import { describe } from "../../system/failure.ts";
import { notStarted } from "../../system/processes.ts";
import { SECOND } from "../../system/time.ts";
import { startDeadline } from "../../system/timeout.ts";
import type { HarnessExit, LiveOutput, Progress, Session } from "../driver.ts";
import { seeLog } from "../fault.ts";
import type { TurnFile } from "../files.ts";
import type { Turn, TurnClient, TurnSpec } from "../harness.ts";
import { Refusal } from "../outage.ts";
import { outcomeOf } from "../outcome.ts";
import type { LiveProcess } from "./process.ts";

/** A CLI that is asked to stop gets this long to end its command and save its session. */
const GRACE = 2 * SECOND;

interface Cutoff {
  stop: HarnessExit["stop"];
  /** Completes "the harness …". */
  reason: string;
}

/** One turn in a live process, which it ends unless the turn gives an answer. */
export class LiveTurn<Answer> {
  readonly #live: LiveProcess;
  readonly #spec: TurnSpec;
  readonly #client: TurnClient<Answer>;
  readonly #progress: Progress = {};
  readonly #steers: Promise<boolean>[] = [];
  /** Set once the prompt has gone out. */
  #session: Session | undefined;
  /** Resolves when the prompt has gone out, or never will. */
  readonly #prompted = deferred();
  #hasAnswered = false;
  #isOver = false;
  #cutoff: Cutoff | undefined;
  #grace: NodeJS.Timeout | undefined;

  constructor(live: LiveProcess, spec: TurnSpec, client: TurnClient<Answer>) {
    this.#live = live;
    this.#spec = spec;
    this.#client = client;
  }

  /** Begins once `ready` has resolved. */
  async run(ready: Promise<unknown>): Turn<Answer>["result"] {
    const { timeout } = this.#spec.agent;
    const timeOut = () => this.#cutOff("timeout", `timed out after ${timeout} s`);
    const cancelDeadline = startDeadline(timeout * SECOND, timeOut, { isPaused: this.#client.owner?.isWaiting });
    await ready;
    const { exit, output } = await this.#exchange();
    this.#isOver = true;
    cancelDeadline();
    clearTimeout(this.#grace);
    const outcome = outcomeOf(this.#spec, this.#client, exit, output);
    this.#hasAnswered = !outcome.fault;
    await this.#live.endTurn();
    if (outcome.fault) this.#live.stop("gave no answer");
    await this.#awaitSteers();
    if (!this.#live.isUsable) await this.#live.end("gave no answer");
    const usage = this.#usageOf(output);
    const { hasCompacted, unread } = output;
    return { ...outcome, usage, session: this.#saveState(output), hasCompacted, unread, stdout: exit.stdout };
  }

  steer(text: string, files?: TurnFile[]): Promise<boolean> {
    const steering = this.#prompted.promise.then(() => {
      if (!this.#session?.steer || this.#isOver || this.#cutoff) return false;
      // A CLI that ends without a word may have acted on it, unless its turn had ended first.
      const unsaid = this.#live.ended.then(() => !this.#hasAnswered);
      const said = this.#session.steer(text, files).catch(() => {
        this.#live.stop("failed to take a message");
        return unsaid;
      });
      return Promise.race([said, unsaid]);
    });
    this.#steers.push(steering);
    return steering;
  }

  session(): SessionState | undefined {
    const before = this.#spec.session?.resume;
    if (!this.#session) return undefined;
    const { id, defaultModel } = this.#session;
    return { id, turns: (before?.turns ?? 0) + 1, total: before?.total, defaultModel };
  }

  interrupt(): void {
    this.#cutOff("signal", "was interrupted");
  }

  async #awaitSteers(): Promise<void> {
    this.#prompted.resolve();
    const timer = setTimeout(() => this.#live.stop("did not say whether it took a message"), GRACE);
    await Promise.all(this.#steers);
    clearTimeout(timer);
  }

  #cutOff(stop: Cutoff["stop"], reason: string): void {
    if (this.#isOver || this.#cutoff) return;
    this.#cutoff = { stop, reason };
    this.#session?.interrupt();
    this.#grace = setTimeout(() => this.#live.stop(reason), this.#session ? GRACE : 0);
  }

  async #exchange(): Promise<{ exit: HarnessExit; output: LiveOutput }> {
    const death = this.#live.ended.then((reason) => ({ exit: this.#exitOf(reason), output: {} }));
    const reply = this.#prompt().then(
      (output) => this.#conclude(output),
      (error) => ({ exit: this.#exitAfter(error), output: {} }),
    );
    return Promise.race([death, reply]);
  }

  async #prompt(): Promise<LiveOutput> {
    const session = await this.#live.beginTurn(this.#spec, { client: this.#client, progress: this.#progress });
    await session.checkReady?.();
    if (this.#cutoff || this.#isOver) return {};
    const replying = session.prompt(this.#spec.prompt, this.#spec.files);
    this.#session = session;
    this.#prompted.resolve();
    return replying;
  }

  #conclude(output: LiveOutput): { exit: HarnessExit; output: LiveOutput } {
    const limit = this.#spec.agent.max_bytes;
    const stdout = Buffer.from(`${JSON.stringify(output)}\n`);
    if (stdout.length > limit) {
      this.#cutoff = { stop: "max_bytes", reason: `printed more than its max_bytes of ${limit}` };
      return { exit: this.#exitOf(), output: { usage: output.usage, total: output.total } };
    }
    // An answer that was complete before the interruption took hold has been paid for.
    if ((output.reply !== undefined || output.text !== undefined) && !output.error) this.#cutoff = undefined;
    return { exit: { ...this.#exitOf(), stdout }, output };
  }

  #exitAfter(error: unknown): HarnessExit {
    if (this.#cutoff) return this.#exitOf();
    const wasRefused = this.#session !== undefined || error instanceof Refusal;
    if (wasRefused) return { ...this.#exitOf("refused the message"), started: true, stderr: describe(error) };
    return { ...notStarted(error), stderr: this.#live.stderr.text };
  }

  #exitOf(ending?: string): HarnessExit {
    const { stop, reason = ending } = this.#cutoff ?? {};
    const stderr = this.#live.stderr.text;
    const error = reason && `${reason}; ${seeLog(this.#spec.agent)}`;
    // A warm CLI may have died unnoticed before the prompt. If it left words, they say best why it gave up.
    const diedUnasked = ending !== undefined && !this.#progress.hasBegun && !this.#progress.hasCalledTool;
    const started = stop ? this.#session !== undefined : stderr !== "" || (this.#session !== undefined && !diedUnasked);
    return { started, stdout: Buffer.alloc(0), error, stop, stderr, progress: this.#progress };
  }

  /** What this turn added. A sum that has shrunk has started over. */
  #usageOf({ usage, total }: LiveOutput): Usage | undefined {
    if (!total) return usage;
    const before = this.#spec.session?.resume?.total ?? {};
    const added = (["usd", "input_tokens", "output_tokens"] as const).flatMap((key) => {
      const [sum, earlier = 0] = [total[key], before[key]];
      return sum === undefined ? [] : [[key, sum < earlier ? sum : sum - earlier]];
    });
    return { ...usage, ...Object.fromEntries(added) };
  }

  #saveState({ total }: LiveOutput) {
    const state = this.session();
    if (!state) return this.#spec.session?.resume;
    this.#live.state = { ...state, total: total ?? state.total };
    return this.#live.state;
  }
}

function deferred() {
  let resolve = () => {};
  const promise = new Promise<void>((resolver) => {
    resolve = resolver;
  });
  return { promise, resolve };
}
