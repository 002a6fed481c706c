import { programOf } from "../../config/agent.ts";
import { loadBody } from "../../queue/bodies.ts";
import { selectDeliveries } from "../../queue/deliveries.ts";
import type { Item } from "../../queue/items.ts";
import { callerGroups, type Job, moveJob, moveToGroup, selectJobs, unfinishedOfCaller } from "../../queue/jobs.ts";
import { applyPendingWrites } from "../jobs/pending-writes.ts";
import { settleDelivery } from "../outbox/deliver.ts";
import { NOT_YET_STARTED } from "../runs/attempt.ts";
import { type AttemptResult, settle } from "../runs/settle.ts";
import type { Runtime } from "./runtime.ts";

/** The attempts whose owner died without recording them. */
export function abandoned({ queue, processes }: Runtime) {
  const clause = "WHERE owner IS NOT NULL";
  const isAbandoned = ({ owner }: Item) => owner !== processes.self && !processes.isAlive(owner ?? "");
  return {
    jobs: selectJobs(queue, clause).filter(isAbandoned),
    deliveries: selectDeliveries(queue, clause).filter(isAbandoned),
  };
}

/** Records what killed processes left half done. Their children end first, so a retry never overlaps one. */
export async function recover(runtime: Runtime): Promise<void> {
  const { jobs, deliveries } = abandoned(runtime);
  await runtime.processes.endOrphans();
  for (const job of jobs) await settle(runtime, job, endingOf(runtime, job));
  for (const delivery of deliveries) {
    const error = "bf was killed during the send, which may have been shown; inspect before retrying";
    await settleDelivery(runtime, delivery, { failure: { kind: "doubtful", error } });
  }
  inheritCalls(runtime);
  applyPendingWrites(runtime);
}

/** The jobs of a caller that has ended pass to watch. A sub-agent's has nobody left to answer. */
function inheritCalls({ queue, processes, clock }: Runtime): void {
  for (const lane of callerGroups(queue).filter((caller) => caller !== processes.self && !processes.isAlive(caller))) {
    queue.transaction(() => {
      for (const job of unfinishedOfCaller(queue, lane)) {
        moveToGroup(queue, job);
        if (job.request.spawned && job.state === "queued") moveJob(queue, job, { state: "cancelled" }, clock.now());
      }
    });
  }
}

function endingOf({ queue }: Runtime, job: Job): AttemptResult {
  // A program's draft must still pass its hooks, which the next attempt sees to.
  const draft = programOf(job.agent) ? undefined : loadBody(queue, job, "draft");
  if (draft) return { answer: draft.answer };
  if (!job.started) return { failure: NOT_YET_STARTED };
  return {
    failure: { kind: "doubtful", error: "the harness was interrupted when bf was killed; inspect before retrying" },
  };
}
