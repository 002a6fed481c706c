import fs from "node:fs";
import { join } from "node:path";
import type { SessionState } from "../../queue/sessions.ts";
import { Failure } from "../../system/failure.ts";
import { jsonLine } from "../../system/json.ts";
import { noteInLog } from "../../system/log.ts";
import { oneLine } from "../../system/text.ts";
import { type Bridge, type BridgeRequest, openBridge } from "../bridge.ts";
import { answerBridge } from "../bridge-answers.ts";
import { bridged, drivenTurn } from "../driven-turn.ts";
import type { DrivenTurn, HookAnswerer, LiveCommand, Progress, Session, SessionLink } from "../driver.ts";
import { driverOf } from "../drivers.ts";
import type { TurnClient, TurnSpec } from "../harness.ts";
import { directLauncher, type Machine, runOnHost, StderrTail, startDirectly } from "../launcher.ts";
import { eventFilter } from "../output.ts";
import { protectedPaths } from "../sandbox/checked-turn.ts";
import { Scratch } from "../scratch.ts";

/** What is particular to the turn under way. Between turns there is none, and so no call is allowed. */
interface CurrentTurn {
  client: TurnClient;
  progress: Progress;
}

/** One CLI that holds a conversation's session, with the bridge and the folder that last as long as it does. */
export class LiveProcess {
  readonly stderr = new StderrTail();
  /** As its latest turn left it. */
  state: SessionState | undefined;
  /** Resolves with what completes "the harness …" once the CLI has ended, and never if none was started. */
  readonly ended: Promise<string>;
  readonly #machine: Machine;
  readonly #spec: TurnSpec;
  readonly #settings: string;
  readonly #scratch: Scratch;
  readonly #stop = new AbortController();
  #onEnded: (reason: string) => void = () => {};
  #current: CurrentTurn | undefined;
  #opening: Promise<Session> | undefined;
  #bridge: Bridge | undefined;
  #answerHook: HookAnswerer | undefined;
  #child: Awaited<ReturnType<typeof startDirectly>> | undefined;
  /** The bytes of what it has printed that is no frame, since its latest turn began. */
  #noise = 0;

  constructor(machine: Machine, spec: TurnSpec, client: TurnClient) {
    this.#machine = machine;
    this.#spec = spec;
    // Claude Code and Codex describe their sandbox to the model again whenever one of its paths has changed.
    this.#scratch = new Scratch(machine, spec.agent.sandbox ? spec.session?.key : undefined);
    this.#settings = settingsOf(machine, spec, client);
    this.ended = new Promise((resolve) => {
      this.#onEnded = resolve;
    });
  }

  get isUsable(): boolean {
    return this.#child?.hasExited() === false && !this.#stop.signal.aborted;
  }

  canServe(spec: TurnSpec, client: TurnClient): boolean {
    const { id, turns } = spec.session?.resume ?? {};
    const isCurrent = id === this.state?.id && turns === this.state?.turns;
    return this.isUsable && isCurrent && settingsOf(this.#machine, spec, client) === this.#settings;
  }

  /** Gives its session, and starts the CLI if this is its first turn. */
  beginTurn({ variables }: TurnSpec, current: CurrentTurn): Promise<Session> {
    this.#current = current;
    this.stderr.clear();
    this.#noise = 0;
    fs.writeFileSync(this.#jobFile(), variables.BF_JOB ?? "");
    this.#opening ??= this.#open(current.client);
    return this.#opening;
  }

  /** Resolves once all that the turn asked through the bridge has ended. */
  async endTurn(): Promise<void> {
    this.#current = undefined;
    await this.#bridge?.hangUp();
  }

  holdOpen(holds: boolean): void {
    this.#child?.holdOpen(holds);
  }

  /** `reason` completes "the harness …". */
  stop(reason: string): void {
    this.#stop.abort(reason);
    this.#child?.stop(reason);
  }

  /** Stops it, and resolves once nothing of it is left. */
  async end(reason: string): Promise<void> {
    this.stop(reason);
    await this.#child?.ended;
    await this.#bridge?.close();
    this.#scratch.remove();
  }

  #jobFile(): string {
    return join(this.#scratch.path(), "job");
  }

  async #open(client: TurnClient): Promise<Session> {
    // A job's id would go stale in the environment, so that names a file which each turn rewrites.
    const { BF_JOB: _job, ...lasting } = this.#spec.variables;
    const spec = { ...this.#spec, variables: { ...lasting, BF_JOB_FILE: this.#jobFile() } };
    const turn = bridged(drivenTurn(this.#machine, spec, client, this.#scratch));
    const { openSession } = driverOf(spec.agent);
    if (!openSession) throw new Failure("this harness has no live turns; remove live from its settings");
    this.#bridge = await openBridge(turn.scratch(), (request, gone) => this.#answer(turn, request, gone));
    return openSession(turn, this.#linkFor(turn));
  }

  async #answer(first: DrivenTurn, request: BridgeRequest, gone: AbortSignal): Promise<unknown> {
    if (!this.#current) throw new Failure("the run that this belongs to has ended");
    const { client, progress } = this.#current;
    const turn = { ...first, ...client };
    if (request.kind === "hook" && this.#answerHook) return this.#answerHook(request.payload, turn, gone);
    return answerBridge({ machine: this.#machine, turn, progress }, request, gone);
  }

  #linkFor(turn: DrivenTurn): SessionLink {
    const current = () => this.#current;
    return {
      launch: directLauncher(this.#machine, turn, this.#stop),
      start: (command, onFrame) => this.#start(turn, command, onFrame),
      serve: (answer) => {
        this.#answerHook = answer;
      },
      runForModel: (command, signal) => runOnHost(this.#machine, turn, command, signal),
      get progress() {
        return current()?.progress ?? {};
      },
      get owner() {
        return current()?.client.owner;
      },
      emit: (event) => current()?.client.onEvent?.(event),
      stopped: this.#stop.signal,
      stop: (reason) => this.stop(reason),
    };
  }

  async #start(turn: DrivenTurn, given: LiveCommand, onFrame: (frame: Record<string, unknown>) => void) {
    const { onNoise, ...command } = given;
    this.#stop.signal.throwIfAborted();
    const child = await startDirectly(this.#machine, turn, command, this.stderr);
    this.#child = child;
    if (this.#stop.signal.aborted) child.stop(this.#stop.signal.reason);
    const frames = eventFilter((frame) => void this.#pass(frame, onFrame));
    child.stdout.pipe(frames).on("data", (lines: Buffer) => {
      onNoise?.(lines.toString());
      this.#countNoise(lines);
    });
    void child.ended.then((ending) => this.#onEnded(ending?.reason ?? "exited before it had answered"));
    return (frame: object) => void child.stdin.write(jsonLine(frame));
  }

  #pass(frame: Record<string, unknown>, onFrame: (frame: Record<string, unknown>) => void): void {
    try {
      onFrame(frame);
      if (this.#current?.progress.missingServer) this.stop("lacked its tools");
    } catch (error) {
      // The error may run over many lines, or quote the frame.
      noteInLog(
        this.#machine.brain.root,
        this.#spec.agent.name,
        `a frame was not understood: ${oneLine(String(error))}`,
      );
      this.stop("printed what this version of bf does not understand");
    }
  }

  #countNoise(lines: Buffer): void {
    const limit = this.#spec.agent.max_bytes;
    this.#noise += lines.length;
    if (this.#noise > limit) this.stop(`printed more than its max_bytes of ${limit} that is not JSON`);
  }
}

/** All that a CLI is told at its start, and cannot be told again. */
function settingsOf({ brain }: Machine, spec: TurnSpec, { toolHooks, spawn }: TurnClient): string {
  const { agent, system, schema, model, attachments } = spec;
  const mounts = [attachments, protectedPaths(brain, agent)];
  return JSON.stringify([agent, system, schema, model, mounts, Boolean(toolHooks), Boolean(spawn)]);
}
