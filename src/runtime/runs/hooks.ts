import type { ToolHooks, Verdict } from "../../harnesses/harness.ts";
import { folderOf, hookFiles } from "../../programs/folder.ts";
import type { AnswerAt } from "../../programs/hook-answers.ts";
import { HostEnded, type ProgramHost } from "../../programs/host.ts";
import { logOf } from "../../programs/lifecycle.ts";
import type { Point, TurnFacts } from "../../programs/points.ts";
import type { Requests } from "../../programs/protocol.ts";
import type { TraceEntry } from "../../queue/bodies.ts";
import { describe, Failure } from "../../system/failure.ts";
import { noteInLog } from "../../system/log.ts";
import type { Needs } from "../jobs/context.ts";

const MOST_TRACED = 1000;

/** The hooks of one run, and the trace of what they did. In a run that has none, every default applies. */
export class RunHooks {
  readonly trace: TraceEntry[] = [];
  /** Known once the run has its agent. */
  facts: TurnFacts | undefined;
  readonly #runtime: Needs<"brain" | "hosts">;
  readonly #signal: AbortSignal;
  readonly #stopHost = () => this.#host?.stop();
  #program = "";
  #points: Point[] = [];
  #files: string[] = [];
  #host: ProgramHost | undefined;
  #latest: Promise<unknown> = Promise.resolve();

  constructor(runtime: Needs<"brain" | "hosts">, signal: AbortSignal) {
    this.#runtime = runtime;
    this.#signal = signal;
    signal.addEventListener("abort", this.#stopHost);
  }

  /** Throws a Failure when a hook is misnamed or cannot be loaded. A program without hooks starts no host. */
  async open(program: string): Promise<void> {
    this.#program = program;
    this.#files = hookFiles(this.#runtime.brain.root, program);
    if (this.#files.length > 0) this.#points = await this.ask("hooks", {}, `${folderOf(program)}/hooks`);
  }

  /** Empty unless it has been opened. */
  get program(): string {
    return this.#program;
  }

  /** Whether a process is kept for them. */
  get hasHost(): boolean {
    return this.#host !== undefined;
  }

  close(): void {
    this.#signal.removeEventListener("abort", this.#stopHost);
    if (this.#host) this.#runtime.hosts.giveBack(this.#program, this.#host);
  }

  /** Changes what later hooks see in `t`. */
  amend(facts: Partial<TurnFacts>): void {
    if (this.facts) this.facts = { ...this.facts, ...facts };
  }

  has(point: Point): boolean {
    return this.#points.includes(point);
  }

  /** One at a time, so that a hook's 30 seconds are its own. */
  ask<Kind extends keyof Requests>(kind: Kind, ask: Requests[Kind]["ask"], place: string) {
    const asking = this.#latest.then(async () => {
      if (!this.#host?.isAlive) this.#host = await this.#runtime.hosts.take(this.#program);
      if (this.#signal.aborted) throw new HostEnded("the run was interrupted");
      return this.#host.ask(kind, ask, place);
    });
    this.#latest = asking.catch(() => {});
    return asking;
  }

  /** For a point that guards something: a throw, an overrun or nonsense is a Failure. */
  async callGuard<At extends Point>(
    point: At,
    value?: unknown,
    own?: Partial<TurnFacts>,
  ): Promise<AnswerAt<At> | undefined> {
    const facts = this.facts && { ...this.facts, ...own };
    if (!this.has(point) || !facts) return undefined;
    const [file, name] = point.split(".");
    const place = `${this.#files.find((path) => path.includes(`/hooks/${file}.`))}: ${name}`;
    const call = async () => {
      const answer = await this.ask("hook", { point, facts, value }, place);
      if (answer === undefined || answer === null) return undefined;
      const { ANSWERS } = await import("../../programs/hook-answers.ts");
      const checked = ANSWERS[point].safeParse(answer);
      if (!checked.success) throw new Failure(`${place} gave an answer that this point does not take`);
      return checked.data as AnswerAt<At>;
    };
    return this.traced(point, call, summaryOf);
  }

  /** For any other point: the default applies instead. */
  async callOrDefault<At extends Point>(point: At, value?: unknown): Promise<AnswerAt<At> | undefined> {
    return this.callGuard(point, value).catch((error) => {
      if (error instanceof HostEnded) throw error;
      return undefined;
    });
  }

  /** Notes in the trace how `work` went, and in the program's log when it failed. */
  async traced<T>(point: string, work: () => Promise<T>, summarise: (result: T) => string): Promise<T> {
    const start = performance.now();
    const note = (outcome: string, error?: string) => {
      const ms = Math.round((performance.now() - start) * 10) / 10;
      if (this.trace.length < MOST_TRACED) this.trace.push({ point, turn: this.facts?.turn ?? 1, ms, outcome, error });
    };
    try {
      const result = await work();
      note(summarise(result));
      return result;
    } catch (error) {
      note("failed", describe(error));
      if (this.#program) noteInLog(this.#runtime.brain.root, logOf(this.#program), `${point}: ${describe(error)}`);
      throw error;
    }
  }

  get toolHooks(): ToolHooks | undefined {
    if (!this.has("tools.before") && !this.has("tools.after")) return undefined;
    return {
      before: (call) =>
        this.callGuard("tools.before", call).then(verdictOf, (error) => ({
          denial: `A hook that checks this call failed: ${describe(error)}`,
        })),
      after: (result) => this.callGuard("tools.after", result).catch(() => undefined),
    };
  }
}

function verdictOf(answer: AnswerAt<"tools.before"> | undefined): Verdict {
  if (!answer || !("decision" in answer)) return answer ?? {};
  return answer.decision === "ask" ? { why: answer.value } : { denial: answer.value };
}

function summaryOf(answer: unknown): string {
  if (answer === undefined) return "default";
  const { decision, value } = answer as { decision?: string; value?: unknown };
  return decision ? [decision, value].filter((part) => part !== undefined).join(": ") : "changed";
}
