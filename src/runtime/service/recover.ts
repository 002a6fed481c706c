import { checkLeftTurns } from "../../harnesses/sandbox/checked-turn.ts";
import { removeLeftScratch } from "../../harnesses/scratch.ts";
import { loadBody } from "../../queue/bodies.ts";
import { queueFault } from "../../queue/faults.ts";
import { callerGroups, unfinishedOfCaller } from "../../queue/job-queries.ts";
import { type Job, moveJob, moveToGroup } from "../../queue/jobs.ts";
import { currentQuestion } from "../../queue/questions.ts";
import { abandoned } from "../jobs/abandoned.ts";
import type { Needs } from "../jobs/context.ts";
import { hasHooks } from "../jobs/has-hooks.ts";
import { settleDelivery } from "../outbox/deliver.ts";
import { tellOfSetAside, tellOfUnchecked } from "../outbox/set-aside.ts";
import { NOT_YET_STARTED } from "../runs/attempt.ts";
import { turnToCollect } from "../runs/remote-turn.ts";
import { type AttemptResult, settle } from "../runs/settle.ts";
import { guarded, type Runtime } from "./runtime.ts";

const WENT_DOWN = "bf was killed or the computer went down";
const STILL_ON_WORKER = { kind: "waiting", error: "bf was killed while its turn ran on a worker", after: 0 } as const;

/** Records what killed processes left half done. Their children end first, so a retry never overlaps one. */
export async function recover(runtime: Runtime): Promise<void> {
  const { jobs, deliveries } = abandoned(runtime);
  await runtime.processes.endOrphans();
  await guarded(runtime, "scratch", () => removeLeftScratch(runtime));
  const onSetAside = (agent: string) => tellOfSetAside(runtime, agent);
  const onUnchecked = (agent?: string) => tellOfUnchecked(runtime, agent);
  await guarded(runtime, "sandbox", () =>
    checkLeftTurns({ brain: runtime.brain, processes: runtime.processes, onSetAside, onUnchecked }),
  );
  for (const job of jobs) await settle(runtime, job, resultOf(runtime, job));
  for (const delivery of deliveries) {
    const error = queueFault("killed", `${WENT_DOWN} while it was being sent`).message;
    await settleDelivery(runtime, delivery, { failure: { kind: "doubtful", error } });
  }
  inheritCalls(runtime);
  await runtime.pendingWrites.apply();
  await guarded(runtime, "flush", () => runtime.pendingWrites.flush());
}

/** The jobs of a caller that has ended pass to watch. A sub-agent's has nobody left to answer. */
function inheritCalls({ store, processes }: Needs<"store" | "processes">): void {
  for (const group of callerGroups(store).filter((caller) => caller !== processes.self && !processes.isAlive(caller))) {
    store.commit((tx) => {
      for (const job of unfinishedOfCaller(tx, group)) {
        moveToGroup(tx, job);
        if (job.request.spawned && job.state === "queued") moveJob(tx, job, { state: "cancelled" });
      }
    });
  }
}

function resultOf(runtime: Needs<"brain" | "config" | "store">, job: Job): AttemptResult {
  const draft = loadBody(runtime.store, job, "draft");
  // A draft must still pass any hooks, which the next attempt sees to.
  if (draft && !hasHooks(runtime, job.agent)) return { answer: draft.answer };
  if (currentQuestion(runtime.store, job.id) && !job.request.spawned) return { isParked: true };
  if (turnToCollect(runtime.store, job)) return { failure: STILL_ON_WORKER };
  if (!job.started) return { failure: NOT_YET_STARTED };
  return {
    failure: {
      kind: "doubtful",
      error: queueFault("killed", `${WENT_DOWN} in the middle of the run`).message,
    },
  };
}
