import { join } from "node:path";
import { stuckDeliveries, waitingReasons } from "../queue/concerns.ts";
import { releaseDue, releaseWaiting } from "../queue/items.ts";
import { takeLeases } from "../queue/leases.ts";
import { prune } from "../queue/prune.ts";
import { WAIT } from "../queue/states.ts";
import { onDoorbell } from "../system/doorbell.ts";
import { describe, Failure } from "../system/failure.ts";
import { tryLock } from "../system/lock.ts";
import { HOUR, SECOND } from "../system/time.ts";
import { subscriptions } from "./admit.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { RuntimeEvent, StreamState } from "./events.ts";
import { inputName, isReadDue, pollInput } from "./reads.ts";
import { recover } from "./recover.ts";
import { createRuntime, guarded, type Runtime, type RuntimeOptions } from "./runtime.ts";
import { agentsToDispatch, checkSelection, type Selection } from "./selection.ts";
import { superviseStream } from "./streams.ts";
import { saveWatchStatus } from "./watch-status.ts";

/** Runs streams, reads and queued work until `stopping` aborts. */
export async function watch(options: RuntimeOptions, selection: Selection): Promise<void> {
  const streams: Record<string, StreamState> = {};
  const runtime = createRuntime({ ...options, patience: Number.POSITIVE_INFINITY, report });
  const { clock, stopping, processes, problems, brain } = runtime;
  checkSelection(runtime.config(), selection);
  const lock = tryLock(join(brain.stateDir, "watch.lock"));
  if (!lock) throw new Failure("another bf watch is already running for this brain; stop that one first");
  const dispatcher = new Dispatcher(runtime);
  const wanted = agentsToDispatch(runtime.config(), selection);
  const polls = new Map<string, Promise<unknown>>();
  const publish = () => saveWatchStatus(runtime, { owner: processes.self, problems: problems.list(), streams });

  function report(event: RuntimeEvent) {
    if (event.event === "stream") streams[event.channel] = event.state;
    if (["ready", "stream", "problem", "resumed"].includes(event.event)) publish();
    options.report(event);
    if (event.event === "admitted") queueMicrotask(() => dispatcher.pump());
  }

  function pass() {
    dispatcher.stopCancelled();
    if (dispatcher.agents.length < wanted.length) dispatcher.agents = lease(runtime, wanted);
    releaseDue(runtime.queue, clock.now());
    pollDueInputs(runtime, dispatcher.agents, polls);
    reviewQueue(runtime, dispatcher.agents);
    dispatcher.pump();
  }

  report({ event: "ready" });
  await guarded(runtime, "recovery", () => recover(runtime).then(() => releaseWaiting(runtime.queue)));
  const inputs = subscriptions(runtime.config(), "stream").filter((input) => wanted.includes(input.assistant));
  const running = [...new Set(inputs.map((input) => input.channel))].map((channel) =>
    superviseStream(runtime, channel, stopping),
  );
  onDoorbell(brain.stateDir, () => guarded(runtime, "pass", pass), stopping);
  let pruned = 0;
  while (!stopping.aborted) {
    await guarded(runtime, "recovery", () => recover(runtime));
    await guarded(runtime, "pass", pass);
    if (Math.abs(clock.now() - pruned) > HOUR) {
      pruned = clock.now();
      await guarded(runtime, "prune", () => prune(runtime.queue, pruned));
    }
    await clock.sleep(SECOND, stopping);
  }
  await Promise.all([...running, ...polls.values(), dispatcher.drained()]);
  lock.release();
}

function lease(runtime: Runtime, agents: string[]): string[] {
  const { queue, processes, problems } = runtime;
  const wanted = agents.map((agent) => ({ agent, owner: processes.self, command: "watch" as const }));
  const taken = takeLeases(queue, wanted, processes.isAlive);
  if (taken.length === 0) problems.clear("pass", "lease");
  else problems.raise("pass", "lease", "Another bf update owns assistant work; assistants start once it finishes");
  return agents.filter((agent) => !taken.some((lease) => lease.agent === agent));
}

function pollDueInputs(runtime: Runtime, agents: string[], polls: Map<string, Promise<unknown>>): void {
  const { problems, clock, stopping } = runtime;
  for (const input of subscriptions(runtime.config(), "read")) {
    const name = inputName(input);
    if (polls.has(name) || !agents.includes(input.assistant) || !isReadDue(runtime, input)) continue;
    const poll = pollInput(runtime, input).then(
      () => problems.clear("read", name),
      (error) => {
        if (!stopping.aborted) problems.raise("read", name, describe(error));
        return clock.sleep(Math.min(WAIT, input.every * SECOND), stopping);
      },
    );
    polls.set(
      name,
      poll.finally(() => polls.delete(name)),
    );
  }
}

function reviewQueue({ queue, problems }: Runtime, agents: string[]): void {
  const waiting = [...waitingReasons(queue)].filter(([agent]) => agents.includes(agent));
  problems.replace("waiting", new Map(waiting));
  const stuck = stuckDeliveries(queue).filter(({ agent }) => agents.includes(agent ?? ""));
  const message = (channel: string) => `channel ${channel}: delivery failed or uncertain; inspect bf queue`;
  problems.replace("delivery", new Map(stuck.map(({ channel }) => [channel, message(channel)])));
}
