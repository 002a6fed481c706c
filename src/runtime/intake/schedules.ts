import { requireRoom } from "../../queue/items.ts";
import { addJob, type Job } from "../../queue/jobs.ts";
import { saveProgress } from "../../queue/progress.ts";
import type { Tx } from "../../queue/store.ts";
import { fire } from "../../schedules/due.ts";
import type { Needs } from "../jobs/context.ts";
import { reportAdmitted } from "../jobs/events.ts";
import { explainPause, type NamedSchedule, schedulesOf, standing, titleOf } from "../jobs/schedules.ts";
import { takeSnapshot } from "../jobs/snapshot.ts";
import { tellOnce } from "../outbox/notices.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "report">;

/** Makes a job of each schedule that is due and has no unfinished one. Gives the earliest time that any is due. */
export function admitSchedules(runtime: Dependencies, assistants: string[]): number {
  const { store, clock } = runtime;
  let earliest = Number.POSITIVE_INFINITY;
  for (const schedule of schedulesOf(runtime.config(), assistants)) {
    const { key, position, isDue, moved, next } = standing(store, schedule, clock.now());
    const pause = explainPause(titleOf(schedule), schedule.timing, position, clock.now());
    if (pause) tellOnce(runtime, `pause ${key} ${next}`, `${pause}.`, { agent: schedule.assistant });
    earliest = Math.min(earliest, next);
    if (!isDue && !moved) continue;
    const jobs = store.commit((tx) => admitIfDue(tx, runtime, schedule));
    reportAdmitted(runtime, jobs);
  }
  return earliest;
}

/** Looks again, since another process may have admitted the run before this one took the lock. */
function admitIfDue(tx: Tx, runtime: Needs<"brain" | "config">, schedule: NamedSchedule): Job[] {
  const { key, position, isDue } = standing(tx, schedule, tx.now);
  const run = isDue ? fire(schedule.timing, position, tx.now) : undefined;
  saveProgress(tx, "schedule", key, run?.position ?? position);
  if (!run) return [];
  requireRoom(tx);
  const request = { ...run.window, schedule: schedule.name };
  const snapshot = takeSnapshot(runtime, schedule.assistant);
  return [addJob(tx, { kind: "schedule", request, snapshot, orderKey: key })];
}
