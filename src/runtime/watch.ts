import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { pruneAttachments } from "../channels/attachments.ts";
import { laneOf, PROGRAMS_LANE } from "../config/agent.ts";
import { WrongHost, wrongHost } from "../config/host.ts";
import { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import { stuckDeliveries, waitingReasons } from "../queue/concerns.ts";
import { releaseDue, releaseWaiting } from "../queue/items.ts";
import { releaseLeases, takeLeases } from "../queue/leases.ts";
import { prune } from "../queue/prune.ts";
import { needsPerson, WAIT } from "../queue/states.ts";
import { onDoorbell } from "../system/doorbell.ts";
import { Failure } from "../system/failure.ts";
import { tryLock } from "../system/lock.ts";
import { HOUR, SECOND } from "../system/time.ts";
import { stopCancelled } from "./attempt.ts";
import { Collector } from "./collector.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Dreamer } from "./dreamer.ts";
import type { RuntimeEvent, StreamState } from "./events.ts";
import { Inputs } from "./inputs.ts";
import { tellOfConfig, tellOfQueue } from "./notices.ts";
import { ProgramKeeper } from "./program-keeper.ts";
import { recover } from "./recover.ts";
import { sendDueReminders } from "./reminders.ts";
import { createRuntime, guarded, type Runtime, type RuntimeOptions } from "./runtime.ts";
import { admitSchedules } from "./schedules.ts";
import { agentsToDispatch, checkSelection, type Selection } from "./selection.ts";
import { selectedTasks } from "./tasks.ts";
import { admitWakes } from "./wakes.ts";
import { saveWatchStatus } from "./watch-status.ts";

const UPDATE_IS_AT_WORK = "Another bf update owns assistant work; assistants start once it finishes";

/** The long-running process: streams, reads, schedules, wakes, sensors and queued work, until `stopping` aborts. */
export class Watch {
  readonly runtime: Runtime;
  readonly selection: Selection;
  readonly collector: Collector;
  readonly streams: Record<string, StreamState> = {};
  readonly #live: LiveConfig;
  readonly #dispatcher: Dispatcher;
  readonly #inputs: Inputs;
  readonly #programs: ProgramKeeper;
  readonly #leased = new Set<string>();
  readonly #lastDone = new Map<string, number>();
  readonly #askedToStop: AbortSignal;
  readonly #stop = new AbortController();
  /** A span in which no schedule of these agents is due under these settings. */
  #lull?: { config: Config; agents: string; start: number; end: number };
  #followed?: { config: Config; error?: string; since: number };
  #paused = false;
  #retiring = false;

  constructor(options: Omit<RuntimeOptions, "config">, selection: Selection) {
    this.#live = new LiveConfig(options.brain);
    this.selection = selection;
    this.#askedToStop = options.stopping;
    setMaxListeners(0, this.#stop.signal);
    if (options.stopping.aborted) this.#stop.abort();
    options.stopping.addEventListener("abort", () => this.#stop.abort());
    this.runtime = createRuntime({
      ...options,
      stopping: this.#stop.signal,
      config: () => this.#live.config,
      patience: Number.POSITIVE_INFINITY,
      report: (event) => {
        this.#notice(event);
        options.report(event);
      },
    });
    this.runtime.dreamer = new Dreamer(this.runtime);
    this.#dispatcher = new Dispatcher(
      this.runtime,
      () => this.#mayStart(),
      () => this.#maySpeak(),
    );
    this.#inputs = new Inputs(this.runtime);
    this.#programs = new ProgramKeeper(this.runtime);
    this.collector = new Collector(this.runtime, () => this.#mayStart());
  }

  async run(): Promise<void> {
    const { clock, stopping, brain, config } = this.runtime;
    const refusal = wrongHost(config());
    if (refusal) throw new WrongHost(refusal);
    checkSelection(config(), this.selection);
    const lock = tryLock(join(brain.stateDir, "watch.lock"));
    if (!lock) throw new Failure("another bf watch is already running for this brain; stop that one first");

    this.runtime.report({ event: "ready" });
    await guarded(this.runtime, "orphans", () => this.runtime.processes.endOrphans());
    onDoorbell(brain.stateDir, () => this.pass(), stopping);
    while (!stopping.aborted) {
      await this.#keepHouse();
      await this.pass();
      if (this.#retiring && !this.busy) this.#stop.abort();
      // Only a regular look at the wall clock notices that a laptop has slept.
      await clock.sleep(SECOND, stopping);
    }
    await Promise.all([this.#inputs.stop(), this.#dispatcher.drained(), this.collector.drained()]);
    await this.runtime.dreamer?.catchUp();
    // This process may live on, as the parent of a new release.
    if (this.retired)
      await guarded(this.runtime, "queue", () => releaseLeases(this.runtime.queue, this.runtime.processes.self));
    lock.release();
  }

  /** While paused, nothing new starts. Work in flight goes on, and streams keep admitting. */
  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    this.#paused = paused;
    void this.pass();
  }

  /** Makes way for a new release: nothing new starts, and `run` ends once the work in flight has. */
  retire(): void {
    this.#retiring = true;
    this.runtime.report({ event: "upgraded" });
  }

  /** Whether it ended to make way, and nobody has asked it to stop. */
  get retired(): boolean {
    return this.#stop.signal.aborted && !this.#askedToStop.aborted;
  }

  get busy(): boolean {
    return this.#dispatcher.busy || this.collector.busy;
  }

  /** Starts whatever is due. Collection and assistants fail apart. */
  async pass(): Promise<void> {
    if (this.runtime.stopping.aborted) return;
    const mayStart = this.#mayStart();
    const agents = agentsToDispatch(this.runtime.config(), this.selection);
    this.runtime.problems.retain(
      "task",
      selectedTasks(this.runtime.config(), this.selection).map(({ name }) => name),
    );
    await Promise.all([
      guarded(this.runtime, "streams", () => this.#inputs.alignStreams(wrongHost(this.runtime.config()) ? [] : agents)),
      guarded(this.runtime, "collection", () => mayStart && this.collector.pump(this.selection)),
      guarded(this.runtime, "programs", () => mayStart && agents.includes(PROGRAMS_LANE) && this.#programs.pass()),
      guarded(this.runtime, "assistants", () => this.#passOverAssistants(agents, mayStart)),
    ]);
  }

  #passOverAssistants(wanted: string[], mayStart: boolean): void {
    const { runtime } = this;
    const agents = this.#lease(wanted);
    this.#dispatcher.lanes = agents;
    stopCancelled(runtime);
    releaseDue(runtime.queue, runtime.clock.now());
    this.#followConfig();
    if (this.#maySpeak()) {
      tellOfQueue(runtime);
      sendDueReminders(runtime, agents);
    }
    this.#dispatcher.pump();
    reviewQueue(runtime, agents);
    if (!mayStart) return;
    this.#inputs.pollDue(agents);
    this.#admitSchedules(agents);
    admitWakes(runtime, agents);
  }

  /** Reading every schedule each second would be much of an idle watch's work. Only their lease's holder moves them. */
  #admitSchedules(agents: string[]): void {
    const [config, now, lull] = [this.runtime.config(), this.runtime.clock.now(), this.#lull];
    if (lull?.config === config && lull.agents === agents.join() && lull.start <= now && now < lull.end) return;
    const end = admitSchedules(this.runtime, agents);
    this.#lull = { config, agents: agents.join(), start: now, end };
  }

  /** Looks at bf.yaml first, so that nothing ever starts under settings that have just been changed. */
  #mayStart(): boolean {
    const { problems } = this.runtime;
    this.#live.refresh();
    const obstacle = this.#live.error ?? wrongHost(this.#live.config);
    if (obstacle) problems.raise("config", "", obstacle);
    else problems.clear("config", "");
    return !obstacle && !this.#paused && !this.#retiring;
  }

  /** Notices and reminders cost nothing, and matter most when nothing else runs. */
  #maySpeak(): boolean {
    return !wrongHost(this.#live.config) && !this.#retiring;
  }

  #followConfig(): void {
    const { config, error } = this.#live;
    const before = this.#followed;
    this.#followed = { config, error, since: before && before.error === error ? before.since : performance.now() };
    // A good file may have come and gone between two passes.
    const wasSound = before ? config !== before.config : !error;
    if (wasSound) {
      // The edit may have raised a budget.
      releaseWaiting(this.runtime.queue);
      tellOfConfig(this.runtime, undefined);
    }
    // A file that an editor is halfway through saving is no news.
    if (error && performance.now() - this.#followed.since > SECOND / 2) tellOfConfig(this.runtime, error);
  }

  #lease(agents: string[]): string[] {
    const { queue, processes, problems } = this.runtime;
    const missing = agents.filter((agent) => !this.#leased.has(agent));
    const wanted = missing.map((agent) => ({ agent, owner: processes.self, command: "watch" as const }));
    const taken = wanted.length > 0 ? takeLeases(queue, wanted, processes.isAlive).map(({ agent }) => agent) : [];
    for (const agent of missing) if (!taken.includes(agent)) this.#leased.add(agent);
    if (taken.length > 0) problems.raise("pass", "lease", UPDATE_IS_AT_WORK);
    else problems.clear("pass", "lease");
    return agents.filter((agent) => this.#leased.has(agent));
  }

  async #keepHouse(): Promise<void> {
    const { runtime } = this;
    await this.#every(WAIT, "queue", () => recover(runtime));
    await this.#every(WAIT, "dream", () => this.#dream());
    await this.#every(HOUR, "prune", () => {
      prune(runtime.queue, runtime.clock.now());
      pruneAttachments(runtime.brain.root, runtime.clock.now());
    });
  }

  #dream(): void {
    if (this.#mayStart()) void this.runtime.dreamer?.catchUp();
  }

  async #every(period: number, chore: string, work: () => unknown): Promise<void> {
    const now = this.runtime.clock.now();
    const isFailing = this.runtime.problems.list().some(({ subject }) => subject === chore);
    if (Math.abs(now - (this.#lastDone.get(chore) ?? 0)) < (isFailing ? WAIT : period)) return;
    this.#lastDone.set(chore, now);
    await guarded(this.runtime, chore, work);
  }

  #notice(event: RuntimeEvent): void {
    const { processes, problems } = this.runtime;
    if (event.event === "stream") this.streams[event.channel] = event.state;
    if (callsForPass(event)) queueMicrotask(() => this.pass());
    if (event.event === "job" && event.state === "done") this.#dream();
    if (event.event === "admitted") queueMicrotask(() => this.#dispatcher.pump());
    if (["ready", "stream", "problem", "solved"].includes(event.event)) {
      saveWatchStatus(this.runtime, { owner: processes.self, problems: problems.list(), streams: this.streams });
    }
  }
}

/** What the owner should hear of, or has asked for, does not wait for the next look at the clock. */
function callsForPass(event: RuntimeEvent): boolean {
  if (event.event === "job") return event.state !== "done";
  return event.event === "command" || (event.event === "delivery" && needsPerson(event));
}

function reviewQueue({ queue, problems }: Runtime, agents: string[]): void {
  const waiting = [...waitingReasons(queue)].filter(([agent]) => agents.includes(laneOf(agent)));
  problems.replace("waiting", new Map(waiting));
  const stuck = stuckDeliveries(queue).filter(({ agent }) => agents.includes(laneOf(agent ?? "")));
  const message = (channel: string) => `channel ${channel}: delivery failed or uncertain; inspect bf queue`;
  problems.replace("delivery", new Map(stuck.map(({ channel }) => [channel, message(channel)])));
}
