import { dispatchGroupOf } from "../../config/agent.ts";
import type { Config } from "../../config/schema.ts";
import { stuckDeliveries, waitingReasons } from "../../queue/concerns.ts";
import { releaseDue } from "../../queue/items.ts";
import { takeLeases } from "../../queue/leases.ts";
import { sendDueReminders } from "../abilities/reminders/reminders.ts";
import { admitWakes } from "../abilities/wakes/due.ts";
import { Inputs } from "../intake/inputs.ts";
import { admitSchedules } from "../intake/schedules.ts";
import { tellOfQueue } from "../outbox/notices.ts";
import { stopCancelled } from "../runs/attempt.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Runtime } from "./runtime.ts";

export interface Permits {
  mayStart(): boolean;
  /** Notices and reminders cost nothing, and matter most when nothing else runs. */
  maySpeak(): boolean;
}

/** A watch's work on the queue: admitting what is due in its lanes, and dispatching it. */
export class QueueLoop {
  readonly dispatcher: Dispatcher;
  readonly inputs: Inputs;
  readonly #runtime: Runtime;
  readonly #permits: Permits;
  readonly #leased = new Set<string>();
  /** A span in which no schedule of these lanes is due under these settings. */
  #lull?: { config: Config; lanes: string; start: number; end: number };

  constructor(runtime: Runtime, permits: Permits) {
    this.#runtime = runtime;
    this.#permits = permits;
    this.dispatcher = new Dispatcher(runtime, permits.mayStart, permits.maySpeak);
    this.inputs = new Inputs(runtime);
  }

  pass(wanted: string[], mayStart: boolean): void {
    const runtime = this.#runtime;
    const lanes = this.#lease(wanted);
    this.dispatcher.lanes = lanes;
    stopCancelled(runtime);
    releaseDue(runtime.queue, runtime.clock.now());
    if (this.#permits.maySpeak()) {
      tellOfQueue(runtime);
      sendDueReminders(runtime, lanes);
    }
    this.dispatcher.pump();
    reviewQueue(runtime, lanes);
    if (!mayStart) return;
    this.inputs.pollDue(lanes);
    this.#admitSchedules(lanes);
    admitWakes(runtime, lanes);
  }

  /** Gives those of the lanes that no `bf update` is working on. */
  #lease(lanes: string[]): string[] {
    const { queue, processes, problems } = this.#runtime;
    const missing = lanes.filter((lane) => !this.#leased.has(lane));
    const wanted = missing.map((agent) => ({ agent, owner: processes.self, command: "watch" as const }));
    const taken = wanted.length > 0 ? takeLeases(queue, wanted, processes.isAlive) : [];
    for (const lane of missing) if (!taken.some(({ agent }) => agent === lane)) this.#leased.add(lane);
    const rival = taken[0]?.command;
    if (rival)
      problems.raise("pass", "lease", `Another bf ${rival} owns assistant work; assistants start once it finishes`);
    else problems.clear("pass", "lease");
    return lanes.filter((lane) => this.#leased.has(lane));
  }

  /** Reading every schedule each second would be much of an idle watch's work. Only their lease's holder moves them. */
  #admitSchedules(lanes: string[]): void {
    const [config, now, lull] = [this.#runtime.config(), this.#runtime.clock.now(), this.#lull];
    if (lull?.config === config && lull.lanes === lanes.join() && lull.start <= now && now < lull.end) return;
    const end = admitSchedules(this.#runtime, lanes);
    this.#lull = { config, lanes: lanes.join(), start: now, end };
  }
}

function reviewQueue({ queue, problems }: Runtime, lanes: string[]): void {
  const waiting = [...waitingReasons(queue)].filter(([agent]) => lanes.includes(dispatchGroupOf(agent)));
  problems.replace("waiting", new Map(waiting));
  const stuck = stuckDeliveries(queue).filter(({ agent }) => lanes.includes(dispatchGroupOf(agent ?? "")));
  const message = (channel: string) => `channel ${channel}: delivery failed or uncertain; inspect bf queue`;
  problems.replace("delivery", new Map(stuck.map(({ channel }) => [channel, message(channel)])));
}
