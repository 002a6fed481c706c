import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { createInterface } from "node:readline";
import type { Brain } from "../config/brain.ts";
import type { Child } from "../system/child.ts";
import { describe, Failure, isShortage } from "../system/failure.ts";
import { FileFailure } from "../system/file-failure.ts";
import { readIfPresent } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { jsonLine, parseJson } from "../system/json.ts";
import { appendLog } from "../system/log.ts";
import type { Processes } from "../system/processes.ts";
import { SECOND } from "../system/time.ts";
import { startDeadline } from "../system/timeout.ts";
import { folderOf } from "./folder.ts";
import { logOf } from "./lifecycle.ts";
import { MARK, type Requests, type Response } from "./protocol.ts";
import { framesOf } from "./user-code.ts";

const TIME_LIMIT = 30;

/** The program ended its own process. That fails a run at any point. */
export class HostEnded extends FileFailure {}

/** A child process in which one program's code runs, for one run at a time. */
export class ProgramHost {
  readonly #child: Child;
  readonly #root: string;
  readonly #program: string;
  /** The file in which the loader lists what it has read. */
  readonly #loaded: string;
  readonly #started = performance.timeOrigin + performance.now();
  readonly #waiting = new Map<number, (response: Response) => void>();
  #asked = 0;
  #exitResponse: Response | undefined;
  #stuckAt: { file: string; line: number } | undefined;
  isAlive = true;

  static async start(brain: Brain, processes: Processes, program: string): Promise<ProgramHost> {
    const loaded = join(brain.stateDir, "hosts", `${processes.self}+${newId()}`);
    fs.mkdirSync(dirname(loaded), { recursive: true });
    const name = logOf(program);
    const window = { start: Date.now(), end: Date.now() };
    const command = { program, argv: ["bf", "program", "host", program], window, log: name, state: name };
    const child = await processes.start({ ...command, variables: { BF_LOADED: loaded } }).catch((error) => {
      if (isShortage(error)) throw error;
      throw new Failure(`the host of ${folderOf(program)} ${describe(error)}`);
    });
    return new ProgramHost(child, brain.root, program, loaded);
  }

  private constructor(child: Child, root: string, program: string, loaded: string) {
    this.#child = child;
    this.#root = root;
    this.#program = program;
    this.#loaded = loaded;
    createInterface({ input: child.stdout }).on("line", (line) => {
      const [stray, frame] = line.split(MARK);
      if (stray) appendLog(root, logOf(program), `${stray}\n`);
      if (frame) this.#receive(frame);
    });
    void child.ended.then(() => {
      this.isAlive = false;
      fs.rmSync(loaded, { force: true });
      for (const resolve of this.#waiting.values()) resolve({});
    });
  }

  /** Throws a Failure when the code throws, ends or overruns. `place` names the code, for faults that have no line. */
  async ask<Kind extends keyof Requests>(kind: Kind, ask: Requests[Kind]["ask"], place: string) {
    const { id, value, fault, file } = await this.#exchange({ kind, ...ask }, place);
    const exit = this.#exitResponse;
    if (id === undefined) throw new HostEnded(exit?.fault ?? `${place} ended its process`, exit?.file ?? place);
    if (fault === undefined) return value as Requests[Kind]["answer"];
    // Node remembers a failed import, even of a file that has since appeared.
    if (kind !== "hook") this.stop();
    throw new FileFailure(fault, file);
  }

  /** The response has no id when the host has ended. */
  async #exchange(request: object, place: string): Promise<Response> {
    if (!this.isAlive) return {};
    const id = ++this.#asked;
    const responding = new Promise<Response>((resolve) => this.#waiting.set(id, resolve));
    const cancelDeadline = startDeadline(TIME_LIMIT * SECOND, () => {
      this.stop();
      const file = this.#stuckAt?.file ?? place;
      const where = this.#stuckAt ? `${file}:${this.#stuckAt.line}` : file;
      this.#waiting.get(id)?.({ id, file, fault: `${where} did not answer within ${TIME_LIMIT} s` });
    });
    this.#stuckAt = undefined;
    this.#child.stdin.write(jsonLine({ id, ...request }));
    return responding.finally(() => {
      cancelDeadline();
      this.#waiting.delete(id);
    });
  }

  /** Whether nothing that it has read, or looked for, has changed since it started. */
  get isCurrent(): boolean {
    const read = readIfPresent(this.#loaded)?.trimEnd().split("\n") ?? [];
    // File times come from a clock that lags by a few milliseconds.
    const isUnchanged = (path: string) =>
      (fs.statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Number.NaN) < this.#started - 10;
    const hooks = join(this.#root, folderOf(this.#program), "hooks");
    return this.isAlive && read.every(isUnchanged) && (!fs.existsSync(hooks) || isUnchanged(hooks));
  }

  holdOpen(holds: boolean): void {
    this.#child.holdOpen(holds);
  }

  stop(): void {
    this.isAlive = false;
    this.#child.stop("was stopped");
  }

  #receive(frame: string): void {
    const json = parseJson(frame);
    const response = json.fault === undefined ? (json.value as Response) : {};
    if (response.id !== undefined) this.#waiting.get(response.id)?.(response);
    else if (response.fault !== undefined) this.#exitResponse ??= response;
    const [loop] = framesOf(response.stuckAt);
    if (loop) this.#stuckAt = { ...loop, file: relative(this.#root, loop.file) };
  }
}
