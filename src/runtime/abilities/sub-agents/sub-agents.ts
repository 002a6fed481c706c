import type { Agent } from "../../../config/agent.ts";
import type { TurnClient } from "../../../harnesses/harness.ts";
import { loadBody } from "../../../queue/bodies.ts";
import { claimJob, getJob, type Job, LOCAL, moveJob } from "../../../queue/jobs.ts";
import { Failure } from "../../../system/failure.ts";
import type { Needs } from "../../jobs/context.ts";
import { reportAdmitted } from "../../jobs/events.ts";
import { admitLocally } from "../../jobs/local-message.ts";
import { snapshotOf } from "../../jobs/snapshot.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "processes" | "report">;

type Attempt = (job: Job, stopping: AbortSignal) => Promise<Job>;

/** How a run starts its sub-agents: one at a time, in its own worker's slot. A sub-agent has none. */
export function spawnerFor(
  runtime: Dependencies,
  parent: Job,
  { agents = [] }: Agent,
  attempt: Attempt,
): TurnClient["spawn"] {
  if (agents.length === 0 || parent.request.spawned) return undefined;
  let latest: Promise<unknown> = Promise.resolve();
  return (agent, text, signal) => {
    const answering = latest.then(async () => {
      signal.throwIfAborted();
      return answerOf(runtime, await attempt(admitChild(runtime, parent, agent, text), signal));
    });
    latest = answering.catch(() => {});
    return answering;
  };
}

function admitChild(runtime: Dependencies, parent: Job, agent: Agent, text: string): Job {
  const { store, processes } = runtime;
  const local = {
    kind: "call",
    text,
    sender: parent.agent,
    parent: parent.id,
    dispatchGroup: processes.self,
    request: { spawned: true },
  } as const;
  const job = store.commit((tx) => {
    const admitted = admitLocally(tx, { ...local, snapshot: snapshotOf(runtime, agent, { channel: LOCAL }) });
    return claimJob(tx, admitted, processes.self);
  });
  reportAdmitted(runtime, [job]);
  return job;
}

/** The parent is told of a failure and goes on, so a later retry would answer nobody. */
function answerOf({ store }: Needs<"store">, job: Job): string {
  if (job.state === "done") return loadBody(store, job, "answer")?.text ?? "";
  store.commit((tx) => {
    const current = getJob(tx, job.id);
    if (current.state === "queued") moveJob(tx, current, { state: "cancelled" });
  });
  throw new Failure(`${job.agent} gave no answer: ${job.error ?? `its run is ${job.state}`}`);
}
